// Undoes each decision whose `until` has come. While no worker runs, such a decision stays in force.
import { write, type DecisionRow, type Job, type Platform, type Statement } from '@fanline/platform';
import { applyRuling, readStanding } from '@fanline/users';
import { lockTarget, requireTarget } from './targets.ts';

const BATCH = 50;

type Due = Pick<DecisionRow, 'ownerId' | 'targetId' | 'number' | 'action'>;

const readDue: Statement<Due> = {
  name: 'find-due-decisions',
  text: `SELECT owner_id AS "ownerId", target_id AS "targetId", number, action FROM decisions
    WHERE in_force AND num_nulls(until) = 0 AND until <= $1 ORDER BY until LIMIT ${BATCH}`,
};

const end = (platform: Platform, { ownerId, targetId, number, action }: Due): Promise<void> =>
  write(platform, async (tx, emit) => {
    const target = await lockTarget({ tx, emit }, requireTarget(targetId));
    // Another decision may have taken its place while this waited for the lock.
    if (
      target?.status &&
      (await readStanding(tx, target)).some((each) => each.inForce && each.number === number)
    )
      await applyRuling({ tx, emit }, target, { action: 'RESTORE', undoes: { action, number } });
    // That leaves the decisions about a target that has been deleted.
    await tx.prisma.decision.updateMany({ where: { ownerId, targetId, number }, data: { inForce: false } });
  });

export const endDecisions: Job = {
  name: 'end-decisions',
  everyMs: () => 2000,
  leaseMs: 30_000,
  restMs: 0,
  async step(platform) {
    const due = await platform.db.query(readDue, new Date());
    for (const decision of due) await end(platform, decision);
    return due.length === BATCH ? 'more' : null;
  },
};
