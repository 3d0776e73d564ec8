import type { Statement, SweepStep } from '@fanline/platform';
import { lockCases } from './lock.ts';

const BATCH = 2000;

/** Erases a table's rows about an account and its posts. `rest` is what its key has after `owner_id` and `target_id`. */
export function eraseOwned(table: string, rest: string): SweepStep {
  const key = `target_id, ${rest}`;
  const deleteBatch: Statement<object> = {
    name: `erase-${table}`,
    text: `DELETE FROM ${table} WHERE owner_id = $1
      AND (${key}) IN (SELECT ${key} FROM ${table} WHERE owner_id = $1 ORDER BY ${key} LIMIT ${BATCH}) RETURNING 1`,
  };
  return {
    name: table,
    run: ({ db }, { userId }) =>
      db.transaction(async (tx) => {
        await lockCases(tx, [userId]);
        return (await tx.query(deleteBatch, userId)).length === BATCH ? 'more' : null;
      }),
  };
}
