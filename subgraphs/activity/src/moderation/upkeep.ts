// The erasure of what a reporter or an appellant has written, and the audit of the counts of reports.
import { defineSumComparison, partsOf, SWEEP_BATCH } from '@fanline/platform';
import type { Audit, DecisionRow, Difference, Statement, SweepStep } from '@fanline/platform';
import { lockCases } from '@fanline/users';
import { addToCounts } from './report.ts';

const readOwn: Statement<{ ownerId: bigint; targetId: string }> = {
  name: 'read-reports-to-erase',
  text: `SELECT owner_id AS "ownerId", target_id AS "targetId" FROM reports
    WHERE num_nulls(reporter_id) = 0 AND reporter_id = $1 AND target_id > $2 ORDER BY target_id LIMIT ${SWEEP_BATCH}`,
};

/** An erased account's reports still count, and keep their copies of what it reported. */
export const eraseReportTexts: SweepStep = {
  name: 'report-texts',
  run: ({ db }, { userId: reporterId }, after) =>
    db.transaction(async (tx) => {
      await lockCases(tx, [reporterId]);
      const keys = await tx.query(readOwn, reporterId, after ?? '');
      for (const { ownerId, targetId } of keys)
        await tx.prisma.report.updateMany({ where: { ownerId, targetId, reporterId }, data: { text: null } });
      return keys[SWEEP_BATCH - 1]?.targetId ?? null;
    }),
};

const readAppeals: Statement<Pick<DecisionRow, 'ownerId' | 'targetId' | 'number'>> = {
  name: 'read-appeals-to-erase',
  text: `SELECT owner_id AS "ownerId", target_id AS "targetId", number FROM decisions
    WHERE num_nulls(appellant_id) = 0 AND appellant_id = $1 LIMIT ${SWEEP_BATCH}`,
};

/** A space's decisions outlive the owner who appealed against them. */
export const eraseAppealTexts: SweepStep = {
  name: 'appeal-texts',
  run: ({ db }, { userId }) =>
    db.transaction(async (tx) => {
      await lockCases(tx, [userId]);
      const keys = await tx.query(readAppeals, userId);
      for (const where of keys)
        await tx.prisma.decision.updateMany({ where, data: { appeal: null, appellantId: null } });
      return keys.length === SWEEP_BATCH ? 'more' : null;
    }),
};

const key = ['owner_id', 'target_id'];

// The second sum differs if reports are counted under a wrong reason.
const findSuspects = defineSumComparison(
  { table: 'reports', key, amounts: ['1', 'hashtext(reason)::bigint'] },
  { table: 'report_counts', key, amounts: ['count', 'count::bigint * hashtext(reason)'] },
);

// One statement has one snapshot, so the gaps hold whatever is reported meanwhile.
const findGaps: Statement<{ reason: string; gap: number }> = {
  name: 'recount-reports',
  text: `SELECT reason, sum(amount)::int AS gap FROM (
      SELECT reason, 1 AS amount FROM reports WHERE owner_id = $1 AND target_id = $2
      UNION ALL SELECT reason, -count FROM report_counts WHERE owner_id = $1 AND target_id = $2
    ) AS amounts GROUP BY reason HAVING sum(amount) <> 0`,
};

export const auditReportCounts: Audit = async (platform, ids, repair) => {
  const differences: Difference[] = [];
  for await (const suspect of findSuspects(platform, `${ids[0]}:`, ids.at(-1))) {
    const [owner = '', targetId = ''] = partsOf(suspect);
    const ownerId = BigInt(owner);
    await platform.db.transaction(async (tx) => {
      // A deleted account's rows are being erased. A count is first checked with no lock, which reporters would wait for.
      if ((await tx.query(findGaps, ownerId, targetId)).length === 0 || !(await lockCases(tx, [ownerId])))
        return;
      const gaps = await tx.query(findGaps, ownerId, targetId);
      if (repair)
        await addToCounts(
          tx,
          { ownerId, targetId },
          gaps.map(({ reason, gap }) => [reason, gap]),
        );
      for (const { reason, gap } of gaps)
        differences.push({
          kind: 'report-count',
          userId: ownerId,
          detail: `that of ${targetId} for ${reason} is off by ${-gap}`,
        });
    });
  }
  return differences;
};
