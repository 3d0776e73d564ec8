// Keeps the key of each muted word equal to `toKey` of its text, which a release may change.
import { defineSweep, isPending } from '@fanline/platform';
import type { Audit, EventKind, Platform } from '@fanline/platform';
import { everyAccount } from '@fanline/users';
import { lockAccount } from '../posts/count.ts';
import { toKey } from './spelling.ts';

/** `migrate --finish` emits this for the words of an earlier release. It belongs to no account, and so has the id 0. */
export const mutedWordsInstalled: EventKind = { name: 'muted-words.installed', lane: 'sweep' };

const isStale = ({ key, text }: { key: string; text: string }): boolean => key !== toKey(text);

async function accountsWithStaleKeys({ db }: Platform, userIds: bigint[]): Promise<bigint[]> {
  const words = await db.prisma.mutedWord.findMany({
    where: { userId: { in: userIds } },
    select: { userId: true, key: true, text: true },
  });
  return [...new Set(words.filter(isStale).map(({ userId }) => userId))];
}

const renewKeys = ({ db }: Platform, userId: bigint): Promise<void> =>
  db.transaction(async (tx) => {
    const { mutedWord } = tx.prisma;
    await lockAccount(tx, userId);
    const words = await mutedWord.findMany({
      where: { userId },
      orderBy: { until: { sort: 'desc', nulls: 'first' } },
    });
    await mutedWord.deleteMany({ where: { userId } });
    // Of two words that now have one key, the first is kept, which is the one that is muted for longer.
    const data = words.map((word) => ({ ...word, key: toKey(word.text) })).filter(({ key }) => key !== '');
    await mutedWord.createMany({ data, skipDuplicates: true });
  });

export const renewAllKeys = defineSweep('renew-muted-keys', mutedWordsInstalled, [
  everyAccount(async (platform, userIds) => {
    for (const userId of await accountsWithStaleKeys(platform, userIds)) await renewKeys(platform, userId);
  }),
]);

export const auditKeys: Audit = async (platform, userIds, repair) => {
  if (await isPending(platform.db, [mutedWordsInstalled], 0n, {})) return [];
  const stale = await accountsWithStaleKeys(platform, userIds);
  if (repair) for (const userId of stale) await renewKeys(platform, userId);
  return stale.map((userId) => ({ kind: 'muted-words', userId, detail: 'a word has a stale key' }));
};
