// A row of a file names a space by the app's own key, or by its id in the API.
import { API_ID_DIGITS, type BulkSession } from '@fanline/platform';

/** The table of the stored spaces whose rows this import has skipped. It lasts for all of the import's files. */
export const CREATE_SKIPPED_SPACES = 'CREATE TEMPORARY TABLE skipped_spaces (space_id bigint)';

const isApiIdSql = (name: string): string => `${name} ~ '^s${API_ID_DIGITS}$'`;

/** `publicSpaceId` in SQL. */
export const publicSpaceIdSql = (id: string): string => `'s' || ${id}`;

/** What an import's report calls a space. */
export const shownSpaceSql = (key: string, id: string): string => `coalesce(${key}, ${publicSpaceIdSql(id)})`;

/** A FROM clause with each `space_id` and its `space_name` in an export. OFFSET 0 makes Citus gather it, so that any shard can join it. */
export const EXPORTED_SPACES = `(SELECT id AS space_id, deleted AS is_space_deleted,
    CASE WHEN NOT deleted AND NOT ${isApiIdSql('key')} THEN key ELSE ${publicSpaceIdSql('id')} END AS space_name FROM spaces OFFSET 0) AS exported_spaces`;

/** A condition for stored rows that `--sync` compares. Those of a deleted space are left to its sweeps. */
export const isLiveSpaceSql = (spaceId: string): string =>
  `${spaceId} NOT IN (SELECT id FROM spaces WHERE deleted)`;

/** For each `space_id` of a FROM clause, makes moderators' changes wait until the import commits. Joining and leaving go on. */
export const lockSpaces = (session: BulkSession, from: string): Promise<number> =>
  session.run(
    `UPDATE spaces SET version = version FROM (SELECT DISTINCT space_id FROM ${from}) AS locked WHERE id = space_id`,
  );

/**
 * Locks the spaces that the `space` of a FROM clause names. It fills the table `named_spaces` with each such name, and
 * with the `space_id`, `reading`, `joining` and `deleted` of its space. A space whose own row was skipped is left out, since that
 * row may have closed it.
 */
export async function resolveSpaces(session: BulkSession, from: string): Promise<void> {
  await session.derive(
    'space_names',
    `SELECT space, CASE WHEN ${isApiIdSql('space')} THEN substr(space, 2)::bigint END AS api_id
    FROM (SELECT DISTINCT space FROM ${from} WHERE space IS NOT NULL) AS given`,
  );
  await session.derive(
    'found_spaces',
    'SELECT space, space_id, true AS is_key FROM space_names JOIN space_keys ON key = space',
  );
  await session.run(
    'INSERT INTO found_spaces SELECT space, id, false FROM space_names JOIN spaces ON id = api_id',
  );
  await lockSpaces(session, 'found_spaces');
  // An export writes no key that looks like an id.
  await session.derive(
    'named_spaces',
    `SELECT DISTINCT ON (space) space, space_id, reading, joining, deleted FROM found_spaces JOIN spaces ON id = space_id
    ORDER BY space, is_key = ${session.isExport}`,
  );
  await session.run('DELETE FROM named_spaces WHERE space_id IN (SELECT space_id FROM skipped_spaces)');
}

/** SQL for the fault of a name that `named_spaces` lacks. */
export const unknownSpaceSql = (column: string, name: string): string =>
  `'${column} ' || left(to_json(${name})::text, 70) || ' names no space, or one whose own row is bad'`;

/** `resolveSpaces` for the staged column `space`. It rejects the rows that name none. */
export async function resolveSpaceColumn(session: BulkSession): Promise<void> {
  await resolveSpaces(session, 'staged');
  await session.reject(`SELECT line, ${unknownSpaceSql('space', 'space')}
    FROM staged LEFT JOIN named_spaces USING (space) WHERE space IS NOT NULL AND space_id IS NULL`);
}

/** The other names that a header may give a column of spaces. */
export const SPACE_HEADERS = ['space', 'spaceid', 'spacekey'];
