// Counts an inbox again whenever a row that its last count used has changed, and tells the listener if the count differs.
import { keepReading, Mailbox, requireJournal, type Context } from '@fanline/platform';
import { endWatchWithMutedWords } from '@fanline/posts';
import { loadAccount, noAccount, watchOwnRows } from '@fanline/users';
import { INBOX_TOPIC, type MarkedInbox } from './read-marks.ts';
import { countUnread } from './read.ts';

export async function listenToCount({ platform }: Context, userId: bigint): Promise<Mailbox<MarkedInbox>> {
  await requireJournal(platform);
  const mailbox = new Mailbox<MarkedInbox>(() => counting.stop());
  let last: number | undefined;
  async function read(context: Context): Promise<void> {
    watchOwnRows(context, userId);
    context.liveWatch?.add(INBOX_TOPIC, [userId]);
    const [count, account] = await Promise.all([
      countUnread(context, userId),
      loadAccount(context, userId),
      endWatchWithMutedWords(context, userId),
    ]);
    if (account?.deleted) throw noAccount();
    if (last !== undefined && count !== last) mailbox.put({ userId, count });
    last = count;
  }
  const counting = keepReading(platform, { owner: userId, read, fail: (error) => mailbox.close(error) });
  try {
    await counting.ready;
  } catch (error) {
    mailbox.close();
    throw error;
  }
  return mailbox;
}
