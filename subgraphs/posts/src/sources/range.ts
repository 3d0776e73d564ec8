import type { Value } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import type { Filter } from './filter.ts';

/** From `oldest`, included, up to `before`, left out. */
export interface Range {
  before: PostKey;
  oldest: PostKey;
}

/** What is asked of a source. */
export interface Wanted {
  range: Range;
  limit: number;
  filter: Filter;
}

/** The parameters of a statement that reads what is wanted. */
export const WANTED_TYPES = {
  beforeId: 'bigint',
  beforeAuthorId: 'bigint',
  oldestId: 'bigint',
  oldestAuthorId: 'bigint',
  limit: 'bigint',
  kinds: 'text[]',
};

/** The values of those parameters, and of the statement's own. */
export const wantedValues = (
  { range: { before, oldest }, limit, filter }: Wanted,
  own: Record<string, Value>,
): Record<string, Value> => ({
  beforeId: before.id,
  beforeAuthorId: before.authorId,
  oldestId: oldest.id,
  oldestAuthorId: oldest.authorId,
  limit,
  kinds: filter.kinds ?? [],
  ...own,
});

export const KEY = 'id, author_id AS "authorId"';
export const NEWEST_FIRST = 'ORDER BY post.id DESC, post."authorId" DESC';

export type Parts = Partial<Record<'columns' | 'limit' | 'oldestId', string>>;

/** One author's newest posts in the range that meet the condition. All the arguments are SQL. */
export const newestOfAuthorSql = (
  author: string,
  condition: string,
  { columns = KEY, limit = ':limit', oldestId = ':oldestId' }: Parts,
): string =>
  `SELECT ${columns} FROM posts WHERE author_id = ${author} AND ${condition} AND id BETWEEN ${oldestId} AND :beforeId
    AND (id < :beforeId OR ${author} < :beforeAuthorId) AND (id > :oldestId OR ${author} >= :oldestAuthorId)
    ORDER BY id DESC LIMIT ${limit}`;
