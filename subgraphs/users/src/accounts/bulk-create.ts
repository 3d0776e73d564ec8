import { columnOf, type BulkSession } from '@fanline/platform';
import { BACKEND_COLUMNS } from '../cases/bulk.ts';
import { PROFILE_FIELDS } from './profile.ts';
import { rejectWithheldNames } from './withheld.ts';

export const NAME_TYPE = 'text COLLATE "C"';
export const TIME_TYPE = 'timestamptz(3)';

/** The columns of `users` that a file may set, with their SQL types. */
export const IMPORTED_COLUMNS: Record<string, string> = {
  ...Object.fromEntries(
    PROFILE_FIELDS.map(([name, { type }]) => [columnOf(name), type === 'boolean' ? 'boolean' : 'text']),
  ),
  created_at: TIME_TYPE,
  suspended: 'boolean',
  limited: 'boolean',
  ...BACKEND_COLUMNS,
};

/** The table of the accounts that an import creates or renames, for later features. A new one has its subject. It lasts for all of the import's files. */
export const CREATE_IMPORTED_ACCOUNTS =
  'CREATE TEMPORARY TABLE imported_accounts (id bigint, handle text, display_name text, is_new boolean, subject text)';

const HANDLE = `CASE WHEN gets_wanted THEN coalesce(handle, subject) ELSE 'user_' || to_hex(new_id) END`;

/** SQL for a column of a new account, which the file may have left empty. */
function valueOrDefault([column, type]: [string, string]): string {
  if (column === 'handle') return HANDLE;
  if (column === 'display_name') return `coalesce(display_name, ${HANDLE})`;
  if (column === 'created_at') return 'coalesce(created_at, now())';
  if (column === 'limited') return 'limited IS TRUE AND suspended IS NOT TRUE';
  if (column === 'labels') return `coalesce(labels, '{}')`;
  return type === 'boolean' ? `coalesce(${column}, false)` : column;
}

/** Notes the new subjects in `wanting` that have an account in lower case, upper case or with capitals. Each is a probe, not a scan. */
async function noteOtherCases(session: BulkSession): Promise<void> {
  await session.derive(
    'spellings',
    `SELECT subject, 's:' || spelling AS key FROM wanting, unnest(ARRAY[lower(subject), upper(subject), initcap(subject)]) AS spelling
    WHERE id IS NULL AND spelling <> subject`,
  );
  const count = await session.derive(
    'twins',
    'SELECT DISTINCT subject FROM spellings JOIN user_keys USING (key)',
  );
  if (count > 0)
    session.note(
      `${count} of the new accounts would have a known subject but for letter case, which counts; check how the file spells them`,
    );
}

/**
 * Creates an account for each row of `select`, which has the columns of the users import. With no handle given, a
 * subject that is a free handle of A-Z, a-z, 0-9 and _ becomes the handle; any other gets one made from the id, which says nothing of the subject.
 */
export async function createAccounts(session: BulkSession, select: string): Promise<number> {
  const count = await session.derive(
    'wanting',
    `SELECT *, coalesce(handle_key, 'h:' || lower(subject COLLATE "C")) AS wanted FROM (${select}) AS given`,
  );
  if (count > 0) await noteOtherCases(session);
  await session.derive(
    'newcomers',
    `SELECT wanting.*, coalesce(id, ${session.newIds('row_number() OVER (ORDER BY line, subject)', count)}) AS new_id,
      handle IS NOT NULL OR (subject ~ '^[A-Za-z0-9_]{1,30}$' AND taken.key IS NULL
        AND row_number() OVER (PARTITION BY wanted ORDER BY handle IS NULL, line, subject) = 1) AS gets_wanted
    FROM wanting LEFT JOIN user_keys taken ON taken.key = wanted`,
  );
  await session.run(`INSERT INTO users (id, subject, ${Object.keys(IMPORTED_COLUMNS).join()})
    SELECT new_id, subject, ${Object.entries(IMPORTED_COLUMNS).map(valueOrDefault).join()} FROM newcomers ORDER BY new_id`);
  await session.run(`INSERT INTO user_keys (key, user_id)
    SELECT 's:' || subject, new_id FROM newcomers UNION ALL SELECT CASE WHEN gets_wanted THEN wanted ELSE 'h:' || ${HANDLE} END, new_id FROM newcomers`);
  await session.run(
    `INSERT INTO imported_accounts SELECT new_id, ${HANDLE}, coalesce(display_name, ${HANDLE}), true, subject FROM newcomers`,
  );
  return count;
}

