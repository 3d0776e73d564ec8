// An account's openings count how often it has gone from private to public.
import { defineCount, defineGate, defineLoader, type Statement, type Transaction } from '@fanline/platform';

const read: Statement<{ id: bigint; count: number }> = {
  name: 'read-openings',
  text: 'SELECT id, times_opened AS count FROM users WHERE id = ANY($1::bigint[])',
};

export const loadOpenings = defineCount(
  defineLoader<bigint, { id: bigint; count: number }>({
    fetch: (db, ids) => db.query(read, ids),
    keyOf: (row) => row.id,
  }),
);

/** The previous release would show everyone the replies that were written to the account's followers. */
export const openingGate = defineGate('Making an account public');

/** The caller has locked the account. */
export async function addOpening(tx: Transaction, id: bigint): Promise<void> {
  await openingGate(tx);
  await tx.query({ text: 'UPDATE users SET times_opened = times_opened + 1 WHERE id = $1' }, id);
}
