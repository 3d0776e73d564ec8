// What `save.ts` and `change.ts` do for one space, an import does here for a whole file.
import { columnOf, emitSql, type BulkSession, type Tally } from '@fanline/platform';
import { NAME_TYPE } from '../accounts/bulk-create.ts';
import { noteStatuses, wantedLabelsSql } from '../cases/bulk.ts';
import { lockSpaces, publicSpaceIdSql, shownSpaceSql } from './bulk-names.ts';
import { spaceDeleted } from './events.ts';
import { SPACE_FIELD_LIST, type SpaceField } from './fields.ts';
import { termsOfSpace } from './search.ts';

/** A file sets it as it does a setting. */
export const MODERATION: SpaceField = {
  type: 'text',
  initial: 'CLEAR',
  widestFirst: ['CLEAR', 'LIMITED', 'REMOVED'],
};

const OTHERS: [string, Omit<SpaceField, 'type'>][] = [
  ['moderation', MODERATION],
  ['labels', { initial: '{}' }],
  ['serverData', { initial: null }],
];

const FIELDS = [...SPACE_FIELD_LIST, ...OTHERS].map(([name, field]) => ({
  column: columnOf(name),
  initialSql: field.initial === null ? 'NULL' : `'${field.initial}'`,
  ...field,
}));
const COLUMNS = [...FIELDS.map(({ column }) => column), 'created_at', 'has_posts'];

/** The rows of the file whose spaces are stored, beside those spaces. */
export const ROWS_AND_SPACES = 'staged JOIN matched USING (line) JOIN spaces stored ON stored.id = space_id';

/** The table has the `space_id`, `name`, `kind` and `is_listed` of spaces that have no terms. */
async function storeTerms(session: BulkSession, table: string): Promise<void> {
  await session.deriveRows<{ id: bigint; name: string; kind: string }>(
    'new_terms',
    `space_id bigint, term ${NAME_TYPE}, kind text`,
    `SELECT space_id AS id, name, kind FROM ${table} WHERE is_listed`,
    ({ id, name, kind }) => termsOfSpace({ name, isListed: true }).map((term) => [id, term, kind]),
  );
  await session.run(
    'INSERT INTO space_terms (space_id, term, kind) SELECT space_id, term, kind FROM new_terms',
  );
}

const deleteTerms = (session: BulkSession, table: string): Promise<number> =>
  session.run(`DELETE FROM space_terms USING ${table} WHERE space_terms.space_id = ${table}.space_id`);

/** Under `--sync`, deletes the spaces that the file lacks or calls deleted. Their sweeps do the rest. */
export async function deleteGoneSpaces(session: BulkSession): Promise<void> {
  const count = await session.findGone({
    stored: `SELECT id AS space_id, key, ${shownSpaceSql('key', 'id')} AS name FROM spaces WHERE NOT deleted`,
    given: 'matched JOIN staged USING (line) WHERE NOT deleted',
    key: 'space_id',
    shown: 'name',
  });
  if (count === 0) return;
  await lockSpaces(session, 'gone');
  await session.derive(
    'ending',
    'SELECT space_id, space_id AS user_id, gone.key, version + 1 AS version FROM gone JOIN spaces ON id = space_id WHERE NOT deleted',
  );
  const erased = FIELDS.filter(({ column }) => column !== 'moderation');
  await session.run(`UPDATE spaces SET ${erased.map(({ column, initialSql }) => `${column} = ${initialSql}`).join()},
    deleted = true, version = ending.version FROM ending WHERE id = space_id`);
  await session.run('DELETE FROM space_keys USING ending WHERE space_keys.key = ending.key COLLATE "C"');
  await deleteTerms(session, 'ending');
  await session.run(emitSql(spaceDeleted, 'ending', { version: 'version' }));
}

/** For each setting, whether the file's value lets more people in than the stored one. */
const OPENS: Record<string, string> = Object.fromEntries(
  FIELDS.flatMap(({ column, widestFirst }) => {
    const rank = (table: string): string =>
      `array_position('{${widestFirst?.join()}}'::text[], ${table}.${column}::text)`;
    return widestFirst ? [[column, `${rank('staged')} < ${rank('stored')}`]] : [];
  }),
);

/** What `refuseOpening` does for one space. Without `--sync` no space is opened, so there is nothing to refuse. */
export const rejectOpenings = (session: BulkSession): Promise<number> =>
  session.reject(`SELECT line, CASE WHEN ${OPENS.reading} THEN 'reading' ELSE 'joining' END
      || ' cannot be opened to everyone once a space for members has had posts; keep the stored value in the file'
    FROM ${ROWS_AND_SPACES} WHERE ${session.isSync} AND stored.reading = 'MEMBERS' AND stored.has_posts
      AND (${OPENS.reading} OR (${OPENS.joining} AND staged.joining = 'OPEN'))`);

