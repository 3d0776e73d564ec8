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

/** `behind` is from `decisionBehind`. A held post is in the queue already, unless staff have closed its case and left it held. */
export const canAppeal = (status: Status, behind: DecisionRow | undefined, isOpen: boolean): boolean =>
  (behind ? behind.appealRound === null : status.state !== 'CLEAR') && !(status.state === 'HELD' && isOpen);

async function store(writing: Writing, target: Target, userId: bigint, text: string): Promise<void> {
  const [{ tx, emit }, { ownerId, targetId, status }] = [writing, target];
  if (!(await lockCases(tx, [ownerId, userId]))) throw noSuchTarget();
  const [found, standing] = [await readCase(tx, target), await readStanding(tx, target)];
  const behind = status ? decisionBehind(status, standing) : undefined;
  if (!status || !canAppeal(status, behind, found.isOpen)) {
    if ((await tx.prisma.decision.count({ where: { ownerId, targetId, appeal: text } })) > 0) return;
    throw new Refusal(
      'FORBIDDEN',
      behind?.appealRound ? 'This decision has been appealed already' : 'There is no decision to appeal',
    );
  }
  const { number, moderatorId } = behind ?? (await recordState(tx, target, status));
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
