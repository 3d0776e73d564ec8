// The candidates that are the same for all readers. Their rows serve only for ranking; a page reads its posts afresh.
import { newRequest, oncePer, SIGNED_OUT, type Platform } from '@fanline/platform';
import {
  checkEntries,
  isForEveryone,
  mostMarked,
  postCursor,
  publicPostId,
  readEngagement,
  readPosts,
  recentPosts,
  TOP,
} from '@fanline/posts';
import type { Engagement, Reading, VisiblePost } from '@fanline/posts';
import { LRUCache } from 'lru-cache';

const MOST_POSTS = 500;
const DAYS = 3;

interface Popular {
  post: VisiblePost;
  counts: Engagement;
}

const FOR_EVERYONE: Reading = {
  viewer: { id: null, isStaff: false },
  rules: [{ name: 'for everyone', allows: (post, { repost }) => !repost && isForEveryone(post) }],
};

async function readPopular(platform: Platform): Promise<Popular[]> {
  const context = { ...newRequest('popular', SIGNED_OUT, platform.log), platform };
  const marked = await checkEntries(context, FOR_EVERYONE, await mostMarked(platform, DAYS, MOST_POSTS));
  const posts = new Map(marked.flatMap((entry) => (entry ? [[publicPostId(entry.node), entry.node]] : [])));
  // A young app has few reactions, and its new accounts still need a page.
  if (posts.size < MOST_POSTS) {
    const newest = { ...FOR_EVERYONE, start: TOP, source: recentPosts(platform), cursorOf: postCursor };
    for (const { node } of (await readPosts(context, newest, MOST_POSTS)).edges)
      posts.set(publicPostId(node), node);
  }
  const kept = [...posts.values()].slice(0, MOST_POSTS);
  const counts = await readEngagement(platform, kept);
  return kept.map((post, at) => ({ post, counts: counts[at] as Engagement }));
}

const recent = oncePer(
  (platform: Platform) =>
    new LRUCache<'popular', Popular[]>({ max: 1, ttl: 2000, fetchMethod: () => readPopular(platform) }),
);

/** Most popular first, as of two seconds ago at most. */
export async function popularPosts(platform: Platform): Promise<Popular[]> {
  const posts = await recent(platform).forceFetch('popular');
  // A short list is cheap to read, and each new post changes it.
  if (posts.length < MOST_POSTS && recent(platform).peek('popular') === posts)
    recent(platform).delete('popular');
  return posts;
}
