// The candidates that are the same for all readers. Their rows serve only for ranking; a page reads its posts afresh.
import { backgroundContext, oncePer, queryContext, slicesOf, type Platform } from '@fanline/platform';
import {
  checkEntries,
  isDiscoverable,
  loadEngagement,
  mostMarked,
  newestPublic,
  ofPost,
} from '@fanline/posts';
import type { PostKey, Reading, VisiblePost } from '@fanline/posts';
import { LRUCache } from 'lru-cache';
import type { Offer } from './offer.ts';
import { readPaces, type Pace } from './pace.ts';
import { beyondFew } from './settings.ts';

/** Enough for two scrolls of a reader who follows nobody. */
const MOST_POSTS = 1000;
const FEW_POSTS = 500;
/** An author's further posts only fill what room is left, so that a reader who blocks one author still has a page. */
const OF_EACH_AUTHOR = 20;
const DAYS = 3;

export interface Pool {
  /** Those that are rising most come first, and then the most marked of a day. */
  posts: Offer[];
  paces: Map<string, Pace>;
  /** It has taken little reading, and each new post would change it. */
  isSmall: boolean;
}

/** The posts that may be offered to anyone. */
const DISCOVERABLE: Reading = {
  viewer: { id: null, isStaff: false },
  rules: [{ name: 'discoverable', allows: isDiscoverable }],
};

async function readPool(platform: Platform): Promise<Pool> {
  const context = await queryContext(backgroundContext(platform, 'popular'), platform);
  const [first, surplus] = [new Map<string, VisiblePost>(), new Map<string, VisiblePost>()];
  const taken = new Map<bigint, number>();
  const take = async (keys: PostKey[]): Promise<void> => {
    for (const entry of await checkEntries(context, DISCOVERABLE, keys)) {
      if (!entry || first.has(ofPost(entry.node))) continue;
      const count = (taken.get(entry.node.authorId) ?? 0) + 1;
      taken.set(entry.node.authorId, count);
      (count > OF_EACH_AUTHOR ? surplus : first).set(ofPost(entry.node), entry.node);
    }
  };
  for (const keys of slicesOf(await mostMarked(platform, DAYS, MOST_POSTS), 100))
    if (first.size < MOST_POSTS) await take(keys);
  // A young app has few reactions, and its new accounts still need a page.
  const newest = first.size < MOST_POSTS ? await newestPublic(platform, MOST_POSTS, OF_EACH_AUTHOR) : null;
  await take(newest?.keys ?? []);

  const kept = [...first.values(), ...surplus.values()].slice(0, MOST_POSTS);
  const counts = await loadEngagement(context, kept.map(ofPost));
  const posts = kept.map((post, at) => ({ name: ofPost(post), post: post.row, counts: counts[at] }));
  const paces = await readPaces(context, posts.slice(0, first.size));
  const riseOf = ({ name }: Offer): number => beyondFew(platform.config, paces.get(name)?.rising ?? 0);
  return {
    posts: posts.toSorted((a, b) => riseOf(b) - riseOf(a)),
    paces,
    isSmall: newest !== null && newest.lookedAt < FEW_POSTS,
  };
}

const recent = oncePer(
  (platform: Platform) =>
    new LRUCache<'pool', Pool>({ max: 1, ttl: 10_000, fetchMethod: () => readPool(platform) }),
);

/** As of ten seconds ago at most. */
export async function popularPosts(platform: Platform): Promise<Pool> {
  const pool = await recent(platform).forceFetch('pool');
  if (pool.isSmall && recent(platform).peek('pool') === pool) recent(platform).delete('pool');
  return pool;
}
