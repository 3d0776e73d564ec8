// Finds and scores an account's suggestions. A candidate gets points from the reader's guides who have followed it lately, and
// for following the reader. The guides are the accounts that the reader followed last, and those who followed the same ones.
// The points are then scaled by how much the candidate is being followed now. bench/parts/suggestions.ts measures the weights.
import type { Platform, Queries, Statement } from '@fanline/platform';
import { FOLLOWING, NONE } from '../visibility/states.ts';
import {
  latestFollowers,
  latestFollows,
  latestPublicFollowers,
  publicAmong,
  type Link,
  type LinksById,
} from './links.ts';
import { byPlace, fadedCount, usualAgeMs } from './recency.ts';

export interface Candidate {
  id: bigint;
  /** A whole number under 2³¹. */
  score: number;
  mutualCount: number;
}

export interface Walk {
  /** Best first. */
  candidates: Candidate[];
  /** The accounts whose follows it has used. */
  guideIds: string[];
  /** How many accounts the reader followed at the time. */
  following: number;
  /** When the reader's latest follower came. */
  lastFollowedAt: Date | null;
}

export interface Sampling {
  /** How many followed accounts are guides, and how many follows of each guide are read. */
  guides: number;
  followsOfEach: number;
  /** Index probes to spend on counting the best candidates' shared connections. */
  probes: number;
}

export const BATCH_SAMPLING: Sampling = { guides: 100, followsOfEach: 200, probes: 100_000 };
export const LIVE_SAMPLING: Sampling = { guides: 40, followsOfEach: 100, probes: 10_000 };

const MOST_KEPT = 100;
const FEWEST_KEPT = 10;
const SIMILAR_GUIDES = 20;
const OWN_FOLLOWERS = 50;
const FOLLOWERS_OF_EACH = 30;

/** For being the latest follow of the best guide of each sort, or the reader's latest follower. */
const POINTS = { followed: 1, similar: 0.5, follower: 10 };
/** How fast a weight falls with the place of a guide, of a follow in a guide's list, and of a follower of the reader. */
const STEEPNESS = { guide: 0.5, follow: 0.35, follower: 0.85 };

// An import may give many follows one time. A hash samples those evenly, and the same way on every run.
const readFollowed: Statement<Link> = {
  name: 'read-followed-latest-first',
  text: `SELECT other_id::text AS id, date_part('epoch', since) * 1000 AS "sinceMs" FROM relationships
    WHERE user_id = $1 AND state = ${FOLLOWING} ORDER BY since DESC, hashint8(other_id # user_id)`,
};

// An account can have any number of blocks and dismissals, so only the rows about the best candidates are read.
const readRuledOut: Statement<{ id: string }> = {
  name: 'read-ruled-out-accounts',
  text: `SELECT other_id::text AS id FROM (SELECT * FROM relationships WHERE user_id = $1 AND other_id = ANY($2::bigint[]) OFFSET 0) AS probed
    WHERE state <> ${NONE} OR dismissed OR blocked_by OR blocked_at IS NOT NULL`,
};

const countShared: Statement<{ id: bigint; count: number }> = {
  name: 'count-shared-connections',
  text: `SELECT user_id AS id, (count(*) FILTER (WHERE state = ${FOLLOWING}))::int AS count FROM followers
    WHERE user_id = ANY($1::bigint[]) AND follower_id = ANY($2::bigint[]) GROUP BY 1`,
};

/** For each account, how many of `followed` follow it. Those must come from `publicAmong`. */
export async function sharedConnections(
  db: Queries,
  ids: readonly bigint[],
  followed: Set<string>,
): Promise<Map<bigint, number>> {
  const rows = followed.size === 0 ? [] : await db.query(countShared, ids, [...followed]);
  return new Map(rows.map(({ id, count }) => [id, count]));
}

type Weighted = [id: string, weight: number][];

/** Adds up weights by account, and gives the highest sums first. */
function ranked(weighted: Weighted, leftOut: Set<string>): Weighted {
  const sums = new Map<string, number>();
  for (const [id, weight] of weighted) if (!leftOut.has(id)) sums.set(id, (sums.get(id) ?? 0) + weight);
  return [...sums].toSorted(([idA, a], [idB, b]) => b - a || (idA < idB ? -1 : 1));
}

