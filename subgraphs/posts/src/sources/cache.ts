// Keeps posts with their authors in the process, under the versions of both rows. A statement gives only a post's key
// with those versions as they are now. So a post from the cache is exactly what the statement would have read,
// at a fraction of the cost. An unchecked cache could show what has been revoked. It is not for Citus.
import { columnsOf, defineRowLoader, loadLacking, oncePer, type Platform } from '@fanline/platform';
import { ACCOUNT_FIELDS, type Standing } from '@fanline/users';
import { LRUCache } from 'lru-cache';
import type { Candidate } from '../hydration/load.ts';
import { POST_COLUMNS, type Post } from '../hydration/post.ts';

const MOST_BYTES = 64 * 2 ** 20;
/** About what a post with its author takes in memory, besides their texts. */
const POST_BYTES = 1250;

/**
 * `post` and `author` name rows with the column `xmin`. That is the number of the transaction that wrote the row, so it
 * changes whoever writes, an older release included.
 */
export const versionSql = (post: string, author: string): string =>
  `concat_ws(':', ${author}.id, ${post}.id, ${post}.xmin, ${author}.xmin)`;

const keyIn = (version: string): [authorId: string, id: string] => version.split(':', 2) as [string, string];

const loadWithVersion = defineRowLoader<[string, string], Post & { cacheKey: string }>(
  {
    name: 'read-posts-for-cache',
    text: `SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (author_id, id), LATERAL (
      SELECT ${POST_COLUMNS}, ${columnsOf(ACCOUNT_FIELDS, 'users', 'author.')}, ${versionSql('posts', 'users')} AS "cacheKey" FROM posts, users
      WHERE posts.author_id = wanted.author_id AND posts.id = wanted.id AND users.id = wanted.author_id LIMIT 1) AS found`,
  },
  ({ cacheKey }) => keyIn(cacheKey),
);

const bytesOf = (row: object): number =>
  Object.values(row)
    .flat()
    .reduce((sum: number, value) => sum + (typeof value === 'string' ? 2 * value.length : 0), 0);

// After a failover or a restore, transaction numbers can come again.
const cacheOf = oncePer(
  (_serverRun: object) =>
    new LRUCache<string, Post>({
      maxSize: MOST_BYTES,
      sizeCalculation: (post) => POST_BYTES + bytesOf(post) + bytesOf(post.author),
    }),
);

/** The column that `newestVersionsSql` gives. */
export type Versions = { versions: [version: string, beside: string | null][] };

/**
 * Reads the posts that the cache lacks, which may by then be newer than their versions, or gone. Requests share the
 * objects of the posts, so a caller must not change them.
 */
export async function candidatesOfVersions(
  platform: Platform,
  versions: Versions['versions'],
  relationshipOf?: (beside: string | null, authorId: bigint) => Standing | undefined,
): Promise<Candidate[]> {
  const cache = cacheOf(platform.db.serverRun);
  const read = async ([version]: [string, unknown]): Promise<Post | null> => {
    const post = await loadWithVersion.fresh(platform, keyIn(version));
    if (post) cache.set(post.cacheKey, post);
    return post;
  };
  const posts = await loadLacking(
    versions,
    ([version]) => cache.get(version),
    (some) => Promise.all(some.map(read)),
  );
  return versions.map(([version, beside], at) => {
    const post = posts[at];
    // A post that has gone stays as a key, so that its source does not seem to have run out.
    const [authorId, id] = post ? [post.authorId, post.id] : (keyIn(version).map(BigInt) as [bigint, bigint]);
    return { id, authorId, post: post ?? undefined, relationship: relationshipOf?.(beside, authorId) };
  });
}
