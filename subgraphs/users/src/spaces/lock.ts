// Each change of a space or of a membership holds the space's lock. Those who only join or leave share it. Whoever holds it
// alone knows that no membership of the space changes meanwhile. Take it before the lock of any account.
import { SPACE_LOCKS, type Statement, type Transaction } from '@fanline/platform';
import type { Space } from '../visibility/spaces.ts';
import { readSpaces } from './space.ts';

// Spaces whose ids hash alike share a lock, which does no harm.
const OF_SPACE = `${SPACE_LOCKS}, hashint8($1)`;

const LOCKS: Record<'alone' | 'shared', Statement<never>> = {
  alone: { name: 'take-space-lock', text: `SELECT pg_advisory_xact_lock(${OF_SPACE})` },
  shared: { name: 'share-space-lock', text: `SELECT pg_advisory_xact_lock_shared(${OF_SPACE})` },
};

// An import may name more spaces than Postgres has advisory locks, so it locks their rows.
const waitForImport: Statement<object> = {
  name: 'lock-space-row',
  text: 'SELECT 1 FROM spaces WHERE id = $1 FOR NO KEY UPDATE',
};

/** Takes the lock, and then reads the space, which may be a deleted one. */
export async function lockSpace(
  tx: Transaction,
  id: bigint,
  how: keyof typeof LOCKS = 'alone',
): Promise<Space | null> {
  await tx.query(LOCKS[how], id);
  if (how === 'alone') await tx.query(waitForImport, id);
  return (await tx.query(readSpaces, [id]))[0] ?? null;
}
