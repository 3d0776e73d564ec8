// What a users file does to the accounts that are already there.
import { columnOf, emitSql, type BulkSession } from '@fanline/platform';
import { IMPORTED_COLUMNS, NAME_TYPE } from './bulk-create.ts';
import { accountDeleted, accountOpened } from './events.ts';
import { handleKey } from './handle.ts';
import { addOpeningsSql } from './openings.ts';
import { PROFILE_FIELDS } from './profile.ts';
import { keepRemainsInBulk } from './remains.ts';

const COLUMNS = Object.keys(IMPORTED_COLUMNS);
const CLEARABLE = PROFILE_FIELDS.flatMap(([name, { blank }]) => (blank === null ? columnOf(name) : []));

/** Deletes the keys of the handles that a query gives. */
async function freeHandles(session: BulkSession, select: string): Promise<void> {
  await session.deriveRows<{ handle: string }>('freed', `old_key ${NAME_TYPE}`, select, ({ handle }) => [
    [handleKey(handle)],
  ]);
  await session.run('DELETE FROM user_keys USING freed WHERE key = old_key');
}

/** Under `--sync`, does what `delete.ts` does for each account whose subject the table `given` lacks. */
export async function deleteGoneAccounts(session: BulkSession): Promise<void> {
  const stored = 'SELECT id AS user_id, subject COLLATE "C" FROM users WHERE NOT deleted';
  if ((await session.findGone({ stored, given: 'given', key: 'subject' })) === 0) return;
  // This locks the accounts, so that their handles stay as they are read.
  await session.run('UPDATE users SET version = version + 1 FROM gone WHERE id = user_id AND NOT deleted');
  await session.derive(
    'leaving',
    'SELECT user_id, gone.subject, handle, version FROM gone JOIN users ON id = user_id WHERE NOT deleted',
  );
  const blanks = PROFILE_FIELDS.map(
    ([name, { blank }]) => `${columnOf(name)} = ${blank === '' ? `''` : blank}`,
  );
  await session.run(
    `UPDATE users SET ${blanks.join()}, subject = '', deleted = true FROM leaving WHERE id = user_id`,
  );
  await freeHandles(session, 'SELECT handle FROM leaving');
  await session.run(`DELETE FROM user_keys USING leaving WHERE key = 's:' || subject`);
  await keepRemainsInBulk(session, 'leaving');
  await session.run(emitSql(accountDeleted, 'leaving', { version: 'version', subject: 'subject' }));
}

/** An empty cell leaves its field as it is. Under `--sync` it clears one that may be empty, which privacy may not. */
export async function updateAccounts(session: BulkSession): Promise<number> {
  const wanted = (table: string, column: string): string =>
    session.isSync && CLEARABLE.includes(column) && session.hasColumn(column)
      ? `${table}.${column}`
      : `coalesce(${table}.${column}, users.${column})`;
  const differences = COLUMNS.map(
    (column) => `CASE WHEN ${wanted('staged', column)} IS DISTINCT FROM users.${column} THEN '${column}' END`,
  );
  const findUpdates = (lines: string): Promise<number> =>
    session.derive(
      'updates',
      `SELECT line, user_id, ${COLUMNS.map((column) => `staged.${column}`).join()}, concat_ws(', ', ${differences.join()}) AS fields,
      users.handle AS old_handle, users.display_name AS old_name, handle_key AS new_key,
      users.is_private AND staged.is_private IS FALSE AS opens
    FROM staged JOIN ${lines} USING (line) JOIN users ON users.id = user_id
    WHERE NOT deleted AND num_nonnulls(${differences.join()}) > 0`,
    );
  if ((await findUpdates('owners')) === 0) return 0;
  // The accounts are locked and then read again, since one may be renamed or deleted at this moment.
  await session.run('UPDATE users SET version = version FROM updates WHERE id = user_id');
  await session.derive('locked', 'SELECT line, user_id FROM updates');
  const updated = await findUpdates('locked');
  await session.show('update', 'SELECT user_id, fields FROM updates');
  await session.run(`UPDATE users SET ${COLUMNS.map((column) => `${column} = ${wanted('updates', column)}`).join()},
    ${await addOpeningsSql(session, '(users.is_private AND updates.is_private IS FALSE)::int')}
    FROM updates WHERE users.id = user_id`);
  const renamed = 'updates WHERE handle <> old_handle';
  await freeHandles(session, `SELECT old_handle AS handle FROM ${renamed}`);
  await session.run(`INSERT INTO user_keys (key, user_id) SELECT new_key, user_id FROM ${renamed}`);
  await session.run(`INSERT INTO imported_accounts SELECT user_id, coalesce(handle, old_handle), coalesce(display_name, old_name), false
    FROM ${renamed} OR display_name <> old_name`);
  await session.run(emitSql(accountOpened, 'updates WHERE opens'));
  return updated;
}
