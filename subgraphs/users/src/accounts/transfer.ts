import { columnOf, CREATED_AT_HEADERS, headers, isoTimeSql, ofOwnerSql } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, StageOptions, Transfer } from '@fanline/platform';
import { BACKEND_IF_ASKED, noteLimits, stageBackendColumns } from '../cases/bulk.ts';
import { moderationGate } from '../cases/status.ts';
import { parseUserId } from './account.ts';
import { deleteGoneAccounts, keepHidden, updateAccounts } from './bulk-change.ts';
import { createAccounts, IMPORTED_COLUMNS, NAME_TYPE } from './bulk-create.ts';
import { handleKey, withoutAt } from './handle.ts';
import { checkProfile, PROFILE_FIELDS } from './profile.ts';
import { rejectDeletedAccounts, skipAccountsOfBadRows, withholdUnlisted } from './withheld.ts';

const COLUMNS = Object.keys(IMPORTED_COLUMNS);
const STAGED = {
  subject: NAME_TYPE,
  is_bad: 'boolean',
  id: 'bigint',
  handle_key: NAME_TYPE,
  ...IMPORTED_COLUMNS,
};

/** Also fills the table `owners` with the lines whose subjects have accounts. */
async function rejectClashes(session: BulkSession): Promise<void> {
  const clashWithin = (column: string, what: string): Promise<number> =>
    session.reject(`SELECT line, 'line ' || first || ' has the same ${what}' FROM (
      SELECT line, min(line) OVER (PARTITION BY ${column}) AS first FROM staged WHERE ${column} IS NOT NULL) AS rows WHERE line > first`);
  await clashWithin('subject', 'subject and another profile');
  await clashWithin('handle_key', 'handle');
  await clashWithin('id', 'fanline_id');
  await session.derive('owners', `SELECT line, user_id FROM staged JOIN user_keys ON key = 's:' || subject`);
  await session.reject(`SELECT line, 'this database gives the subject or the fanline_id to another account; restore into an empty one'
    FROM staged LEFT JOIN owners USING (line) LEFT JOIN users ON users.id = staged.id
    WHERE staged.id IS NOT NULL AND users.id IS DISTINCT FROM owners.user_id`);
}

/** A handle is free if the file gives its holder another, so accounts may trade handles. */
async function rejectTakenHandles(session: BulkSession): Promise<number> {
  await session.derive(
    'held',
    'SELECT line, handle, user_id AS holder_id FROM staged JOIN user_keys ON key = handle_key',
  );
  return session.reject(`SELECT line, 'the handle ' || handle || ' is taken' FROM held WHERE NOT EXISTS (
    SELECT FROM owners JOIN staged USING (line) WHERE user_id = holder_id AND handle_key IS NOT NULL)`);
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
    limited: [],
    labels: [],
    server_data: [],
    fanline_id: [],
  },
  required: 1,
  // Gephi's table of nodes starts with Id and Label. In any other table, a label may be a note that is not for others.
  moreHeaders: ([first, second]): Record<string, string[]> =>
    first === 'id' && second === 'label' ? { display_name: ['label'] } : {},
  isPair: false,
  // An app's table may well have a column of this name that was never meant to be public.
  onlyIfAsked: { data: 'everyone could read it', ...BACKEND_IF_ASKED },
  staged: STAGED,
  stageBad(row, isWhole) {
    // No other file can name the owner of a whole row that has no subject.
    if (isWhole && !row?.text('subject')) return undefined;
    const rest = Object.keys(STAGED).slice(2);
    return [row?.name('subject') ?? null, true, ...rest.map(() => null)];
  },
  stage: (row, options) => [
    row.name('subject'),
    false,
    row.id(parseUserId),
    ...profileCells(row, options),
    row.pastTime('created_at'),
    row.boolean('suspended'),
    row.boolean('limited'),
    ...stageBackendColumns(row),
  ],
  async load(session) {
    if (await session.count(`staged WHERE limited OR labels <> '{}' OR server_data IS NOT NULL`))
      await moderationGate(session);
    const repeats = await session.run(`DELETE FROM staged WHERE NOT is_bad AND line IN (SELECT line FROM (
      SELECT line, min(line) OVER (PARTITION BY subject, is_bad, id, ${COLUMNS.join()}) AS first FROM staged) AS rows WHERE line > first)`);
    await session.derive('given', 'SELECT line, subject, is_bad, is_private, suspended, limited FROM staged');
    await session.run('DELETE FROM staged WHERE is_bad');
    await rejectClashes(session);
    await rejectDeletedAccounts(session);
    // After those checks, since a bad row holds back every deletion, and before the next, since it frees handles.
    await deleteGoneAccounts(session);
    if (session.isSync) await withholdUnlisted(session);
    await rejectTakenHandles(session);
    // An account whose row is skipped keeps its handle, which another row may have counted on.
    do await skipAccountsOfBadRows(session);
    while ((await rejectTakenHandles(session)) > 0);
    await session.show(
      'add',
      'SELECT subject FROM staged LEFT JOIN owners USING (line) WHERE user_id IS NULL',
    );
    await session.mapIds('user', `SELECT subject, NULL, 'u' || user_id FROM staged JOIN owners USING (line)`);
    const existing = await session.count('staged JOIN owners USING (line)');
    const left = session.isSync ? {} : await keepHidden(session);
    const { updated = 0, ...shown } = await updateAccounts(session);
    const created = await createAccounts(
      session,
      'SELECT staged.* FROM staged LEFT JOIN owners USING (line) WHERE user_id IS NULL',
    );
    // A suspended account's own row has no limit, so the limits are noted from the file.
    await noteLimits(
      session,
      `SELECT user_id, 'u' || user_id FROM (SELECT 's:' || subject AS key FROM staged WHERE limited) AS named JOIN user_keys USING (key)`,
    );
    return { imported: created, updated, ...shown, ...left, 'repeats skipped': repeats + existing - updated };
  },
  exportSql: (
    ownerId,
  ) => `SELECT subject, 'u' || id AS fanline_id, ${PROFILE_FIELDS.map(([name, { type }]) => `${columnOf(name)}::${type}`).join()},
    ${isoTimeSql('created_at')} AS created_at, suspended, limited, labels, server_data::json
    FROM users WHERE NOT deleted ${ofOwnerSql('id', ownerId)} ORDER BY id`,
};
