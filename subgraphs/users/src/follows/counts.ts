import {
  backgroundContext,
  byOwners,
  defineIdLoader,
  defineOwnRead,
  loadCount,
  oncePer,
} from '@fanline/platform';
import type { Context, Platform } from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import { FOLLOWERS } from '../relationships/followers.ts';

export const loadFollowerCount = (context: Context, userId: bigint): Promise<number> =>
  loadCount(FOLLOWERS, context, String(userId));

export const readFollowerCount = (platform: Platform, userId: bigint): Promise<number> =>
  loadFollowerCount(backgroundContext(platform, 'followers'), userId);

const loadRow = defineIdLoader(
  byOwners<{ id: bigint; count: number }>(
    'read-following-counts',
    'SELECT user_id AS id, following AS count FROM following_counts',
    'user_id',
  ),
);

export const loadFollowingCount = async (context: Context, userId: bigint): Promise<number> =>
  Math.max(0, (await loadRow(context, userId))?.count ?? 0);

const readChanges = defineOwnRead<number>({
  name: 'read-relationship-changes',
  types: { userId: 'bigint' },
  text: 'SELECT changes FROM following_counts WHERE user_id = :userId',
});

/** It rises with each change of one of the account's relationships or memberships, unless an import makes that change. */
export const readRelationshipChanges = async ({ db }: Platform, userId: bigint): Promise<number> =>
  (await readChanges(db, { userId })) ?? 0;

const recentCounts = oncePer(
  (_platform: Platform) => new LRUCache<bigint, number>({ max: 50_000, ttl: 600_000 }),
);

/** How many accounts one followed some minutes ago. That is enough to choose the queue for a read of its follows. */
export async function roughFollowingCount(platform: Platform, userId: bigint): Promise<number> {
  const counts = recentCounts(platform);
  let count = counts.get(userId);
  if (count === undefined) counts.set(userId, (count = (await loadRow.fresh(platform, userId))?.count ?? 0));
  return count;
}
