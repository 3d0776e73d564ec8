// The followers of one account whom another follows: `friends` and `followersYouKnow`. Postgres intersects the two
// sets from the smaller side, and only the matches are loaded.
import { batchOf, defineRead, MOST_PROBES_CHARGED, perRequestByKey, probingRead } from '@fanline/platform';
import type { Batch, Context, PageArgs } from '@fanline/platform';
import type { AccountConnection } from '../accounts/list.ts';
import { PAGE_TYPES, PAGES_IN_A_STATEMENT, pageByTime, type Dated } from '../relationships/list.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { FOLLOWING } from '../visibility/states.ts';
import { loadFollowerCount, loadFollowingCount } from './counts.ts';

const types = { ...PAGE_TYPES, knowerId: 'bigint' };
const FOLLOWED = `SELECT other_id FROM relationships WHERE user_id = :knowerId AND state = ${FOLLOWING}`;

// OFFSET 0 keeps the planner on one probe for each id, off the index that would walk all followers.
const probeFollowed = defineRead<Dated>({
  name: 'probe-known-followers',
  text: `SELECT id, at FROM (SELECT follower_id AS id, since AS at, state FROM followers
        WHERE user_id = :userId AND follower_id = ANY(array(${FOLLOWED} OFFSET 0)) OFFSET 0) AS probed
      WHERE state = ${FOLLOWING} AND (at, id) < (:at, :id) ORDER BY at DESC, id DESC LIMIT :limit`,
  types,
  mostCalls: PAGES_IN_A_STATEMENT,
});

// The last row of a full window is returned whether it matches or not, as the place to go on from.
const scanSql = (
  isFollowed: string,
): string => `SELECT id, at, seen = ${MOST_PROBES_CHARGED} AS "endsWindow" FROM (
    SELECT follower_id AS id, since AS at, row_number() OVER (ORDER BY since DESC, follower_id DESC) AS seen
    FROM followers WHERE user_id = :userId AND state = ${FOLLOWING} AND (since, follower_id) < (:at, :id)
    ORDER BY since DESC, follower_id DESC LIMIT ${MOST_PROBES_CHARGED}) AS scanned
  WHERE seen = ${MOST_PROBES_CHARGED} OR ${isFollowed} ORDER BY at DESC, id DESC LIMIT :limit`;

const scanFollowers = defineRead<Dated & { endsWindow: boolean }>({
  name: 'scan-known-followers',
  text: scanSql(
    `(SELECT state FROM relationships WHERE user_id = :knowerId AND other_id = scanned.id) = ${FOLLOWING}`,
  ),
  sharded: scanSql(`id IN (${FOLLOWED} OFFSET 0)`),
  types,
  mostCalls: PAGES_IN_A_STATEMENT,
});

async function readKnown(
  context: Context,
  [userId, knowerId]: [bigint, bigint],
  after: Dated,
  limit: number,
): Promise<Batch<Dated, Dated> | null> {
  const { platform } = context;
  const [followers, following] = await Promise.all([
    loadFollowerCount(context, userId),
    loadFollowingCount(context, knowerId),
  ]);
  const values = { userId, knowerId, at: after.at, id: after.id, limit };
  return probingRead(context, Math.min(followers, following), async () => {
    if (following <= Math.min(followers, MOST_PROBES_CHARGED))
      return batchOf(await probeFollowed(platform.db, values), limit);
    const rows = await scanFollowers(platform.db, values);
    return { candidates: rows, next: rows[limit - 1] ?? rows.find((row) => row.endsWindow) ?? null };
  });
}

// One author is often on many rows of a page, and is read and charged for once.
const readOnce = perRequestByKey<string, ReturnType<typeof readKnown>>();

export function listKnownFollowers(
  context: Context,
  userId: bigint,
  knowerId: bigint | null,
  args: PageArgs,
): Promise<AccountConnection> {
  return pageByTime(context, args, {
    async source(after, limit) {
      if (knowerId === null) return batchOf([], limit);
      const key = [userId, knowerId, after.at.getTime(), after.id, limit].join();
      return readOnce(context, key, () => readKnown(context, [userId, knowerId], after, limit));
    },
    // The index only says that the row's account follows this one. That the other follows it was read from the forward table,
    // except for the row that ends a window.
    async holds(row) {
      const isUnmatched = 'endsWindow' in row && row.endsWindow === true;
      const links = await Promise.all([
        loadRelationship(context, row.id, userId),
        ...(isUnmatched ? [loadRelationship(context, knowerId, row.id)] : []),
      ]);
      return links.every(({ state }) => state === FOLLOWING);
    },
  });
}
