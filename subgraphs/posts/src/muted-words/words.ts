import { badInput, checkText, checkTime, Refusal, textFault } from '@fanline/platform';
import type { Context, Prisma } from '@fanline/platform';
import { nameOfOwnRows, requireWriter } from '@fanline/users';
import { asOwner, defineErasure } from '../posts/erase.ts';
import { loadMutedWords } from './rule.ts';
import { toKey } from './spelling.ts';

export const MOST_WORDS = 100;
const LONGEST_TEXT = 100;

export interface MutedWord {
  text: string;
  until: Date | null;
}

export function checkWord(given: string): { text: string; key: string } {
  const text = checkText('text', given.trim(), LONGEST_TEXT);
  const key = toKey(text);
  if (key === '') throw badInput('text', 'must have a visible character');
  // Some letters grow under NFKC, one of them to 18, and an index holds no long keys.
  if (textFault(key, 3 * LONGEST_TEXT))
    throw badInput('text', 'is too long once its ligatures are spelt out');
  return { text, key };
}

const notEnded = (): Prisma.MutedWordWhereInput => ({ OR: [{ until: null }, { until: { gt: new Date() } }] });

export const listWords = ({ platform }: Context, userId: bigint): Promise<MutedWord[]> =>
  platform.db.prisma.mutedWord.findMany({
    where: { userId, ...notEnded() },
    orderBy: [{ createdAt: 'desc' }, { key: 'asc' }],
    select: { text: true, until: true },
  });

/** For a live read: its watch ends with the first of the account's muted words. */
export async function endWatchWithMutedWords(context: Context, userId: bigint): Promise<void> {
  if (await loadMutedWords(context, userId))
    for (const { until } of await listWords(context, userId)) context.liveWatch?.endBy(until);
}

/** A time that has passed is accepted, so that a late repeat succeeds; the mute is then over. */
export async function muteWord(
  context: Context,
  args: { text: string; until?: unknown },
): Promise<MutedWord[]> {
  const { id: userId } = await requireWriter(context);
  const { text, key } = checkWord(args.text);
  const until = args.until == null ? null : checkTime('until', args.until);
  await asOwner(context, async (tx) => {
    const { mutedWord } = tx.prisma;
    tx.changes(nameOfOwnRows(userId));
    await mutedWord.deleteMany({ where: { userId, until: { lte: new Date() } } });
    const create = { userId, key, text, until, createdAt: new Date() };
    await mutedWord.upsert({ where: { userId_key: { userId, key } }, create, update: { until } });
    if ((await mutedWord.count({ where: { userId, ...notEnded() } })) > MOST_WORDS)
      throw new Refusal('LIMIT_EXCEEDED', `An account may mute at most ${MOST_WORDS} words`);
  });
  return listWords(context, userId);
}

export async function unmuteWord(context: Context, text: string): Promise<MutedWord[]> {
  const { id: userId } = await requireWriter(context);
  const { key } = checkWord(text);
  // Without the lock, `renewKeys` could write the word back.
  await asOwner(context, (tx) => {
    tx.changes(nameOfOwnRows(userId));
    return tx.prisma.mutedWord.deleteMany({ where: { userId, key } });
  });
  return listWords(context, userId);
}

export const eraseWords = defineErasure('muted-words', async ({ prisma }, userId) => {
  await prisma.mutedWord.deleteMany({ where: { userId } });
});
