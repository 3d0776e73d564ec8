import { columnOf, CREATED_AT_HEADERS, emitSql, headers, isoTimeSql } from '@fanline/platform';
import type { BulkSession, ImportRow, Transfer } from '@fanline/platform';
import { parseUserId } from './account.ts';
import { createAccounts, IMPORTED_COLUMNS, NAME_TYPE } from './bulk-create.ts';
import { accountOpened } from './events.ts';
import { checkProfile, PROFILE_FIELDS, withoutAt } from './profile.ts';

const COLUMNS = Object.keys(IMPORTED_COLUMNS);
const HANDLE_KEY = `'h:' || lower(staged.handle COLLATE "C")`;

async function rejectClashes(session: BulkSession): Promise<void> {
  const clashWithin = (column: string, what: string): Promise<void> =>
    session.reject(`SELECT line, 'line ' || first || ' has the same ${what}' FROM (
      SELECT line, min(line) OVER (PARTITION BY ${column}) AS first FROM staged WHERE ${column} IS NOT NULL) AS rows WHERE line > first`);
  await clashWithin('subject', 'subject and another profile');
  await clashWithin(HANDLE_KEY, 'handle');
  await clashWithin('id', 'fanline_id');
  await session.derive('owners', `SELECT line, user_id FROM staged JOIN user_keys ON key = 's:' || subject`);
  await session.reject(`SELECT line, 'the handle ' || handle || ' is taken'
    FROM staged JOIN user_keys holder ON key = ${HANDLE_KEY} LEFT JOIN owners USING (line)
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
      'h:' || lower(users.handle COLLATE "C") AS old_key, ${HANDLE_KEY} AS new_key,
      users.is_private AND staged.is_private IS FALSE AS opens
    FROM staged JOIN owners USING (line) JOIN users ON users.id = owners.user_id
    WHERE (${given.join()}) IS DISTINCT FROM (${COLUMNS.map((column) => `users.${column}`).join()})`,
  );
  await session.run(`UPDATE users SET ${COLUMNS.map((column) => `${column} = coalesce(updates.${column}, users.${column})`).join()},
    openings = openings + (users.is_private AND updates.is_private IS FALSE)::int
    FROM updates WHERE users.id = updates.id AND NOT users.deleted`);
  await session.run('DELETE FROM user_keys USING updates WHERE key = old_key AND new_key <> old_key');
  await session.run(
    'INSERT INTO user_keys (key, user_id) SELECT new_key, id FROM updates WHERE new_key <> old_key',
  );
  await session.run(emitSql(accountOpened, 'updates WHERE opens'));
  return updated;
}

function profileCells(row: ImportRow): (string | boolean | null)[] {
  const cells = PROFILE_FIELDS.map(([name]) => {
    const column = columnOf(name);
    if (IMPORTED_COLUMNS[column] === 'boolean') return [name, row.boolean(column) ?? undefined] as const;
    const text = row.text(column);
    return [name, text && name === 'handle' ? withoutAt(text) : text] as const;
  });
  checkProfile(Object.fromEntries(cells));
  return cells.map(([, value]) => value ?? null);
}

export const usersTransfer: Transfer = {
  name: 'users',
  columns: {
    subject: headers('sub id userid user'),
    ...Object.fromEntries(PROFILE_FIELDS.map(([name, field]) => [columnOf(name), headers(field.headers)])),
    created_at: CREATED_AT_HEADERS,
    suspended: [],
    fanline_id: [],
  },
  required: 1,
  isPair: false,
  staged: { subject: NAME_TYPE, id: 'bigint', ...IMPORTED_COLUMNS },
  stage: (row) => [
    row.name('subject'),
    row.id(parseUserId),
    ...profileCells(row),
    row.pastTime('created_at'),
    row.boolean('suspended'),
  ],
  async load(session) {
    const repeats = await session.run(`DELETE FROM staged WHERE line IN (SELECT line FROM (
      SELECT line, min(line) OVER (PARTITION BY subject, id, ${COLUMNS.join()}) AS first FROM staged) AS rows WHERE line > first)`);
    await rejectClashes(session);
    const existing = await session.count('staged JOIN owners USING (line)');
    const updated = await updateAccounts(session);
    const created = await createAccounts(
      session,
      'SELECT staged.* FROM staged LEFT JOIN owners USING (line) WHERE user_id IS NULL',
    );
    return { imported: created, updated, 'repeats skipped': repeats + existing - updated };
  },
  exportSql: `SELECT subject, 'u' || id AS fanline_id, ${PROFILE_FIELDS.map(([name]) => columnOf(name)).join()},
    ${isoTimeSql('created_at')} AS created_at, suspended FROM users WHERE NOT deleted ORDER BY id`,
};
