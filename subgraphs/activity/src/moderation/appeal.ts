import {
  badInput,
  checkText,
  isBlank,
  Refusal,
  write,
  type Context,
  type DecisionRow,
} from '@fanline/platform';
import {
  decisionBehind,
  lockCases,
  moderationGate,
  openCase,
  readCase,
  readStanding,
  recordState,
  requireAccount,
  STAFF_QUEUE,
} from '@fanline/users';
import type { Status, Target, Writing } from '@fanline/users';
import { appealMade } from './events.ts';
import { MOST_TEXT } from './report.ts';
import { findTarget, lockTarget, noSuchTarget, requireTarget } from './targets.ts';

/**
 * What an appeal would be against: the decision that `moderation` shows, or else the latest other that has had none. It is the
 * state itself if that has no decision. A held post is in the queue already, unless staff have closed its case and left it held.
 */
export function appealable(
  status: Status,
  standing: DecisionRow[],
  isOpen: boolean,
): DecisionRow | 'state' | undefined {
  if (status.state === 'HELD' && isOpen) return undefined;
  const behind = decisionBehind(status, standing);
  if (!behind) return status.state === 'CLEAR' ? undefined : 'state';
  return [...standing.filter(({ action }) => action !== 'HOLD'), behind].findLast(
    ({ appealRound }) => appealRound === null,
  );
}

async function store(writing: Writing, target: Target, userId: bigint, text: string): Promise<void> {
  const [{ tx, emit }, { ownerId, targetId, status }] = [writing, target];
  if (!(await lockCases(tx, [ownerId, userId]))) throw noSuchTarget();
  const [found, standing] = [await readCase(tx, target), await readStanding(tx, target)];
  const against = status && appealable(status, standing, found.isOpen);
  const where = { ownerId, targetId, appeal: text, appealRound: against ? found.round : undefined };
  if ((await tx.prisma.decision.count({ where })) > 0) return;
  if (!against)
    throw new Refusal(
      'FORBIDDEN',
      standing.some(({ appealRound }) => appealRound)
        ? 'This decision has been appealed already'
        : 'There is no decision to appeal',
    );
  const { number, moderatorId } = against === 'state' ? await recordState(tx, target, status) : against;
  await tx.prisma.decision.update({
    where: { ownerId_targetId_number: { ownerId, targetId, number } },
    data: { appeal: text, appealRound: found.round, appellantId: userId === ownerId ? null : userId },
  });
  const spaceIds = found.queues.map(({ spaceId }) => spaceId).filter((id) => id !== STAFF_QUEUE);
  await openCase(tx, found, moderatorId === null ? [] : spaceIds);
  emit(appealMade, userId, { target: targetId, number });
}

export async function appeal(context: Context, args: { targetId: string; text: string }): Promise<void> {
  const { id } = await requireAccount(context);
  if (isBlank(checkText('text', args.text, MOST_TEXT))) throw badInput('text', 'must not be blank');
  await moderationGate(context.platform);
  const key = requireTarget(args.targetId);
  const found = await findTarget(context, key);
  if (!found?.shown) throw noSuchTarget();
  if (!found.isOwn) throw new Refusal('FORBIDDEN', 'Only the one concerned may appeal');
  await write(context.platform, async (tx, emit) => {
    const target = await lockTarget({ tx, emit }, key);
    if (!target) throw noSuchTarget();
    await store({ tx, emit }, target, id, args.text);
  });
}
