// What a users file does to the accounts that are already there.
import { columnOf, emitSql, type BulkSession, type Tally } from '@fanline/platform';
import { noteStatuses, wantedLabelsSql } from '../cases/bulk.ts';
import { REQUESTED } from '../visibility/states.ts';
import { IMPORTED_COLUMNS, NAME_TYPE } from './bulk-create.ts';
import { accountDeleted, accountOpened, privacyChanged } from './events.ts';
import { handleKey } from './handle.ts';
import { openingGate } from './openings.ts';
import { PROFILE_FIELDS } from './profile.ts';
import { keepRemainsInBulk } from './remains.ts';

const COLUMNS = Object.keys(IMPORTED_COLUMNS);
const CLEARABLE = [
  'server_data',
  ...PROFILE_FIELDS.flatMap(([name, { blank }]) => (blank === null ? columnOf(name) : [])),
];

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
    `UPDATE users SET ${blanks.join()}, labels = '{}', server_data = NULL, subject = '', deleted = true FROM leaving WHERE id = user_id`,
  );
  await freeHandles(session, 'SELECT handle FROM leaving');
  await session.run(`DELETE FROM user_keys USING leaving WHERE key = 's:' || subject`);
  await keepRemainsInBulk(session, 'leaving');
  await session.run(emitSql(accountDeleted, 'leaving', { version: 'version', subject: 'subject' }));
}

/**
 * Without `--sync`, a file may be older than the stored rows, so it opens no account and lifts no suspension or limit. This
 * empties the cells that would, and counts the accounts that they leave hidden.
 */
export async function keepHidden(session: BulkSession): Promise<Tally> {
  const keep = async (column: string): Promise<number> => {
    const left = await session.count(`staged JOIN owners USING (line) JOIN users ON users.id = user_id
      WHERE users.${column} AND NOT staged.${column} AND NOT deleted`);
    await session.run(
      `UPDATE staged SET ${column} = NULL FROM owners WHERE owners.line = staged.line AND NOT ${column}`,
    );
    return left;
  };
  const left = {
    'left private': await keep('is_private'),
    'left suspended': await keep('suspended'),
    'left limited': await keep('limited'),
  };
  if (Object.values(left).some(Boolean))
    session.note(
      'the file may be old, so it makes no account public and lifts no suspension or limit; --sync does, and also deletes the accounts that its file lacks',
    );
  return left;
}

/** Names and counts what the table `updates` is about to show to more people. */
async function reportShown(session: BulkSession): Promise<Tally> {
  const opened = await session.derive(
    'opening',
    'SELECT id, times_opened FROM users JOIN updates ON id = user_id WHERE opens',
  );
  if (opened > 0) await openingGate(session);
  const accepted = await session.derive(
    'accepted',
    `SELECT user_id, other_id FROM relationships JOIN opening ON id = other_id
    WHERE ${opened > 0} AND state = ${REQUESTED} AND asked_at_opening >= times_opened`,
  );
  await session.show('make public', 'SELECT id FROM opening');
  await session.show('accept the request', 'SELECT * FROM accepted');
  await session.show('lift the suspension of', 'SELECT user_id FROM updates WHERE lifts');
  const lifted = await session.count('updates WHERE lifts');
  const freed = 'updates WHERE was_limited AND NOT limited AND NOT suspended';
  await session.show('lift the limit of', `SELECT user_id FROM ${freed}`);
  return {
    'made public': opened,
    'requests accepted': accepted,
    'suspensions lifted': lifted,
    'limits lifted': await session.count(freed),
  };
}

/** A limit waits under a suspension as a decision. */
const HAS_LIMIT = `EXISTS (SELECT FROM decisions WHERE owner_id = users.id AND target_id = 'u' || users.id AND in_force AND action = 'LIMIT')`;

/** An empty cell leaves its field as it is. Under `--sync` it clears one that may be empty, which privacy may not. */
function wantedSql(session: BulkSession, column: string): string {
  const [given, stored] = [`staged.${column}`, `users.${column}`];
  if (column === 'labels') return wantedLabelsSql(session, given, stored);
  if (column === 'limited')
    return `(NOT ${wantedSql(session, 'suspended')} AND coalesce(${given}, ${stored} OR (users.suspended AND ${HAS_LIMIT})))`;
  return session.isSync && CLEARABLE.includes(column) && session.hasColumn(column)
    ? given
    : `coalesce(${given}, ${stored})`;
}

const stateSql = (suspended: string, limited: string): string =>
  `CASE WHEN ${suspended} THEN 'SUSPENDED' WHEN ${limited} THEN 'LIMITED' ELSE 'CLEAR' END`;

export async function updateAccounts(session: BulkSession): Promise<Tally> {
  const differences = COLUMNS.map(
    (column) =>
      `CASE WHEN ${wantedSql(session, column)} IS DISTINCT FROM users.${column} THEN '${column}' END`,
  );
  const findUpdates = (lines: string): Promise<number> =>
    session.derive(
      'updates',
      `SELECT line, user_id, ${COLUMNS.map((column) => `${wantedSql(session, column)} AS ${column}`).join()}, concat_ws(', ', ${differences.join()}) AS fields,
      users.handle AS old_handle, users.display_name AS old_name, handle_key AS new_key,
      users.is_private AND staged.is_private IS FALSE AS opens, users.suspended AND staged.suspended IS FALSE AS lifts,
      users.suspended AS was_suspended, users.limited AS was_limited, staged.limited AS says_limited
    FROM staged JOIN ${lines} USING (line) JOIN users ON users.id = user_id
    WHERE NOT deleted AND num_nonnulls(${differences.join()}) > 0`,
    );
  if ((await findUpdates('owners')) === 0) return {};
  // The accounts are locked and then read again, since one may be renamed or deleted at this moment.
  await session.run('UPDATE users SET version = version FROM updates WHERE id = user_id');
  await session.derive('locked', 'SELECT line, user_id FROM updates');
  const updated = await findUpdates('locked');
  await session.show('update', 'SELECT user_id, fields FROM updates');
  const shown = await reportShown(session);
  await session.run(`UPDATE users SET ${COLUMNS.map((column) => `${column} = updates.${column}`).join()},
    times_opened = times_opened + opens::int
    FROM updates WHERE users.id = user_id`);
  const renamed = 'updates WHERE handle <> old_handle';
  await freeHandles(session, `SELECT old_handle AS handle FROM ${renamed}`);
  await session.run(`INSERT INTO user_keys (key, user_id) SELECT new_key, user_id FROM ${renamed}`);
  await session.run(`INSERT INTO imported_accounts SELECT user_id, handle, display_name, false
    FROM ${renamed} OR display_name <> old_name`);
  await session.run(emitSql(accountOpened, 'updates WHERE opens'));
  await session.run(emitSql(privacyChanged, `updates WHERE fields ~ 'is_private|limited'`));
  await noteStatuses(
    session,
    `SELECT user_id, 'u' || user_id, ${stateSql('was_suspended', 'was_limited')}, ${stateSql('suspended', 'limited')},
    says_limited, fields ~ 'labels' FROM updates`,
  );
  return { updated, ...shown };
}
