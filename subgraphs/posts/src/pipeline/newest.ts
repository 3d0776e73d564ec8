// Sources for the newest posts of a set of authors. Each statement walks one short index range for each author; a
// plain join would read all of their posts. Citus can route that only when the authors come from `users`.
import { columnsOf, together, type Platform, type Statement } from '@fanline/platform';
import { ACCOUNT_FIELDS } from '@fanline/users';
import type { Post } from '../visibility/rules.ts';
import { tagSql } from './cache.ts';
import {
  FEED_NARROWING,
  filterValues,
  forEachFilter,
  WHOLE_FEED,
  type Filter,
  type Narrowing,
} from './filter.ts';
import type { PostKey } from './key.ts';
import { POST_COLUMNS } from './load.ts';

/** From `oldest`, included, up to `before`, left out. */
export interface Range {
  before: PostKey;
  oldest: PostKey;
}

export interface Wanted {
  authorIds: bigint[];
  range: Range;
  limit: number;
  /** WHOLE_FEED if left out. */
  filter?: Filter;
}

/** The values of $2 to $6 in every statement here. */
export const rangeValues = ({
  range: { before, oldest },
  limit,
}: Omit<Wanted, 'authorIds'>): (bigint | number)[] => [
  before.id,
  before.authorId,
  oldest.id,
  oldest.authorId,
  limit,
];

const valuesOf = (wanted: Wanted): (bigint[] | bigint | number)[] => [
  wanted.authorIds,
  ...rangeValues(wanted),
];

/** One author's newest posts, as `post`. Each kind is a range of its own in the index, which Citus cannot merge. */
function inRange(
  { where, kinds }: Narrowing,
  columns: string,
  limit: string,
  { author = 'author.id', oldestId = '$4', isSharded = false } = {},
): string {
  const newest = (condition: string): string => `SELECT ${columns} FROM posts
    WHERE author_id = ${author} AND ${condition} AND id BETWEEN ${oldestId} AND $2
      AND (id < $2 OR author_id < $3) AND (id > $4 OR author_id >= $5) ORDER BY id DESC LIMIT ${limit}`;
  if (kinds === null) return `LATERAL (${newest(where)}) AS post`;
  if (isSharded) return `LATERAL (${newest(`${where} AND kind = ANY(${kinds})`)}) AS post`;
  return `LATERAL (SELECT of_kind.* FROM unnest(${kinds}) AS wanted_kind,
    LATERAL (${newest(`${where} AND kind = wanted_kind`)}) AS of_kind ORDER BY id DESC LIMIT ${limit}) AS post`;
}

const KEY = 'id, author_id AS "authorId"';
const NEWEST_FIRST = 'ORDER BY post.id DESC, post."authorId" DESC';
const IS_GIVEN = 'author.id = ANY($1::bigint[])';
// Leaving hidden authors out here saves the rules from passing over their posts, batch after batch. $7 is the one author
// who stays even if suspended: a feed's reader, or the owner of a profile that the caller may see.
const MAY_BE_SHOWN = 'NOT author.deleted AND (NOT author.suspended OR author.id = $7)';

const keysOf = (name: string, ofEach: string): Statement<PostKey> => {
  const posts = inRange(FEED_NARROWING, KEY, ofEach);
  return {
    name,
    text: `SELECT post.* FROM unnest($1::bigint[]) AS author (id), ${posts} ${NEWEST_FIRST} LIMIT $6`,
    sharded: `SELECT post.* FROM users AS author, ${posts} WHERE ${IS_GIVEN} ${NEWEST_FIRST} LIMIT $6`,
  };
};
const readKeys = keysOf('read-newest-keys', '$6');
const readLatest = keysOf('read-latest-of-each', '1');

const TYPES = ['bigint[]', ...Array<string>(6).fill('bigint')];

/** A statement for the newest posts of the given authors, without those of hidden ones. */
function shownOf<Row>(
  name: string,
  narrowing: Narrowing,
  select: string,
  columns: string,
  ofEach: string,
): Statement<Row> {
  const textFor = (isSharded: boolean): string => `SELECT ${select} FROM users AS author,
    ${inRange(narrowing, columns, ofEach, { isSharded })} WHERE ${IS_GIVEN} AND ${MAY_BE_SHOWN} ${NEWEST_FIRST} LIMIT $6`;
  return { name: `${name}-${narrowing.name}`, text: textFor(false), sharded: textFor(true) };
}