/** An empty cell leaves its field as it is. Under `--sync` it clears one that may be empty, which no setting may. */
function wantedSql(session: BulkSession, column: string): string {
  const [given, stored] = [`staged.${column}`, `stored.${column}`];
  if (column === 'has_posts') return `(${given} IS TRUE OR ${stored})`;
  if (column === 'labels') return wantedLabelsSql(session, given, stored);
  if (!session.isSync && OPENS[column])
    return `CASE WHEN ${OPENS[column]} THEN ${stored} ELSE coalesce(${given}, ${stored}) END`;
  const isClearable = FIELDS.some((field) => field.column === column && field.initial === null);
  return session.isSync && isClearable && session.hasColumn(column) ? given : `coalesce(${given}, ${stored})`;
}

const statusesSql = (from: string, before: string, hasNewLabels: string): string =>
  `SELECT space_id, ${publicSpaceIdSql('space_id')}, ${before}, moderation, moderation = 'LIMITED', ${hasNewLabels} FROM ${from}`;

export async function updateSpaces(session: BulkSession): Promise<Tally> {
  const live = `${ROWS_AND_SPACES} WHERE NOT stored.deleted AND NOT staged.deleted`;
  const opening = `${live} AND (${Object.values(OPENS).join(' OR ')})`;
  const opened = await session.count(opening);
  if (opened > 0 && !session.isSync)
    session.note(
      'the file may be old, so it opens no space to more people; --sync does, and also deletes the spaces that its file lacks',
    );
  await session.show('open', `SELECT ${shownSpaceSql('stored.key', 'space_id')} FROM ${opening}`);
  const differences = COLUMNS.map(
    (column) =>
      `CASE WHEN ${wantedSql(session, column)} IS DISTINCT FROM stored.${column} THEN '${column}' END`,
  );
  const updated = await session.derive(
    'updates',
    `SELECT space_id, stored.key, stored.moderation AS old_moderation, ${COLUMNS.map((column) => `${wantedSql(session, column)} AS ${column}`).join()},
      concat_ws(', ', ${differences.join()}) AS fields FROM ${live} AND num_nonnulls(${differences.join()}) > 0`,
  );
  const closed = await session.count(
    `updates WHERE has_posts AND reading = 'MEMBERS' AND fields ~ 'reading'`,
  );
  if (closed > 0)
    session.note(
      `${closed} of the spaces with posts are closed to all but members; those of their posts whose audience is not SPACE stay as visible as they were`,
    );
  await session.show('update', `SELECT ${shownSpaceSql('key', 'space_id')}, fields FROM updates`);
  await session.run(`UPDATE spaces SET ${COLUMNS.map((column) => `${column} = updates.${column}`).join()},
    version = version + 1 FROM updates WHERE id = space_id`);
  await deleteTerms(session, 'updates');
  await storeTerms(session, 'updates');
  await noteStatuses(session, statusesSql('updates', 'old_moderation', `fields ~ 'labels'`));
  return { updated, [session.isSync ? 'opened' : 'left closed']: opened };
}

/** A new space with no key lacks an owner until a file of members gives it one. */
export async function createSpaces(session: BulkSession): Promise<number> {
  const rows = 'staged JOIN matched USING (line) WHERE space_id IS NULL';
  const newId = session.newIds('row_number() OVER (ORDER BY line)', await session.count(rows));
  const count = await session.derive(
    'fresh',
    `SELECT coalesce(id, ${newId}) AS space_id, key, deleted, coalesce(created_at, now()) AS created_at, has_posts IS TRUE AS has_posts,
      ${FIELDS.map(({ column, initialSql }) => `coalesce(${column}, ${initialSql}) AS ${column}`).join()} FROM ${rows}`,
  );
  await session.show('add', `SELECT ${shownSpaceSql('key', 'space_id')} FROM fresh`);
  await session.run(`INSERT INTO spaces (id, key, deleted, lacks_owner, ${COLUMNS.join()})
    SELECT space_id, key, deleted, key IS NULL AND NOT deleted, ${COLUMNS.join()} FROM fresh ORDER BY 1`);
  await session.run(
    'INSERT INTO space_keys (key, space_id) SELECT key, space_id FROM fresh WHERE key IS NOT NULL',
  );
  await storeTerms(session, 'fresh');
  await noteStatuses(session, statusesSql('fresh WHERE NOT deleted', 'NULL::text', 'false'));
  await session.mapIds(
    'space',
    `SELECT key, NULL, ${publicSpaceIdSql('space_id')} FROM fresh WHERE NOT deleted`,
  );
  return count;
}
