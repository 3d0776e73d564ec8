// Orders new follows of an account with that account's going private. Followers share the lock and write no row for
// it, so they never wait for one another.
import { PRIVACY_LOCKS, type Call, type Statement, type Transaction } from '@fanline/platform';

// Accounts whose ids hash alike share a lock, which does no harm. Zero stands for all accounts at once.
const OF_ACCOUNT = `${PRIVACY_LOCKS}, hashint8($1) | 1`;
const OF_EVERYONE = `${PRIVACY_LOCKS}, 0`;

const share: Statement<never> = {
  name: 'share-privacy-lock',
  text: `SELECT pg_advisory_xact_lock_shared(${OF_ACCOUNT}), pg_advisory_xact_lock_shared(${OF_EVERYONE})`,
};
const take: Statement<never> = {
  name: 'take-privacy-lock',
  text: `SELECT pg_advisory_xact_lock(${OF_ACCOUNT})`,
};

/** For a conditional write. Until it commits, the account cannot go private. */
export const privacyLock = (userId: bigint): Call => [share, userId];

/** Waits for the follows that have found the account public. Later ones wait for this transaction. */
export const lockPrivacy = (tx: Transaction, userId: bigint): Promise<unknown> => tx.query(take, userId);

/** `lockPrivacy` for every account, as an import needs it. */
export const LOCK_ALL_PRIVACY = `SELECT pg_advisory_xact_lock(${OF_EVERYONE})`;
