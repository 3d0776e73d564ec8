// One lock covers the cases about an account or a space, and about its posts. Reports share it, so they never wait for one
// another, and each comes wholly before a decision or after it. Take it after the lock of the target itself.
import { byOwners, CASE_LOCKS, type Call, type Statement, type Transaction } from '@fanline/platform';

const OF_OWNER = `${CASE_LOCKS}, hashint8($1)`;

const LOCKS: Record<'alone' | 'shared', Statement<object>> = {
  alone: { name: 'take-cases-lock', text: `SELECT pg_advisory_xact_lock(${OF_OWNER})` },
  shared: { name: 'share-cases-lock', text: `SELECT pg_advisory_xact_lock_shared(${OF_OWNER})` },
};

export const readDeleted = byOwners<{ id: bigint }>(
  'read-deleted-accounts',
  'SELECT id FROM users',
  'id',
  'AND deleted',
);

/** False if one of the ids is a deleted account's. Its erasure takes the lock too, and would miss what is written after that. */
export async function lockCases(
  tx: Transaction,
  ownerIds: bigint[],
  how: keyof typeof LOCKS = 'alone',
): Promise<boolean> {
  for (const id of ownerIds.toSorted((a, b) => (a < b ? -1 : 1))) await tx.query(LOCKS[how], id);
  return (await tx.query(readDeleted, ownerIds)).length === 0;
}

/** `lockCases` for a conditional write. */
export const casesLock = (ownerId: bigint): Call => [LOCKS.alone, ownerId];
