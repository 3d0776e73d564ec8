// Every decision is made here, whichever mutation or job asks for it.
import { isDeepStrictEqual } from 'node:util';
import {
  isUpgradeFinished,
  type DecisionRow,
  type Emit,
  type Sql,
  type Transaction,
} from '@fanline/platform';
import { decisionMade } from './events.ts';
import { lockCases } from './lock.ts';
import {
  cannotUndoStaff,
  decisionBehind,
  outcomeOf,
  STATE_AFTER,
  type Outcome,
  type Ruling,
} from './outcome.ts';
import {
  closeCase,
  openCase,
  openQueuesOf,
  readCase,
  STAFF_QUEUE,
  type Case,
  type CaseKey,
} from './queues.ts';
import type { Status } from './status.ts';

export interface Writing {
  tx: Transaction;
  emit: Emit;
}

/** A post, an account or a space whose lock the transaction holds. */
export interface Target extends CaseKey {
  /** Null once nothing can change it, as when it has been deleted. */
  status: Status | null;
  editedAt?: Date | null;
  save(status: Status): Promise<unknown>;
  saveServerData(json: string | null): Promise<unknown>;
}

/** The decisions that are in force or hold a label, oldest first. */
export const readStanding = ({ prisma }: Sql, { ownerId, targetId }: CaseKey): Promise<DecisionRow[]> =>
  prisma.decision.findMany({
    where: { ownerId, targetId, OR: [{ inForce: true }, { heldLabels: { isEmpty: false } }] },
    orderBy: { number: 'asc' },
  });

const readLast = ({ prisma }: Sql, { ownerId, targetId }: CaseKey): Promise<DecisionRow | null> =>
  prisma.decision.findFirst({ where: { ownerId, targetId }, orderBy: { number: 'desc' } });

/** For a state that an import or an earlier release has set, and so has no decision behind it. */
export async function recordState(tx: Sql, key: CaseKey, { state }: Status): Promise<DecisionRow> {
  const [{ ownerId, targetId }, last] = [key, await readLast(tx, key)];
  const action = String(Object.keys(STATE_AFTER).find((each) => STATE_AFTER[each] === state));
  const number = (last?.number ?? 0) + 1;
  return tx.prisma.decision.create({
    data: { ownerId, targetId, number, action, decidedAt: new Date(), inForce: true },
  });
}

/** Staff have let a post stand, and a moderator may not take that back while the post says the same. */
async function refuseOverruling({ prisma }: Sql, { ownerId, targetId, editedAt }: Target): Promise<void> {
  const OR = [{ lifted: 'REMOVED' }, { lifted: 'LIMITED', action: 'RESTORE' }];
  const where = { ownerId, targetId, OR, staff: { not: null }, decidedAt: { gte: editedAt ?? undefined } };
  if ((await prisma.decision.count({ where })) > 0) throw cannotUndoStaff();
}

type Said = Pick<DecisionRow, 'action' | 'reason' | 'message' | 'until' | 'labels'>;

const saidIn = ({
  action,
  reason = null,
  message = null,
  until = null,
  labels = [],
}: Ruling | Said): Said => ({
  action,
  reason,
  message,
  until,
  labels,
});

/** Whether it is the last decision again, by the same sort of caller. */
const saysAsLast = (last: DecisionRow | null, ruling: Ruling): boolean =>
  last !== null &&
  (last.moderatorId === null) === (ruling.spaceId === undefined) &&
  isDeepStrictEqual(saidIn(last), saidIn(ruling));

async function retire(
  { prisma }: Sql,
  { ownerId, targetId }: CaseKey,
  { ended, unlabelled }: Outcome,
): Promise<void> {
  const changes = [
    [ended, { inForce: false }],
    [unlabelled, { heldLabels: [] }],
  ] satisfies [DecisionRow[], object][];
  for (const [rows, data] of changes)
    if (rows.length > 0)
      await prisma.decision.updateMany({
        where: { ownerId, targetId, number: { in: rows.map((each) => each.number) } },
        data,
      });
}

