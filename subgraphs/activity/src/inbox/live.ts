// Counts an inbox again whenever a row that its last count used has changed, and tells its listeners if the count differs.
import { listenToReads, type Context, type Mailbox } from '@fanline/platform';
import { endWatchWithMutedWords } from '@fanline/posts';
import { loadAccount, noAccount, watchOwnRows } from '@fanline/users';
import { INBOX_TOPIC, nameOfInbox, type MarkedInbox } from './read-marks.ts';
import { countUnread } from './read.ts';

export function listenToCount({ platform }: Context, userId: bigint): Promise<Mailbox<MarkedInbox>> {
  let last: number | undefined;
  async function read(context: Context, listeners: () => { mailbox: Mailbox<MarkedInbox> }[]): Promise<void> {
    watchOwnRows(context, userId);
    context.liveWatch?.add(INBOX_TOPIC, [userId]);
    const [count, account] = await Promise.all([
      countUnread(context, userId),
      loadAccount(context, userId),
      endWatchWithMutedWords(context, userId),
    ]);
    if (account?.deleted) throw noAccount();
    if (count !== last) for (const { mailbox } of listeners()) mailbox.put({ userId, count });
    last = count;
  }
  return listenToReads(platform, {}, [[nameOfInbox(userId), read]]);
}
