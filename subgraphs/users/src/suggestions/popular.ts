import { oncePer, type Platform, type Statement } from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import { readFollowerCount } from '../follows/counts.ts';
import { highestFirst, type Count } from './two-hop.ts';

// The largest slots stand in for the largest sums, which would need a scan of every account.
const readLargestSlots: Statement<{ id: bigint }> = {
  name: 'read-largest-slots',
  text: 'SELECT user_id AS id FROM follower_counts WHERE count > 0 ORDER BY count DESC LIMIT 2000',
};

const MOST_KEPT = 100;

async function readPopular(platform: Platform): Promise<Count[]> {
  const ids = new Set((await platform.db.query(readLargestSlots)).map((row) => row.id));
  const counts = await Promise.all(
    [...ids].map(async (id) => ({ id, count: await readFollowerCount(platform, id) })),
  );
  return counts
    .filter(({ count }) => count > 0)
    .toSorted(highestFirst)
    .slice(0, MOST_KEPT);
}

const recent = oncePer((_platform: Platform) => new LRUCache<'popular', Count[]>({ max: 1, ttl: 60_000 }));

/** The most followed accounts with their follower counts. */
export async function popularAccounts(platform: Platform): Promise<Count[]> {
  const popular = recent(platform).get('popular') ?? (await readPopular(platform));
  // Only a full list is cached. A short one is cheap to read, and changes with each new follow.
  if (popular.length === MOST_KEPT && !recent(platform).has('popular'))
    recent(platform).set('popular', popular);
  return popular;
}
