// What every reader gets after their own suggestions: the most followed accounts, by how many public accounts followed them lately.
import { oncePer, type Platform, type Statement } from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import { idsOf, latestPublicFollowers } from './links.ts';
import { fadedCount, usualAgeMs } from './recency.ts';

const MOST_TRIED = 200;
export const MOST_POPULAR = 100;
const FOLLOWERS_OF_EACH = 50;

// The largest slots stand in for the largest sums, which would need a scan of every account.
const readMostFollowed: Statement<{ id: string }> = {
  name: 'read-most-followed',
  text: `SELECT user_id::text AS id FROM (SELECT user_id, count FROM follower_counts WHERE count > 0 ORDER BY count DESC LIMIT 2000) AS largest
    GROUP BY user_id ORDER BY sum(count) DESC, user_id LIMIT ${MOST_TRIED}`,
};

const recent = oncePer(
  ({ db }: Platform) =>
    new LRUCache<'popular', { ids: bigint[]; isSmall: boolean }>({
      max: 1,
      ttl: 60_000,
      async fetchMethod() {
        const tried = idsOf(await db.query(readMostFollowed));
        const [followers, now] = [await latestPublicFollowers(db, tried, FOLLOWERS_OF_EACH), Date.now()];
        const halfMs = usualAgeMs(followers, now) / 10;
        const scored = tried.map((id, place) => {
          const links = followers.get(id) ?? [];
          // The number of all followers includes private ones, so it settles only ties between accounts with full samples.
          const tieBreak = links.length === FOLLOWERS_OF_EACH ? place : Number(id);
          return { id: BigInt(id), score: fadedCount(links, halfMs, now), tieBreak };
        });
        const best = scored
          .filter(({ score }) => score > 0)
          .toSorted((a, b) => b.score - a.score || a.tieBreak - b.tieBreak);
        return { ids: best.slice(0, MOST_POPULAR).map(({ id }) => id), isSmall: tried.length < MOST_POPULAR };
      },
    }),
);

/** Best first, as of a minute ago at most. */
export async function popularAccounts(platform: Platform): Promise<bigint[]> {
  const popular = await recent(platform).forceFetch('popular');
  // A short list is cheap to read, and changes with each new follow.
  if (popular.isSmall && recent(platform).peek('popular') === popular) recent(platform).delete('popular');
  return popular.ids;
}