/** Fills the tables `named`, with each name in the columns of `staged`, and `unknown`, with those that have no account. */
async function findNames(
  session: BulkSession,
  columns: string[],
): Promise<{ named: number; unknown: number }> {
  const mentions = columns
    .map((column) => `SELECT ${column} AS name, line FROM staged WHERE ${column} IS NOT NULL`)
    .join(' UNION ALL ');
  return {
    named: await session.derive(
      'named',
      `SELECT name, min(line) AS line, 's:' || name AS key FROM (${mentions}) AS mentions GROUP BY name`,
    ),
    unknown: await session.derive(
      'unknown',
      'SELECT name, line FROM named LEFT JOIN user_keys USING (key) WHERE user_id IS NULL',
    ),
  };
}

/** Fills the table `names` (name, id) for the given columns of `staged`, and returns how many accounts that created. */
export async function resolveNames(session: BulkSession, columns: string[]): Promise<number> {
  let found = await findNames(session, columns);
  if (await rejectWithheldNames(session, columns)) found = await findNames(session, columns);
  if (
    found.unknown > found.named / 2 &&
    (await session.count('(SELECT id FROM users LIMIT 1) AS any_account')) > 0
  )
    session.note(
      `${found.unknown} of ${found.named} ${found.named === 1 ? 'name matches' : 'names match'} no account, and each gets a new, public one; a file must name accounts by subject`,
    );
  const empty = Object.entries(IMPORTED_COLUMNS).map(([column, type]) => `NULL::${type} AS ${column}`);
  const created = await createAccounts(
    session,
    `SELECT line, name AS subject, NULL::bigint AS id, NULL::${NAME_TYPE} AS handle_key, ${empty.join()} FROM unknown`,
  );
  await session.derive('names', 'SELECT name, user_id AS id FROM named JOIN user_keys USING (key)');
  await session.mapIds(
    'user',
    `SELECT name, NULL, 'u' || id FROM names WHERE id NOT IN (SELECT new_id FROM newcomers)`,
  );
  return created;
}

/** After `resolveNames` and further checks: takes back the new accounts that only rejected rows named, and counts them. */
export async function dropUnusedAccounts(session: BulkSession, columns: string[]): Promise<number> {
  const unnamed = columns.map((column) => `NOT EXISTS (SELECT FROM staged WHERE ${column} = subject)`);
  const count = await session.derive('unused', `SELECT new_id FROM newcomers WHERE ${unnamed.join(' AND ')}`);
  if (count > 0)
    for (const [table, column] of Object.entries({
      users: 'id',
      user_keys: 'user_id',
      imported_accounts: 'id',
    }))
      await session.run(`DELETE FROM ${table} USING unused WHERE ${column} = new_id`);
  return count;
}

/** A FROM clause with the `id` of each of `names` that had an account before this file. Nobody else can write as the others yet. */
export const NAMED_BEFORE =
  '(SELECT * FROM names WHERE NOT EXISTS (SELECT FROM newcomers WHERE new_id = names.id))';

/** A condition for stored rows that `--sync` compares. Those of a deleted account are left to its erasure. */
export const isNotDeletedSql = (userId: string): string =>
  `${userId} NOT IN (SELECT id FROM users WHERE deleted)`;
