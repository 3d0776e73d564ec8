// How subscriptions learn that an account's own rows have changed. No process keeps those rows, but writes name them in the journal.
import { filterMap, listenToJournal, orMissedNotices } from '@fanline/platform';
import type { Context, RowName } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { requireAccount } from '../accounts/caller.ts';
import { findAccount } from '../accounts/find.ts';

/** Stands for all the own rows that rules read: relationships, memberships, muted words and the inbox's settings. */
export const nameOfOwnRows = (userId: bigint | string): RowName => `own ${userId}`;

/** For a live read. Call it before the rows are read. */
export const watchOwnRows = ({ liveWatch }: Context, userId: bigint): void => liveWatch?.add('own', [userId]);

/** Naming this sends `relationshipChanged` to the first account. So name it only for a change that its `Relationship` shows. */
export const nameOfRelationship = (userId: bigint | string, otherId: bigint | string): RowName =>
  `relationship ${userId}:${otherId}`;

export async function listenToRelationships(
  subscription: Context,
  userId: bigint,
): Promise<AsyncIterableIterator<Account>> {
  const { platform } = subscription;
  return filterMap(await listenToJournal(platform, `relationship ${userId}`), async (otherId) => {
    const context = { ...subscription, loaded: new Map() };
    await requireAccount(context).catch(orMissedNotices);
    return findAccount(context, BigInt(otherId)).catch(orMissedNotices);
  });
}
