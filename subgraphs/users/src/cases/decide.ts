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
import { cannotUndoStaff, outcomeOf, STATE_AFTER, type Ruling } from './outcome.ts';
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

/** Oldest first. */
export const readInForce = ({ prisma }: Sql, { ownerId, targetId }: CaseKey): Promise<DecisionRow[]> =>
  prisma.decision.findMany({ where: { ownerId, targetId, inForce: true }, orderBy: { number: 'asc' } });

export const readLatest = (
  { prisma }: Sql,
  { ownerId, targetId }: CaseKey,
  take: number,
  actions?: string[],
): Promise<DecisionRow[]> =>
  prisma.decision.findMany({
    where: { ownerId, targetId, action: actions && { in: actions } },
    orderBy: { number: 'desc' },
    take,
  });

/** The actions that each one is milder than. */
const SOFTENS: Record<string, string[] | undefined> = { RESTORE: ['REMOVE', 'LIMIT'], LIMIT: ['REMOVE'] };

/** Staff have let a post stand, and a moderator may not take that back while the post says the same. */
async function refuseOverruling({ prisma }: Sql, { ownerId, targetId, editedAt }: Target): Promise<void> {
  const OR = [{ action: { in: Object.keys(STATE_AFTER) } }, { action: 'RESTORE', staff: { not: null } }];
  const history = await prisma.decision.findMany({
    where: { ownerId, targetId, OR },
    orderBy: { number: 'desc' },
    take: 50,
  });
  for (const [index, { staff, action, decidedAt }] of history.entries()) {
    if (editedAt && editedAt > decidedAt) return;
    if (staff !== null && SOFTENS[action]?.includes(String(history[index + 1]?.action)))
      throw cannotUndoStaff();
  }
}

type Said = Pick<DecisionRow, 'action' | 'reason' | 'message' | 'until' | 'labels'>;

const saidIn = (
  { action, reason = null, message = null, until = null }: Partial<Said>,
  labels: string[],
): Said => ({
  action: String(action),
  reason,
  message,
  until,
  labels,
});

/** Whether it is the last decision again, by the same sort of caller. */
const saysAsLast = (last: DecisionRow | undefined, ruling: Ruling, labels: string[]): boolean =>
  last !== undefined &&
  (last.moderatorId === null) === (ruling.spaceId === undefined) &&
  isDeepStrictEqual(saidIn(last, last.labels), saidIn(ruling, labels));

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

/** Changes the target, records the decision and closes the case. A repeat does nothing. */
export async function applyRuling(writing: Writing, target: Target, ruling: Ruling): Promise<void> {
  const [{ tx }, { ownerId, targetId, status: before }, { action, spaceId }] = [writing, target, ruling];
  // Until the finish only suspensions and deletions get here, and the previous release would not erase their record.
  if (!(await isUpgradeFinished(tx)) || !(await lockCases(tx, [ownerId]))) {
    if (before) await target.save(outcomeOf(before, [], ruling).status);
    return;
  }
  const [found, inForce, [last]] = [
    await readCase(tx, target),
    await readInForce(tx, target),
    await readLatest(tx, target, 1),
  ];
  const isOpen = openQueuesOf(found).includes(spaceId ?? STAFF_QUEUE);
  if (spaceId !== undefined) {
    // What is left after a moderator's RESTORE is not theirs to undo, so its repeat would be refused.
    if (!isOpen && (!before || (action === 'RESTORE' && saysAsLast(last, ruling, ruling.labels ?? []))))
      return;
    if (STATE_AFTER[action]) await refuseOverruling(tx, target);
  }
  const { status, ended, labels } = before
    ? outcomeOf(before, inForce, ruling)
    : { status: null, ended: inForce, labels: [] };
  const isChange = !isDeepStrictEqual(status, before);
  const isIdle = action === 'DISMISS' || (action === 'RESTORE' && !isChange && ended.length === 0);
  const isRepeat =
    !isChange &&
    saysAsLast(last, ruling, labels) &&
    ended.every((each) => before && each.number === last?.number);
  if (!isOpen && (isIdle || isRepeat)) return;
  // A limit has run out under a removal, say. Nothing is restored, so nobody is told that it is.
  if (ruling.undoes?.number !== undefined && !isChange) return;

  if (status && isChange) await target.save(status);
  const number = (last?.number ?? 0) + 1;
  await tx.prisma.decision.updateMany({
    where: { ownerId, targetId, number: { in: ended.map((each) => each.number) } },
    data: { inForce: false },
  });
  await tx.prisma.decision.create({
    data: {
      ...saidIn(ruling, labels),
      ownerId,
      targetId,
      number,
      decidedAt: new Date(),
      staff: ruling.staff,
      moderatorId: spaceId === undefined ? null : ruling.by,
      inForce: before !== null && (action in STATE_AFTER || labels.length > 0),
    },
  });
  await (action === 'HOLD'
    ? openCase(tx, found)
    : conclude(writing, found, ruling, number, {
        isIdle: isIdle || isRepeat,
        isHeld: status?.state === 'HELD',
      }));
}
