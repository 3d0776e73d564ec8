// The newest posts of a set of authors on Citus, which cannot join rows of different shards. Each author's posts are read
// on that author's node, and merged here.
import { defineRead, type Platform, type Read } from '@fanline/platform';
import { canSeeProfile, loadAccount, type Account } from '@fanline/users';
import { newestFirst, type PostKey } from '../hydration/key.ts';
import { POST_COLUMNS, type Post, type ShownRow } from '../hydration/post.ts';
import { forEachFilter } from './filter.ts';
import { KEY, NEWEST_FIRST, newestOfAuthorSql, WANTED_TYPES, wantedValues, type Wanted } from './range.ts';

type Newest<Row> = (platform: Platform, authorIds: bigint[], wanted: Wanted) => Promise<Row[]>;

/** `ofEach` gives up to the limit for each author. `ofAll` gives that many in all, at the cost of a plan for each shard. */
function defineNewest<Row extends PostKey>(
  name: string,
  columns: string,
  way: 'ofEach' | 'ofAll',
): Newest<Row> {
  const readFor = forEachFilter(({ name: ending, where, isByKind }): Read<Row> => {
    // Each kind is a range of its own in the index, and Citus cannot merge those.
    const newestOf = (author: string): string =>
      newestOfAuthorSql(author, isByKind ? `${where} AND kind = ANY(:kinds)` : where, { columns });
    const text = `SELECT post.* FROM users AS author, LATERAL (${newestOf('author.id')}) AS post WHERE author.id = ANY(:authorIds)`;
    return defineRead({
      name: `${name}-${way}-${ending}`,
      types: { authorIds: 'bigint[]', ...WANTED_TYPES },
      ...(way === 'ofEach'
        ? { text, ofEach: newestOf(':authorIds') }
        : { text: `${text} ${NEWEST_FIRST} LIMIT :limit` }),
      mostCalls: 1,
    });
  });
  return async ({ db }, authorIds, wanted) =>
    newestFirst(
      await readFor(wanted.filter)(db, wantedValues(wanted, { authorIds: [...new Set(authorIds)] })),
    );
}

const keysOfEach = defineNewest<PostKey>('read-keys', KEY, 'ofEach');
const rowsOfEach = defineNewest<ShownRow>('read-posts', POST_COLUMNS, 'ofEach');
const rowsOfAll = defineNewest<ShownRow>('read-posts', POST_COLUMNS, 'ofAll');

/** The keys of the newest posts, whoever may see them. It runs on plain Postgres too. */
export const newestKeys = defineNewest<PostKey>('read-keys', KEY, 'ofAll');

// If reading each author's posts could bring more rows than this, the shards merge them instead.
const MOST_KEYS = 20_000;
const MOST_ROWS = 2500;

/** By id, those of the authors who may be shown. `keptId` may be suspended. */
async function shownAmong(platform: Platform, ids: bigint[], keptId: bigint): Promise<Map<bigint, Account>> {
  const shown = new Map<bigint, Account>();
  for (const account of await Promise.all(ids.map((id) => loadAccount.fresh(platform, id))))
    if (account && canSeeProfile({ id: keptId, isStaff: false }, account)) shown.set(account.id, account);
  return shown;
}

/**
 * Narrows many authors to those who can have one of the `limit` newest posts, as `narrowSql` does in one statement.
 * Given `keptId`, it leaves out hidden authors.
 */
async function narrow(
  platform: Platform,
  authorIds: bigint[],
  wanted: Wanted,
  keptId?: bigint,
): Promise<[bigint[], Wanted]> {
  const { range, limit } = wanted;
  if (authorIds.length <= limit) return [authorIds, wanted];
  const others = await keysOfEach(platform, authorIds, { ...wanted, limit: 1 });
  const latest = keptId === undefined ? others.slice(0, limit) : [];
  for (let size = limit; keptId !== undefined && latest.length < limit && others.length > 0; size *= 2) {
    const next = others.splice(0, size);
    const shown = await shownAmong(
      platform,
      next.map((post) => post.authorId),
      keptId,
    );
    latest.push(...next.filter((post) => shown.has(post.authorId)).slice(0, limit - latest.length));
  }
  const oldest = latest[limit - 1] ?? range.oldest;
  return [latest.map((post) => post.authorId), { ...wanted, range: { before: range.before, oldest } }];
}

/** As `newestKeys`, for many authors. Below `floor`, the keys may lack some. */
export async function newestKeysOnShards(
  platform: Platform,
  allIds: bigint[],
  all: Wanted,
): Promise<{ keys: PostKey[]; floor: PostKey }> {
  const [authorIds, wanted] = await narrow(platform, allIds, all);
  const read = authorIds.length * wanted.limit > MOST_KEYS ? newestKeys : keysOfEach;
  const keys = (await read(platform, authorIds, wanted)).slice(0, wanted.limit);
  return { keys, floor: keys[wanted.limit - 1] ?? wanted.range.oldest };
}

/** For authors who are all likely to have a post in the range, so that narrowing them would gain nothing. */
export async function newestOfFewOnShards(
  platform: Platform,
  authorIds: bigint[],
  wanted: Wanted,
  keptId: bigint,
): Promise<Post[]> {
  const shown = shownAmong(platform, authorIds, keptId);
  const [rows, authors] = await Promise.all([
    authorIds.length * wanted.limit > MOST_ROWS
      ? shown.then((found) => rowsOfAll(platform, [...found.keys()], wanted))
      : rowsOfEach(platform, authorIds, wanted),
    shown,
  ]);
  return rows
    .filter(({ authorId }) => authors.has(authorId))
    .slice(0, wanted.limit)
    .map((row) => ({ author: authors.get(row.authorId) as Account, ...row }));
}

export async function newestOnShards(
  platform: Platform,
  authorIds: bigint[],
  wanted: Wanted,
  keptId: bigint,
): Promise<Post[]> {
  const [fewer, narrowed] = await narrow(platform, authorIds, wanted, keptId);
  const posts = await newestOfFewOnShards(platform, fewer, narrowed, keptId);
  // A post that goes between the two statements must not make the answer look like the end of the list.
  const isCutShort = posts.length < wanted.limit && narrowed.range.oldest !== wanted.range.oldest;
  return isCutShort ? newestOnShards(platform, authorIds, wanted, keptId) : posts;
}
