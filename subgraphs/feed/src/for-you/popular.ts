// The candidates that are the same for all readers.
import { newRequest, oncePer, SIGNED_OUT, type Platform } from '@fanline/platform';
import {
  checkEntries,
  isForEveryone,
  mostMarked,
  postCursor,
  publicPostId,
  readPosts,
  recentPosts,
  TOP,
} from '@fanline/posts';
import type { PostKey, Reading } from '@fanline/posts';
import { LRUCache } from 'lru-cache';

const MOST_POSTS = 500;
const DAYS = 3;

const FOR_EVERYONE: Reading = {
  viewer: { id: null, isStaff: false },
  rules: [{ name: 'for everyone', allows: (post, { repost }) => !repost && isForEveryone(post) }],
};

async function readPopular(platform: Platform): Promise<PostKey[]> {
  const context = { ...newRequest('popular', SIGNED_OUT, platform.log), platform };
  const marked = await checkEntries(context, FOR_EVERYONE, await mostMarked(platform, DAYS, MOST_POSTS));
  const posts = new Map(marked.flatMap((entry) => (entry ? [[publicPostId(entry.node), entry.node]] : [])));
  // A young app has few reactions, and its new accounts still need a page.
  if (posts.size < MOST_POSTS) {
    const newest = { ...FOR_EVERYONE, start: TOP, source: recentPosts(platform), cursorOf: postCursor };
    for (const { node } of (await readPosts(context, newest, MOST_POSTS)).edges)
      posts.set(publicPostId(node), node);
  }
  // Only the keys are kept, so that each reader's rules run on fresh rows.
  return [...posts.values()].slice(0, MOST_POSTS).map(({ id, authorId }) => ({ id, authorId }));
}

const recent = oncePer(
  (platform: Platform) =>
    new LRUCache<'popular', PostKey[]>({ max: 1, ttl: 2000, fetchMethod: () => readPopular(platform) }),
);

/** Most popular first, as of two seconds ago at most. */
export async function popularPosts(platform: Platform): Promise<PostKey[]> {
  const posts = await recent(platform).forceFetch('popular');
  // A short list is cheap to read, and each new post changes it.
  if (posts.length < MOST_POSTS && recent(platform).peek('popular') === posts)
    recent(platform).delete('popular');
  return posts;
}
