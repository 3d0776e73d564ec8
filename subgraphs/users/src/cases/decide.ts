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
import { cannotUndoStaff, outcomeOf, STATE_AFTER, type Outcome, type Ruling } from './outcome.ts';
import { closeCase, openCase, openQueuesOf, readCase, STAFF_QUEUE, type CaseKey } from './queues.ts';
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

/** Staff have let a post stand, and a moderator may not take that back while the post says the same. */
async function refuseOverruling(tx: Transaction, target: Target): Promise<void> {
  const [last, before] = await readLatest(tx, target, 2, ['RESTORE', ...Object.keys(STATE_AFTER)]);
  const isRestored = last?.action === 'RESTORE' && last.staff !== null && before && before.action !== 'HOLD';
  if (isRestored && !(target.editedAt && target.editedAt > last.decidedAt)) throw cannotUndoStaff();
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

/** Changes the target, records the decision and closes the case. A repeat does nothing. */
export async function applyRuling({ tx, emit }: Writing, target: Target, ruling: Ruling): Promise<void> {
  const [{ ownerId, targetId, status: before }, { action, spaceId }] = [target, ruling];
  // Until then only suspensions and deletions get here, and the previous release would not erase their record.
  const isRecorded = (await isUpgradeFinished(tx)) && (await lockCases(tx, [ownerId]));
  const inForce = isRecorded ? await readInForce(tx, target) : [];
  const outcome: Omit<Outcome, 'status'> & { status: Status | null } = before
    ? outcomeOf(before, inForce, ruling)
    : { status: null, ended: inForce, labels: [] };
  if (spaceId !== undefined && STATE_AFTER[action]) await refuseOverruling(tx, target);
  const isChange = !isDeepStrictEqual(outcome.status, before);
  if (isChange && outcome.status) await target.save(outcome.status);
  if (!isRecorded) return;

  const [found, [last]] = [await readCase(tx, target), await readLatest(tx, target, 1)];
  const said = saidIn(ruling, outcome.labels);
  const isIdle = action === 'DISMISS' || (action === 'RESTORE' && !isChange && outcome.ended.length === 0);
  const isAsLast =
    last &&
    (last.moderatorId === null) === (spaceId === undefined) &&
    isDeepStrictEqual(saidIn(last, last.labels), said);
  const isRepeat =
    isAsLast && !isChange && outcome.ended.every((each) => before && each.number === last.number);
  const isOpen = openQueuesOf(found).includes(spaceId ?? STAFF_QUEUE);
  if (!isOpen && (isIdle || isRepeat)) return;

  const number = (last?.number ?? 0) + 1;
  await tx.prisma.decision.updateMany({
    where: { ownerId, targetId, number: { in: outcome.ended.map((each) => each.number) } },
    data: { inForce: false },
  });
  await tx.prisma.decision.create({
    data: {
      ...said,
      ownerId,
      targetId,
      number,
      decidedAt: new Date(),
      staff: ruling.staff,
      moderatorId: spaceId === undefined ? null : ruling.by,
      inForce: before !== null && (action in STATE_AFTER || outcome.labels.length > 0),
    },
  });
  if (action === 'HOLD') return openCase(tx, found);

  const appealed = found.isOpen ? inForce.find(({ appealRound }) => appealRound === found.round) : undefined;
  const hasEnded = ruling.undoes?.number !== undefined;
  // An appeal against staff waits for staff.
  const isForStaff = spaceId !== undefined && appealed?.moderatorId === null;
  const others = hasEnded || isForStaff ? [] : [STAFF_QUEUE, ...openQueuesOf(found)];
  await closeCase(tx, found, spaceId === undefined ? others : [...others, spaceId]);
  emit(decisionMade, ownerId, {
    target: targetId,
    number,
    action,
    by: ruling.by?.toString(),
    staff: ruling.staff,
    // To tell of a dismissal would be to tell of the report.
    isTold: !isIdle || (appealed && !isForStaff) ? 1 : undefined,
    closedRound: found.isOpen && others.length > 0 ? found.round : undefined,
  });
}
