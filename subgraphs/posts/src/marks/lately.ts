// Which posts have been marked lately. These only give candidates; the caller's rules decide about each.
import { dayOf, type Platform, type Statement } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';

// The largest slots stand in for the largest sums, which would need a scan of every marked post.
const readLargest: Statement<PostKey & { count: number }> = {
  name: 'read-most-marked',
  text: `SELECT post_id AS id, author_id AS "authorId", count FROM marker_days
    WHERE num_nulls(day) = 0 AND day = $1 AND count > 0 ORDER BY count DESC LIMIT $2`,
};

/** The posts with the most reactions or reposts on each of the last UTC days, most first. A post can come more than once. */
export async function mostMarked({ db }: Platform, days: number, ofEachDay: number): Promise<PostKey[]> {
  const reads = Array.from({ length: days }, (_day, back) =>
    db.query(readLargest, dayOf(new Date()) - back, ofEachDay),
  );
  return (await Promise.all(reads)).flat().toSorted((a, b) => b.count - a.count);
}

export interface Reaction extends PostKey {
  userId: bigint;
  since: Date;
}

const OF_EACH_ACCOUNT = 20;

const readLatest: Statement<Reaction> = {
  name: 'read-latest-reactions',
  text: `SELECT mark.* FROM users AS reactor, LATERAL (
      SELECT user_id AS "userId", post_id AS id, author_id AS "authorId", since FROM marks
      WHERE user_id = reactor.id AND kind = $2 AND since IS NOT NULL AND since >= $3 ORDER BY since DESC LIMIT ${OF_EACH_ACCOUNT}
    ) AS mark WHERE reactor.id = ANY($1::bigint[]) AND NOT reactor.deleted AND NOT reactor.suspended ORDER BY since DESC LIMIT $4`,
};

/** The accounts' latest reactions of the kinds that are shown, latest first. Those of hidden accounts are left out. */
export async function latestReactions(
  { db, config }: Platform,
  { userIds, since, limit }: { userIds: bigint[]; since: Date; limit: number },
): Promise<Reaction[]> {
  const all: Reaction[] = [];
  for (const kind of userIds.length > 0 ? config.REACTION_KINDS : [])
    all.push(...(await db.query(readLatest, userIds, kind, since, limit)));
  return all.toSorted((a, b) => b.since.getTime() - a.since.getTime()).slice(0, limit);
}
