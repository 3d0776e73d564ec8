// Keeps posts with their authors in the process, under the versions of both rows. A statement gives only a post's tag,
// which holds those versions as they are now. So a post from the cache is exactly what the statement would have read,
// at a fraction of the cost. It is not for Citus.
import { columnsOf, defineRowLoader, oncePer, type Platform } from '@fanline/platform';
import { ACCOUNT_FIELDS, type Standing } from '@fanline/users';
import { LRUCache } from 'lru-cache';
import type { Post } from '../visibility/rules.ts';
import { POST_COLUMNS, type Candidate } from './load.ts';

const MOST_BYTES = 64 * 2 ** 20;
/** About what a post with its author takes in memory, besides their texts. */
const POST_BYTES = 1000;

/**
 * `post` and `author` name rows with the column `xmin`. That is the number of the transaction that wrote the row, so it
 * changes whoever writes, an older release included.
 */
export const tagSql = (post: string, author: string): string =>
  `concat_ws(':', ${author}.id, ${post}.id, ${post}.xmin, ${author}.xmin)`;

const keyIn = (tag: string): [authorId: string, id: string] => tag.split(':', 2) as [string, string];

const loadTagged = defineRowLoader<[string, string], Post & { tag: string }>(
  {
    name: 'read-posts-for-cache',
    text: `SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (author_id, id), LATERAL (
      SELECT ${POST_COLUMNS}, ${columnsOf(ACCOUNT_FIELDS, 'users', 'author.')}, ${tagSql('posts', 'users')} AS tag FROM posts, users
      WHERE posts.author_id = wanted.author_id AND posts.id = wanted.id AND users.id = wanted.author_id LIMIT 1) AS found`,
  },
  ({ tag }) => keyIn(tag),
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

/**
 * Reads the posts that the cache lacks, which may by then be newer than their tags, or gone. Requests share the
 * objects of the posts, so a caller must not change them.
 */
export async function candidatesOfTags(
  platform: Platform,
  tagged: [tag: string, ...unknown[]][],
  standingOf: (index: number, authorId: bigint) => Standing | undefined,
): Promise<Candidate[]> {
  const cache = cacheOf(platform.db.serverRun);
  const read = async (tag: string): Promise<Post | null> => {
    const post = await loadTagged.fresh(platform, keyIn(tag));
    if (post) cache.set(post.tag, post);
    return post;
  };
  const known = tagged.map(([tag]) => cache.get(tag));
  const posts = known.includes(undefined)
    ? await Promise.all(tagged.map(async ([tag], index) => known[index] ?? read(tag)))
    : known;
  return tagged.map(([tag], index) => {
    const post = posts[index];
    if (post)
      return { id: post.id, authorId: post.authorId, post, standing: standingOf(index, post.authorId) };
    // It stays as a key, so that its source does not seem to have run out.
    const [authorId, id] = keyIn(tag);
    return { id: BigInt(id), authorId: BigInt(authorId) };
  });
}
