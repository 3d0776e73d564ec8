import { MAX_ID, type Audit, type Difference, type Platform, type Statement } from '@fanline/platform';
import { addToFollowerCounts } from '../graph/counts.ts';
import { FOLLOWING, REQUESTED } from '../graph/edge.ts';
import { lockEdges } from '../graph/transition.ts';

const STEP = 20_000;
// Workers never write this slot, so only two repairs of one account can collide, and then one fails.
const REPAIR_SLOT = -1;

// An account with more followers than one step is always a suspect, and is counted in steps below.
const findSuspects: Statement<{ id: bigint; followers: boolean; following: boolean }> = {
  name: 'find-count-suspects',
  text: `SELECT users.id, coalesce(slots.total, 0) <> indexed.total OR indexed.total = ${STEP} AS followers,
      (coalesce(c.following, 0), coalesce(c.requested, 0)) <> (edges.following, edges.requested) AS following
    FROM users LEFT JOIN following_counts c ON c.user_id = users.id,
    LATERAL (SELECT sum(count) AS total FROM follower_counts WHERE user_id = users.id) AS slots,
    LATERAL (SELECT count(*) AS total FROM
      (SELECT 1 FROM followers WHERE user_id = users.id AND state = ${FOLLOWING} LIMIT ${STEP}) AS step) AS indexed,
    LATERAL (SELECT count(*) FILTER (WHERE state = ${FOLLOWING}) AS following,
      count(*) FILTER (WHERE state = ${REQUESTED}) AS requested FROM relationships WHERE user_id = users.id) AS edges
    WHERE users.id = ANY($1::bigint[])`,
};

/** The index and the slots move together, so their difference in one snapshot holds whatever is written meanwhile. */
function checkFollowers({ db }: Platform, userId: bigint, repair: boolean): Promise<Difference[]> {
  return db.transaction(
    async (tx) => {
      const stored =
        (await tx.followerCount.aggregate({ where: { userId }, _sum: { count: true } }))._sum.count ?? 0;
      let real = 0;
      for (let below: bigint | null = MAX_ID; below !== null;) {
        const [step]: [{ count: number; last: bigint | null }] = await tx.$queryRaw`
          SELECT (count(*) FILTER (WHERE state = ${FOLLOWING}))::int AS count, min(follower_id) AS last
          FROM (SELECT follower_id, state FROM followers WHERE user_id = ${userId} AND follower_id < ${below}
            ORDER BY follower_id DESC LIMIT ${STEP}) AS step`;
        real += step.count;
        below = step.last;
      }
      if (stored === real) return [];
      if (repair) await addToFollowerCounts(tx, new Map([[userId, real - stored]]), REPAIR_SLOT);
      return [{ kind: 'follower-count', userId, detail: `stored ${stored}, counted ${real}` }];
    },
    { isolationLevel: 'RepeatableRead', timeout: 3_600_000 },
  );
}

function checkFollowing({ db }: Platform, userId: bigint, repair: boolean): Promise<Difference[]> {
  return db.transaction(async (tx) => {
    const stored = await lockEdges(tx, userId);
    const following = await tx.relationship.count({ where: { userId, state: FOLLOWING } });
    const requested = await tx.relationship.count({ where: { userId, state: REQUESTED } });
    if (stored.following === following && stored.requested === requested) return [];
    if (repair) await tx.followingCount.update({ where: { userId }, data: { following, requested } });
    const detail = `stored ${stored.following} and ${stored.requested} requests, counted ${following} and ${requested}`;
    return [{ kind: 'following-count', userId, detail }];
  });
}

export const auditCounts: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for (const { id, followers, following } of await platform.db.query(findSuspects, userIds)) {
    if (followers) differences.push(...(await checkFollowers(platform, id, repair)));
    if (following) differences.push(...(await checkFollowing(platform, id, repair)));
  }
  return differences;
};
