import type { Audit, Difference, Platform, Statement } from '@fanline/platform';
import { FOLLOWING, REQUESTED } from '../visibility/states.ts';
import { lockRelationships } from './lock.ts';

const findSuspects: Statement<{ id: bigint }> = {
  name: 'find-following-count-suspects',
  text: `SELECT users.id FROM users LEFT JOIN following_counts stored ON stored.user_id = users.id,
    LATERAL (SELECT count(*) FILTER (WHERE state = ${FOLLOWING}) AS following,
      count(*) FILTER (WHERE state = ${REQUESTED}) AS requested FROM relationships WHERE user_id = users.id) AS counted
    WHERE users.id = ANY($1::bigint[])
      AND (coalesce(stored.following, 0), coalesce(stored.requested, 0)) <> (counted.following, counted.requested)`,
};

function check({ db }: Platform, userId: bigint, repair: boolean): Promise<Difference[]> {
  return db.transaction(async (tx) => {
    await lockRelationships(tx, userId);
    const stored = await tx.prisma.followingCount.findUniqueOrThrow({ where: { userId } });
    const following = await tx.prisma.relationship.count({ where: { userId, state: FOLLOWING } });
    const requested = await tx.prisma.relationship.count({ where: { userId, state: REQUESTED } });
    if (stored.following === following && stored.requested === requested) return [];
    if (repair) await tx.prisma.followingCount.update({ where: { userId }, data: { following, requested } });
    const detail = `stored ${stored.following} and ${stored.requested} requests, counted ${following} and ${requested}`;
    return [{ kind: 'following-count', userId, detail }];
  });
}

export const auditFollowingCounts: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for (const { id } of await platform.db.query(findSuspects, userIds))
    differences.push(...(await check(platform, id, repair)));
  return differences;
};