/** Closes the case, and emits the event. `isIdle` says that the decision has left its target as it was. */
async function conclude(
  { tx, emit }: Writing,
  found: Case,
  ruling: Ruling,
  number: number,
  { isIdle, isHeld }: { isIdle: boolean; isHeld: boolean },
): Promise<void> {
  const [{ ownerId, targetId, round }, { spaceId }] = [found, ruling];
  const appealed = await tx.prisma.decision.findMany({ where: { ownerId, targetId, appealRound: round } });
  // An appeal against staff waits for staff. The end of a decision answers no report, and a label no hold.
  const staysOpen =
    (isHeld && ruling.action === 'LABEL') ||
    ruling.undoes?.number !== undefined ||
    (spaceId !== undefined && appealed.some(({ moderatorId }) => moderatorId === null));
  const queueIds = staysOpen ? [] : [STAFF_QUEUE, ...openQueuesOf(found)];
  await closeCase(tx, found, spaceId === undefined ? queueIds : [...queueIds, spaceId]);
  // To tell of a dismissal would be to tell of the report.
  const isTold = !isIdle || (appealed.length > 0 && !staysOpen);
  if (!isTold)
    await tx.prisma.decision.updateMany({ where: { ownerId, targetId, number }, data: { isTold } });
  emit(decisionMade, ownerId, {
    target: targetId,
    number,
    action: ruling.action,
    by: ruling.by?.toString(),
    staff: ruling.staff,
    isTold: isTold ? 1 : undefined,
    closedRound: found.isOpen && !staysOpen ? round : undefined,
  });
}

const HIDING = ['HELD', 'REMOVED', 'SUSPENDED'];

/** Changes the target, records the decision and closes the case. A repeat does nothing. */
export async function applyRuling(writing: Writing, target: Target, ruling: Ruling): Promise<void> {
  const [{ tx }, { ownerId, targetId, status: before }, { action, spaceId }] = [writing, target, ruling];
  // Until the finish only suspensions and deletions get here, and the previous release would not erase their record.
  if (!(await isUpgradeFinished(tx)) || !(await lockCases(tx, [ownerId]))) {
    const { status } = outcomeOf(before, [], ruling);
    if (status) await target.save(status);
    return;
  }
  const [found, standing] = [await readCase(tx, target), await readStanding(tx, target)];
  // The hold must be there again when the removal ends.
  if (before?.state === 'HELD' && action === 'REMOVE' && !decisionBehind(before, standing))
    standing.push(await recordState(tx, target, before));
  const [last, isOpen] = [await readLast(tx, target), openQueuesOf(found).includes(spaceId ?? STAFF_QUEUE)];
  if (spaceId !== undefined) {
    // What is left after a moderator's RESTORE is not theirs to undo, so its repeat would be refused.
    if (!isOpen && (!before || (action === 'RESTORE' && saysAsLast(last, ruling)))) return;
    if (STATE_AFTER[action]) await refuseOverruling(tx, target);
  }
  const outcome = outcomeOf(before, standing, ruling);
  const { status, heldLabels, checkLabels } = outcome;
  const [isChange, undone] = [!isDeepStrictEqual(status, before), [...outcome.ended, ...outcome.unlabelled]];
  const isIdle = action === 'DISMISS' || (action === 'RESTORE' && !isChange && undone.length === 0);
  const isRepeat =
    !isChange && saysAsLast(last, ruling) && undone.every((each) => before && each.number === last?.number);
  if (!isOpen && (isIdle || isRepeat)) return;

  if (status && isChange) await target.save(status);
  await retire(tx, target, outcome);
  const lifted = status?.state === before?.state ? null : before?.state;
  // A limit has run out under a removal, say. Nothing is restored, so nobody is told that it is.
  if (ruling.undoes?.number !== undefined && (!isChange || (status && HIDING.includes(status.state))))
    return lifted && status?.state === 'HELD' ? openCase(tx, found) : undefined;
  const number = (last?.number ?? 0) + 1;
  await tx.prisma.decision.create({
    data: {
      ...saidIn(ruling),
      ownerId,
      targetId,
      number,
      heldLabels,
      checkLabels,
      lifted,
      decidedAt: new Date(),
      staff: ruling.staff,
      moderatorId: spaceId === undefined ? null : ruling.by,
      inForce: before !== null && (action in STATE_AFTER || heldLabels.length > 0),
    },
  });
  await (action === 'HOLD'
    ? openCase(tx, found)
    : conclude(writing, found, ruling, number, {
        isIdle: isIdle || isRepeat,
        isHeld: status?.state === 'HELD',
      }));
}
