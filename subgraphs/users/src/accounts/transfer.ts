import { columnOf, CREATED_AT_HEADERS, emitSql, headers, isoTimeSql, ofOwnerSql } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, StageOptions, Transfer } from '@fanline/platform';
import { parseUserId } from './account.ts';
import { createAccounts, IMPORTED_COLUMNS, NAME_TYPE } from './bulk-create.ts';
import { accountOpened } from './events.ts';
import { handleKey, withoutAt } from './handle.ts';
import { addOpeningsSql } from './openings.ts';
import { checkProfile, PROFILE_FIELDS } from './profile.ts';
import { rejectDeletedAccounts, skipAccountsOfBadRows } from './withheld.ts';

const COLUMNS = Object.keys(IMPORTED_COLUMNS);
const STAGED = {
  subject: NAME_TYPE,
  is_bad: 'boolean',
  id: 'bigint',
  handle_key: NAME_TYPE,
  ...IMPORTED_COLUMNS,
};

async function rejectClashes(session: BulkSession): Promise<void> {
  const clashWithin = (column: string, what: string): Promise<void> =>
    session.reject(`SELECT line, 'line ' || first || ' has the same ${what}' FROM (
      SELECT line, min(line) OVER (PARTITION BY ${column}) AS first FROM staged WHERE ${column} IS NOT NULL) AS rows WHERE line > first`);
  await clashWithin('subject', 'subject and another profile');
  await clashWithin('handle_key', 'handle');
  await clashWithin('id', 'fanline_id');
  await session.derive('owners', `SELECT line, user_id FROM staged JOIN user_keys ON key = 's:' || subject`);
  await session.reject(`SELECT line, 'the handle ' || handle || ' is taken'
    FROM staged JOIN user_keys holder ON key = handle_key LEFT JOIN owners USING (line)
    WHERE holder.user_id IS DISTINCT FROM owners.user_id`);
  await session.reject(`SELECT line, 'this database gives the subject or the fanline_id to another account; restore into an empty one'
    FROM staged LEFT JOIN owners USING (line) LEFT JOIN users ON users.id = staged.id
    WHERE staged.id IS NOT NULL AND users.id IS DISTINCT FROM owners.user_id`);
}

/** An empty cell leaves the field as it is. */
async function updateAccounts(session: BulkSession): Promise<number> {
  const given = COLUMNS.map((column) => `coalesce(staged.${column}, users.${column})`);
  const updated = await session.derive(
    'updates',
    `SELECT users.id, ${COLUMNS.map((column) => `staged.${column}`).join()},
      users.handle AS old_handle, users.display_name AS old_name, handle_key AS new_key,
      users.is_private AND staged.is_private IS FALSE AS opens
    FROM staged JOIN owners USING (line) JOIN users ON users.id = owners.user_id
    WHERE (${given.join()}) IS DISTINCT FROM (${COLUMNS.map((column) => `users.${column}`).join()})`,
  );
  await session.run(`UPDATE users SET ${COLUMNS.map((column) => `${column} = coalesce(updates.${column}, users.${column})`).join()},
    ${await addOpeningsSql(session, '(users.is_private AND updates.is_private IS FALSE)::int')}
    FROM updates WHERE users.id = updates.id AND NOT users.deleted`);
  await session.deriveRows<{ id: bigint; old_handle: string; new_key: string }>(
    'renames',
    `id bigint, old_key ${NAME_TYPE}, new_key ${NAME_TYPE}`,
    'SELECT id, old_handle, new_key FROM updates WHERE handle <> old_handle',
    ({ id, old_handle, new_key }) => [[id, handleKey(old_handle), new_key]],
  );
  await session.run('DELETE FROM user_keys USING renames WHERE key = old_key');
  await session.run('INSERT INTO user_keys (key, user_id) SELECT new_key, id FROM renames');
  await session.run(`INSERT INTO imported_accounts SELECT id, coalesce(handle, old_handle), coalesce(display_name, old_name), false
    FROM updates WHERE handle <> old_handle OR display_name <> old_name`);
  await session.run(emitSql(accountOpened, 'updates WHERE opens'));
  return updated;
}

/** The handle's key, and then the fields of the profile. */
function profileCells(row: ImportRow, { config, isExport }: StageOptions): StagedValue[] {
  const cells = PROFILE_FIELDS.map(([name, { type }]) => {
    const cell = row[type](columnOf(name)) ?? undefined;
    return [name, name === 'handle' && typeof cell === 'string' ? withoutAt(cell) : cell] as const;
  });
  const profile = checkProfile(Object.fromEntries(cells), { HANDLES: config.HANDLES, isExport });
  return [
    profile.handle ? handleKey(profile.handle) : null,
    ...PROFILE_FIELDS.map(([name]) => profile[name] ?? null),
  ];
}

export const usersTransfer: Transfer = {
  name: 'users',
  columns: {
    subject: headers('sub id userid user'),
    ...Object.fromEntries(
      PROFILE_FIELDS.map(([name, field]) => [columnOf(name), field.headers ? headers(field.headers) : []]),
    ),
    created_at: CREATED_AT_HEADERS,
    suspended: [],
    fanline_id: [],
  },
  required: 1,
  isPair: false,
  // An app's table may well have a column of this name that was never meant to be public.
  onlyIfAsked: { data: 'everyone could read it' },
  staged: STAGED,
  stageBad: (subject) => [
    subject,
    true,
    ...Object.keys(STAGED)
      .slice(2)
      .map(() => null),
  ],
  stage: (row, options) => [
    row.name('subject'),
    false,
    row.id(parseUserId),
    ...profileCells(row, options),
    row.pastTime('created_at'),
    row.boolean('suspended'),
  ],
  async load(session) {
    const repeats = await session.run(`DELETE FROM staged WHERE NOT is_bad AND line IN (SELECT line FROM (
      SELECT line, min(line) OVER (PARTITION BY subject, is_bad, id, ${COLUMNS.join()}) AS first FROM staged) AS rows WHERE line > first)`);
    await session.derive('given', 'SELECT line, subject, is_bad, is_private, suspended FROM staged');
    await session.run('DELETE FROM staged WHERE is_bad');
    await rejectClashes(session);
    await rejectDeletedAccounts(session);
    await skipAccountsOfBadRows(session);
    const existing = await session.count('staged JOIN owners USING (line)');
    const updated = await updateAccounts(session);
    const created = await createAccounts(
      session,
      'SELECT staged.* FROM staged LEFT JOIN owners USING (line) WHERE user_id IS NULL',
    );
    return { imported: created, updated, 'repeats skipped': repeats + existing - updated };
  },
  exportSql: (
    ownerId,
  ) => `SELECT subject, 'u' || id AS fanline_id, ${PROFILE_FIELDS.map(([name, { type }]) => `${columnOf(name)}::${type}`).join()},
    ${isoTimeSql('created_at')} AS created_at, suspended FROM users WHERE NOT deleted ${ofOwnerSql('id', ownerId)} ORDER BY id`,
};
