import type { Database, Platform, Statement } from '@fanline/platform';
import { FOLLOWING, NONE } from '../visibility/states.ts';

/** An account with the number that ranks it. */
export interface Count {
  id: bigint;
  count: number;
}

export interface TwoHops {
  /** Most shared connections first. */
  candidates: Count[];
  /** How many accounts were followed at the time. */
  following: number;
}

export interface Sampling {
  /** How many followed accounts are visited, and how many follows of each. */
  firstHop: number;
  secondHop: number;
  /** Index probes to spend on counting the best candidates exactly. */
  probes: number;
}

export const BATCH_SAMPLING: Sampling = { firstHop: 200, secondHop: 300, probes: 100_000 };
export const LIVE_SAMPLING: Sampling = { firstHop: 40, secondHop: 100, probes: 10_000 };

const MOST_KEPT = 100;
const FEWEST_KEPT = 10;

// Ordering by a hash samples evenly, and the same way on every run.
const readFollowed: Statement<{ id: bigint }> = {
  name: 'read-followed-shuffled',
  text: `SELECT other_id AS id FROM relationships WHERE user_id = $1 AND state = ${FOLLOWING} ORDER BY hashint8(other_id # user_id)`,
};

// An account can have any number of blocks and dismissals, so only the rows about the best candidates are read.
const readRuledOut: Statement<{ id: bigint }> = {
  name: 'read-ruled-out-accounts',
  text: `SELECT other_id AS id FROM (SELECT * FROM relationships WHERE user_id = $1 AND other_id = ANY($2::bigint[]) OFFSET 0) AS probed
    WHERE state <> ${NONE} OR dismissed OR blocked_by OR blocked_at IS NOT NULL`,
};

const countSecondHop: Statement<Count> = {
  name: 'count-second-hop',
  text: `SELECT hop.other_id AS id, count(*)::int AS count FROM users,
    LATERAL (SELECT other_id FROM relationships WHERE user_id = users.id AND state = ${FOLLOWING}
      ORDER BY since DESC LIMIT $2) AS hop
    WHERE users.id = ANY($1::bigint[]) AND NOT users.deleted GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $3`,
};

const countShared: Statement<Count> = {
  name: 'count-shared-connections',
  text: `SELECT user_id AS id, (count(*) FILTER (WHERE state = ${FOLLOWING}))::int AS count FROM followers
    WHERE user_id = ANY($1::bigint[]) AND follower_id = ANY($2::bigint[]) GROUP BY 1`,
};

export const highestFirst = (a: Count, b: Count): number => b.count - a.count || (a.id < b.id ? -1 : 1);

const idsOf = (rows: { id: bigint }[]): bigint[] => rows.map(({ id }) => id);

/** For each account, how many of `followed` follow it. */
export async function sharedConnections(
  db: Database,
  ids: readonly bigint[],
  followed: bigint[],
): Promise<Map<bigint, number>> {
  return new Map((await db.query(countShared, ids, followed)).map((row) => [row.id, row.count]));
}

/** The sample finds the candidates; their counts are then made exact from the follower index. */
export async function walkTwoHops(
  { db }: Platform,
  userId: bigint,
  { firstHop, secondHop, probes }: Sampling,
): Promise<TwoHops> {
  const followed = idsOf(await db.query(readFollowed, userId));
  if (followed.length === 0) return { candidates: [], following: 0 };
  const known = new Set([userId, ...followed]);
  const kept = Math.max(FEWEST_KEPT, Math.min(MOST_KEPT, Math.floor(probes / followed.length)));
  const visited = followed.slice(0, firstHop);
  let best: Count[] = [];
  // The second hop reaches a bounded number of accounts, so this ends.
  for (let wanted = 3 * kept, hasMore = true; hasMore && best.length < kept; wanted *= 10) {
    const reached = await db.query(countSecondHop, visited, secondHop, wanted + known.size);
    const others = reached.filter(({ id }) => !known.has(id));
    const tried = others.slice(0, wanted);
    const ruledOut = new Set(idsOf(await db.query(readRuledOut, userId, idsOf(tried))));
    best = tried.filter(({ id }) => !ruledOut.has(id)).slice(0, kept);
    hasMore = others.length >= wanted;
  }
  const exact = await sharedConnections(db, idsOf(best), followed);
  // The index may lag behind the follows that the walk saw.
  const candidates = best.map(({ id, count }) => ({ id, count: Math.max(count, exact.get(id) ?? 0) }));
  return { candidates: candidates.toSorted(highestFirst), following: followed.length };
}
