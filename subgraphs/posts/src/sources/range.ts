import type { Batch, Value } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import type { Filter } from './filter.ts';

export type Entries = Batch<PostKey, PostKey>;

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
  /** Set once the feed has met many echoes. A source may leave out a repost of which it is true, given the original's `keyText`. */
  isEcho?: (original: string, id: bigint, reposterId: bigint) => boolean;
  /** The groups of posts that the feed has found hidden so far, which a source may leave out; see `hidden-groups.ts`. */
  hiddenGroups?: { all(): Promise<string[]> };
  /** For a feed's first source, what the others give. If it reads ahead, it can do so for those in the same round. */
  others?: Promise<(Entries | null)[]>;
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