const readLatestShown = forEachFilter(TYPES, (narrowing) =>
  shownOf<PostKey>('read-latest-shown', narrowing, 'post.*', KEY, '1'),
);

const WITH_AUTHOR = `post.*, ${columnsOf(ACCOUNT_FIELDS, 'author', 'author.')}`;

const readWithAuthors = forEachFilter(TYPES, (narrowing, types) =>
  together(shownOf<Post>('read-newest-posts', narrowing, WITH_AUTHOR, POST_COLUMNS, '$6'), types),
);

// The functions named `…Sql` give parts for a statement that chooses its own authors, which Citus cannot run.
// `authors` is a query with the column `author_id`, and is called `given` inside.

/** A JSON list of the newest posts that may be shown. Each item is the post's tag, and the value of the SQL `beside`. */
export const newestTagsSql = (
  narrowing: Narrowing,
  authors: string,
  beside: string,
  oldestId = '$4',
): string =>
  `to_json(array(SELECT ARRAY[${tagSql('post', 'author')}, ${beside}] FROM (${authors}) AS given,
    LATERAL (SELECT id, xmin FROM users AS author WHERE id = given.author_id AND ${MAY_BE_SHOWN} OFFSET 0) AS author,
    ${inRange(narrowing, `${KEY}, xmin`, '$6', { oldestId })} ${NEWEST_FIRST} LIMIT $6))`;

/** The keys of the newest posts, whoever may see them. None has an id below the SQL `oldestId`. */
export const newestKeysSql = (authors: string, oldestId: string): string =>
  `SELECT post.* FROM (${authors}) AS given, ${inRange(FEED_NARROWING, KEY, '$6', { author: 'given.author_id', oldestId })} ${NEWEST_FIRST} LIMIT $6`;

/**
 * The authors who can have one of the newest posts, chosen in the way that `narrow` explains. Each row has `author_id`,
 * and `oldest_id`, below which none of those posts lies. `about` is a query on `post.author_id`, whose columns are added.
 * If it is given, hidden authors are left out, and so are those for whom it has no row.
 */
export function narrowSql(authors: string, about?: string, narrowing = FEED_NARROWING): string {
  // These are looked up after the sort, and only until the limit is reached.
  const checks = `, LATERAL (${about} OFFSET 0) AS about
    WHERE (SELECT ${MAY_BE_SHOWN} FROM users AS author WHERE author.id = post.author_id)`;
  return `SELECT *, CASE WHEN count(*) OVER () = $6 THEN min(id) OVER () ELSE $4 END AS oldest_id FROM (
    SELECT * FROM (SELECT * FROM (${authors}) AS given, ${inRange(narrowing, KEY, '1', { author: 'given.author_id' })} ${NEWEST_FIRST} OFFSET 0) AS post
    ${about ? checks : ''} ${NEWEST_FIRST} LIMIT $6) AS latest`;
}

/** The keys of the newest posts, whoever may see them. */
export const newestKeys = ({ db }: Platform, wanted: Wanted): Promise<PostKey[]> =>
  db.query(readKeys, ...valuesOf(wanted));

/** The newest posts with their authors, as candidates. Deleted authors are left out, and so are suspended ones but `keptId`. */
export function newestPosts({ db }: Platform, wanted: Wanted, keptId: bigint): Promise<Post[]> {
  const { filter = WHOLE_FEED } = wanted;
  return readWithAuthors(filter)(db, ...valuesOf(wanted), keptId, ...filterValues(filter));
}

/**
 * Narrows many authors to those who can have one of the `limit` newest posts, at one index probe each. Only the
 * `limit` authors whose latest posts are newest can, and no post of the answer is older than the last of those.
 * Given `keptId`, it leaves out the same authors and posts as `newestPosts`.
 */
export async function narrow({ db }: Platform, wanted: Wanted, keptId?: bigint): Promise<Wanted> {
  const { authorIds, range, limit, filter = WHOLE_FEED } = wanted;
  if (authorIds.length <= limit) return wanted;
  const latest = await (keptId === undefined
    ? db.query(readLatest, ...valuesOf(wanted))
    : db.query(readLatestShown(filter), ...valuesOf(wanted), keptId, ...filterValues(filter)));
  return {
    authorIds: latest.map((post) => post.authorId),
    range: { before: range.before, oldest: latest[limit - 1] ?? range.oldest },
    limit,
    filter,
  };
}
