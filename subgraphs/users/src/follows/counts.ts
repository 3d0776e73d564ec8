import {
  backgroundContext,
  defineAccountCount,
  loadCount,
  oncePer,
  type Context,
  type Platform,
} from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import { FOLLOWERS } from '../relationships/followers.ts';

export const loadFollowerCount = (context: Context, userId: bigint): Promise<number> =>
  loadCount(FOLLOWERS, context, String(userId));

export const readFollowerCount = (platform: Platform, userId: bigint): Promise<number> =>
  loadFollowerCount(backgroundContext(platform, 'followers'), userId);

export const loadFollowingCount = defineAccountCount('following_counts', 'following');

const recentCounts = oncePer(
  (_platform: Platform) => new LRUCache<bigint, number>({ max: 50_000, ttl: 600_000 }),
);

/** How many accounts one followed some minutes ago. That is enough to choose the queue for a read of its follows. */
export async function roughFollowingCount(platform: Platform, userId: bigint): Promise<number> {
  const counts = recentCounts(platform);
  let count = counts.get(userId);
  if (count === undefined) counts.set(userId, (count = await loadFollowingCount.fresh(platform, userId)));
  return count;
}