const idsOf = (weighted: Weighted): string[] => weighted.map(([id]) => id);

const scaled = (weighted: Weighted, factor: number): Weighted =>
  weighted.map(([id, weight]) => [id, factor * weight]);

/** Passes each account's weight on to its links. */
const passOn = (from: Weighted, links: LinksById): Weighted =>
  from.flatMap(([id, weight]) => scaled(byPlace(links.get(id) ?? [], STEEPNESS.follow), weight));

/** The first `most` that the reader has not asked to follow, blocked or dismissed, nor been blocked by. */
async function firstAllowed(db: Queries, userId: bigint, all: Weighted, most: number): Promise<Weighted> {
  const allowed: Weighted = [];
  for (let from = 0, size = 2 * most; from < all.length && allowed.length < most; from += size, size *= 10) {
    const tried = all.slice(from, from + size);
    const ruledOut = new Set((await db.query(readRuledOut, userId, idsOf(tried))).map(({ id }) => id));
    allowed.push(...tried.filter(([id]) => !ruledOut.has(id)).slice(0, most - allowed.length));
  }
  return allowed;
}

/** Scales each candidate's points by the share of its latest followers who are very new. Few followers count as a low share. */
async function byRise(db: Queries, candidates: Weighted): Promise<Weighted> {
  const [followers, now] = [
    await latestPublicFollowers(db, idsOf(candidates), FOLLOWERS_OF_EACH),
    Date.now(),
  ];
  const usualMs = usualAgeMs(followers, now);
  return candidates.map(([id, points]) => {
    const links = followers.get(id) ?? [];
    const share = (fadedCount(links, usualMs / 10, now) + 0.25) / (fadedCount(links, usualMs, now) + 2);
    return [id, points * Math.sqrt(share)];
  });
}

export async function walkFollows({ db }: Platform, userId: bigint, sampling: Sampling): Promise<Walk> {
  const own = String(userId);
  const followed = await db.query(readFollowed, userId);
  const followers = (await latestFollowers(db, [own], OWN_FOLLOWERS)).get(own) ?? [];
  const known = new Set([own, ...followed.map(({ id }) => id)]);
  const isPublic = await publicAmong(
    db,
    followed.map(({ id }) => id),
  );

  const latest = byPlace(
    followed.filter(({ id }) => isPublic.has(id)).slice(0, sampling.guides),
    STEEPNESS.guide,
  );
  const alsoFollowing = await latestPublicFollowers(
    db,
    idsOf(latest.slice(0, SIMILAR_GUIDES)),
    FOLLOWERS_OF_EACH,
  );
  const similar = idsOf(ranked(passOn(latest, alsoFollowing), known).slice(0, SIMILAR_GUIDES));
  const guides: Weighted = [
    ...scaled(latest, POINTS.followed),
    ...similar.map((id): Weighted[0] => [id, POINTS.similar]),
  ];

  const follows = await latestFollows(db, idsOf(guides), sampling.followsOfEach);
  const points = [
    ...passOn(guides, follows),
    ...scaled(byPlace(followers, STEEPNESS.follower), POINTS.follower),
  ];
  const allowed = await firstAllowed(db, userId, ranked(points, known), MOST_KEPT);
  const kept = Math.max(FEWEST_KEPT, Math.floor(sampling.probes / Math.max(1, isPublic.size)));
  const best = ranked(await byRise(db, allowed), known).slice(0, kept);

  const counts = await sharedConnections(db, idsOf(best).map(BigInt), isPublic);
  // The index of followers may lag behind the follows that the walk saw.
  const seen = new Map(
    ranked(
      latest.flatMap(([id]) => byPlace(follows.get(id) ?? [], 0)),
      known,
    ),
  );
  return {
    candidates: best.map(([id, score]) => ({
      id: BigInt(id),
      score: Math.round(1e6 * score),
      mutualCount: Math.max(counts.get(BigInt(id)) ?? 0, seen.get(id) ?? 0),
    })),
    guideIds: idsOf(guides),
    following: followed.length,
    lastFollowedAt: followers[0] ? new Date(followers[0].sinceMs) : null,
  };
}
