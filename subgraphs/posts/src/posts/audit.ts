import { defineSumComparison } from '@fanline/platform';
import type { Audit, Difference, Statement, Transaction } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import {
  addToPostCounts,
  amountsSql,
  COUNT_COLUMNS,
  countedAsSql,
  IS_COUNTED_SQL,
  lockAccount,
  readPostCounts,
} from './count.ts';

const STEP = 20_000;

const findSuspects = defineSumComparison(
  { table: 'posts', key: ['author_id'], amounts: amountsSql(countedAsSql()), where: IS_COUNTED_SQL },
  { table: 'post_counts', key: ['user_id'], amounts: COUNT_COLUMNS },
);

const countStep: Statement<{ audience: number; count: number; last: bigint }> = {
  name: 'count-posts-step',
  text: `SELECT audience, count(*)::int AS count, max(id) AS last
    FROM (SELECT id, ${countedAsSql()} AS audience FROM posts WHERE author_id = $1 AND id > $2 AND ${IS_COUNTED_SQL} ORDER BY id LIMIT ${STEP}) AS step
    GROUP BY audience ORDER BY last DESC`,
};

/** For each audience. */
async function countPosts(tx: Transaction, authorId: bigint): Promise<number[]> {
  const totals = COUNT_COLUMNS.map(() => 0);
  for (
    let step = await tx.query(countStep, authorId, -1);
    step[0];
    step = await tx.query(countStep, authorId, step[0].last)
  )
    for (const { audience, count } of step) totals[audience] = (totals[audience] ?? 0) + count;
  return totals;
}

export const auditPostCounts: Audit = async (platform, userIds, repair) => {
  const { db } = platform;
  const differences: Difference[] = [];
  for await (const suspect of findSuspects(platform, String(userIds[0]), userIds.at(-1))) {
    const userId = BigInt(suspect);
    if ((await deletedAmong(platform, [userId])).has(userId)) continue;
    await db.transaction(async (tx) => {
      await lockAccount(tx, userId);
      const stored = (await tx.query(readPostCounts, [userId]))[0]?.counts ?? [];
      const real = await countPosts(tx, userId);
      if (String(stored) === String(real)) return;
      if (repair)
        await addToPostCounts(
          tx,
          userId,
          real.map((count, audience) => [audience, count - (stored[audience] ?? 0)]),
        );
      differences.push({
        kind: 'post-count',
        userId,
        detail: `by audience, stored ${String(stored)} and counted ${String(real)}`,
      });
    });
  }
  return differences;
};
