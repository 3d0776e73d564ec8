// Finds and scores an account's suggestions. A candidate gets points for following the reader, and from each guide who has
// followed it lately. The guides are the reader's latest follows and followers, and accounts that follow the same ones as the reader.
// The points are then scaled by how much the candidate is being followed now. bench/parts/suggestions.ts measures the weights.
import type { Platform, Queries, Statement } from '@fanline/platform';
import { FOLLOWING, NONE } from '../visibility/states.ts';
import {
  hiddenAmong,
  idsOf,
  latestFollowers,
  latestFollows,
  latestPublicFollowers,
  type Link,
} from './links.ts';
import { Points } from './points.ts';
import { fadedCount, usualAgeMs } from './recency.ts';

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
  /** How many candidates are kept, unless counting their shared connections would take more index probes than `probes`. */
  kept: number;
  probes: number;
}

export const BATCH_SAMPLING: Sampling = { guides: 100, followsOfEach: 200, kept: 100, probes: 100_000 };
export const LIVE_SAMPLING: Sampling = { guides: 40, followsOfEach: 100, kept: 40, probes: 10_000 };

const FEWEST_KEPT = 10;
/** How many candidates have their own followers read, unless more are kept. */
const SCALED = 80;
const FOLLOWERS_OF_EACH = 30;
const OWN_FOLLOWERS = 50;
const GUIDES = { followers: 10, similar: 20 };

/** What the reader's latest follower gets, and what the first guide of each sort gives to its latest follow. */
const POINTS = { follower: 10, followedGuide: 1, followerGuide: 0.5, similarGuide: 0.5 };
/** How fast those fall with the place in the reader's lists. */
const STEEPNESS = { follower: 0.85, guide: 0.5 };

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
    WHERE state <> ${NONE} OR dismissed OR blocked_by OR blocked_at IS NOT NULL
      OR (muted_at IS NOT NULL AND (muted_until IS NULL OR muted_until > $3))`,
};

const readRuledOutForAll: Statement<{ id: string }> = {
  name: 'read-accounts-never-suggested',
  text: `SELECT id::text FROM users WHERE id = ANY($1::bigint[]) AND (suspended OR limited OR deleted)`,
};

const countShared: Statement<{ id: bigint; count: number }> = {
  name: 'count-shared-connections',
  text: `SELECT user_id AS id, (count(*) FILTER (WHERE state = ${FOLLOWING}))::int AS count FROM followers
    WHERE user_id = ANY($1::bigint[]) AND follower_id = ANY($2::bigint[]) GROUP BY 1`,
};

/** For each account, how many of `followed` follow it. None of those may be hidden. */
export async function sharedConnections(
  db: Queries,
  ids: readonly bigint[],
  followed: string[],
): Promise<Map<bigint, number>> {
  const rows = followed.length === 0 ? [] : await db.query(countShared, ids, followed);
  return new Map(rows.map(({ id, count }) => [id, count]));
}

/** The first `most` that `isSuggestible` would allow, so that no other takes one of the places that are kept. */
async function firstAllowed(db: Queries, userId: bigint, ids: string[], most: number): Promise<string[]> {
  const allowed: string[] = [];
  for (let from = 0, size = 2 * most; from < ids.length && allowed.length < most; from += size, size *= 10) {
    const tried = ids.slice(from, from + size);
    const rows = await Promise.all([
      db.query(readRuledOut, userId, tried, new Date()),
      db.query(readRuledOutForAll, tried),
    ]);
    const ruledOut = new Set(idsOf(rows.flat()));
    allowed.push(...tried.filter((id) => !ruledOut.has(id)).slice(0, most - allowed.length));
  }
  return allowed;
}

/** Scales each account's points by the share of its latest followers who are very new. Few followers count as a low share. */
async function scaleByRise(db: Queries, ids: string[], points: Points): Promise<Points> {
  const followers = await latestPublicFollowers(db, ids, FOLLOWERS_OF_EACH);
  const [now, scaled] = [Date.now(), new Points()];
  const usualMs = usualAgeMs(followers, now);
  for (const id of ids) {
    const links = followers.get(id) ?? [];
    const share = (fadedCount(links, usualMs / 10, now) + 0.25) / (fadedCount(links, usualMs, now) + 2);
    scaled.give(id, (points.get(id) ?? 0) * Math.sqrt(share));
  }
  return scaled;
}

/** Both lists are the reader's, latest first, and have only public accounts. No `known` account counts as similar. */
async function findGuides(
  db: Queries,
  followed: Link[],
  followers: Link[],
  known: Set<string>,
): Promise<Points> {
  const guides = new Points().giveByPlace(followed, POINTS.followedGuide, STEEPNESS.guide);
  const theirFollowers = await latestPublicFollowers(
    db,
    idsOf(followed.slice(0, GUIDES.similar)),
    FOLLOWERS_OF_EACH,
  );
  const similar = guides.passedOn(theirFollowers).best(known).slice(0, GUIDES.similar);
  for (const id of similar) guides.give(id, POINTS.similarGuide);
  return guides.giveByPlace(followers.slice(0, GUIDES.followers), POINTS.followerGuide, STEEPNESS.guide);
}

export async function walkFollows({ db }: Platform, userId: bigint, sampling: Sampling): Promise<Walk> {
  const ownId = String(userId);
  const followed = await db.query(readFollowed, userId);
  const followers = (await latestFollowers(db, [ownId], OWN_FOLLOWERS)).get(ownId) ?? [];
  const known = new Set([ownId, ...idsOf(followed)]);
  const hidden = await hiddenAmong(db, idsOf([...followed, ...followers]));
  const isPublic = ({ id }: Link): boolean => !hidden.has(id);
  const connections = followed.filter(isPublic);

  const guides = await findGuides(
    db,
    connections.slice(0, sampling.guides),
    followers.filter(isPublic),
    known,
  );
  const follows = await latestFollows(db, [...guides.keys()], sampling.followsOfEach);
  const points = guides.passedOn(follows).giveByPlace(followers, POINTS.follower, STEEPNESS.follower);
  const allowed = await firstAllowed(db, userId, points.best(known), Math.max(SCALED, sampling.kept));
  const scores = await scaleByRise(db, allowed, points);
  const affordable = Math.max(FEWEST_KEPT, sampling.probes / connections.length);
  const best = scores.best().slice(0, Math.min(sampling.kept, affordable));

  const counts = await sharedConnections(db, best.map(BigInt), idsOf(connections));
  // The index of followers may lag behind the follows that the walk saw.
  const seen = new Points();
  for (const connection of connections)
    for (const { id } of follows.get(connection.id) ?? []) if (scores.has(id)) seen.give(id, 1);
  return {
    candidates: best.map((id) => ({
      id: BigInt(id),
      score: Math.round(1e6 * (scores.get(id) ?? 0)),
      mutualCount: Math.max(counts.get(BigInt(id)) ?? 0, seen.get(id) ?? 0),
    })),
    guideIds: [...guides.keys()],
    following: followed.length,
    lastFollowedAt: followers[0] ? new Date(followers[0].sinceMs) : null,
  };
}
