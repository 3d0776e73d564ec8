// Counts an inbox again whenever a row that its last count used has changed, and tells its listeners if theirs may be wrong.
import { listenToReads, type Context, type Mailbox } from '@fanline/platform';
import { endWatchWithMutedWords } from '@fanline/posts';
import { loadAccount, noAccount, watchOwnRows } from '@fanline/users';
import { INBOX_TOPIC, loadInbox, nameOfInbox, type MarkedInbox } from './read-marks.ts';
import { countUnread } from './read.ts';
import { TOP, unreadOf } from './rows.ts';

/**
 * A like can come and go between two counts, and a screen may have counted it. So a notice also follows each move of the read mark
 * and each notification, which the owner could see when it came.
 */
async function readProgress(context: Context, userId: bigint): Promise<string> {
  const inbox = await loadInbox(context, userId);
  const [latest] = await unreadOf(inbox).read(context.platform, TOP, 1);
  return [latest?.number, ...inbox.marks.values()].join();
}

export function listenToCount({ platform }: Context, userId: bigint): Promise<Mailbox<MarkedInbox>> {
  let last: string | undefined;
  async function read(context: Context, listeners: () => { mailbox: Mailbox<MarkedInbox> }[]): Promise<void> {
    watchOwnRows(context, userId);
    context.liveWatch?.add(INBOX_TOPIC, [userId]);
    const [count, progress, account] = await Promise.all([
      countUnread(context, userId),
      readProgress(context, userId),
      loadAccount(context, userId),
      endWatchWithMutedWords(context, userId),
    ]);
    if (account?.deleted) throw noAccount();
    const state = `${count} ${progress}`;
    if (state !== last) for (const { mailbox } of listeners()) mailbox.put({ userId, count });
    last = state;
  }
  return listenToReads(platform, {}, [[nameOfInbox(userId), read]]);
}
