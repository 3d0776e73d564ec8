import { columnOf, CREATED_AT_HEADERS, headers, isoTimeSql, RowFault } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, Tally, Transfer } from '@fanline/platform';
import { NAME_TYPE, TIME_TYPE } from '../accounts/bulk-create.ts';
import { BACKEND_COLUMNS, BACKEND_IF_ASKED, stageBackendColumns } from '../cases/bulk.ts';
import { lockSpaces, publicSpaceIdSql, SPACE_HEADERS } from './bulk-names.ts';
import {
  createSpaces,
  deleteGoneSpaces,
  MODERATION,
  rejectOpenings,
  ROWS_AND_SPACES,
  updateSpaces,
} from './bulk-save.ts';
import { checkSpaceFields, checkSpaceKey, SPACE_FIELD_LIST, type SpaceField } from './fields.ts';
import { spacesGate } from './save.ts';
import { parseSpaceId } from './space.ts';

const CONTENT = {
  deleted: 'boolean',
  ...Object.fromEntries(
    SPACE_FIELD_LIST.map(([name, { type }]) => [columnOf(name), type === 'boolean' ? type : 'text']),
  ),
  created_at: TIME_TYPE,
  has_posts: 'boolean',
  moderation: 'text',
  ...BACKEND_COLUMNS,
};
const STAGED = { key: NAME_TYPE, id: 'bigint', is_bad: 'boolean', ...CONTENT };

/** A setting takes only the API's own words, since an app's word such as `closed` could mean several. */
function cellOf(row: ImportRow, column: string, { type, widestFirst }: SpaceField): unknown {
  if (type !== 'text' || !widestFirst) return row[type](column);
  const words = widestFirst.map((word): [RegExp, unknown] => [new RegExp(`^${word}$`, 'i'), word]);
  return row.choice(column, words, `${widestFirst.slice(0, -1).join(', ')} or ${widestFirst.at(-1)}`);
}

function stageSpace(row: ImportRow): StagedValue[] {
  const [key, id, isDeleted] = [row.key('key'), row.id(parseSpaceId), row.boolean('deleted') === true];
  if (id === null && key === undefined) throw new RowFault('key is missing');
  if (id === null && isDeleted) throw new RowFault('the space is deleted; take its row out');
  const cells = SPACE_FIELD_LIST.map(([name, field]) => [name, cellOf(row, columnOf(name), field)] as const);
  const fields = isDeleted ? {} : checkSpaceFields(Object.fromEntries(cells));
  return [
    key === undefined || isDeleted ? null : checkSpaceKey(key),
    id,
    false,
    isDeleted,
    ...SPACE_FIELD_LIST.map(([name]) => fields[name] ?? null),
    row.pastTime('created_at'),
    row.boolean('has_posts'),
    cellOf(row, 'moderation', MODERATION) as string | null,
    ...(isDeleted ? [null, null] : stageBackendColumns(row)),
  ];
}

/** Fills the table `matched` with each line's `space_id`, which is null unless its space is stored, and locks those. */
async function matchSpaces(session: BulkSession): Promise<void> {
  await session.derive('holders', 'SELECT line, space_id FROM staged JOIN space_keys USING (key)');
  await session.derive('same_ids', 'SELECT line, id FROM staged JOIN spaces USING (id)');
  await session.derive(
    'matched',
    `SELECT line, coalesce(space_id, same_ids.id) AS space_id, key AS given_key, staged.id AS given_id
    FROM staged LEFT JOIN holders USING (line) LEFT JOIN same_ids USING (line)`,
  );
  await lockSpaces(session, 'matched');
}

async function rejectClashes(session: BulkSession): Promise<void> {
  for (const [column, name] of Object.entries({ key: 'key', id: 'fanline_id' }))
    await session.reject(`SELECT line, 'line ' || first || ' has the same ${name} and other content' FROM (
      SELECT line, min(line) OVER (PARTITION BY ${column}) AS first FROM staged WHERE ${column} IS NOT NULL) AS rows WHERE line > first`);
  const taken = 'this database gives the key or the fanline_id to something else; restore into an empty one';
  await session.reject(`SELECT line, '${taken}' FROM staged JOIN users USING (id)`);
  await session.reject(`SELECT line, CASE WHEN stored.deleted THEN 'the space was deleted' ELSE '${taken}' END FROM ${ROWS_AND_SPACES}
    WHERE NOT staged.deleted AND (stored.deleted OR staged.id <> stored.id OR staged.key IS DISTINCT FROM stored.key)`);
  await session.reject(`SELECT line, 'name must be given for a new space'
    FROM staged JOIN matched USING (line) WHERE space_id IS NULL AND name IS NULL AND NOT deleted`);
}

/** A bad row may have said that its space is for members. So the space's other rows are bad too, here and in the later files. */
async function skipSpacesOfBadRows(session: BulkSession): Promise<void> {
  await session.derive(
    'lost',
    'SELECT matched.* FROM matched LEFT JOIN staged USING (line) WHERE staged.line IS NULL',
  );
  await session.reject(`SELECT line, 'another row of this space is bad' FROM staged
    WHERE key IN (SELECT given_key FROM lost) OR id IN (SELECT given_id FROM lost)`);
  await session.run('INSERT INTO skipped_spaces SELECT space_id FROM lost WHERE space_id IS NOT NULL');
  if ((await session.count('lost WHERE given_key IS NULL AND given_id IS NULL')) === 0) return;
  // A row whose key cannot be read may be that of any space that has no other.
  await session.derive('all_spaces', 'SELECT id FROM spaces');
  await session.run(
    'INSERT INTO skipped_spaces SELECT id FROM all_spaces EXCEPT SELECT space_id FROM matched',
  );
}

async function loadSpaces(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await spacesGate(session);
  const repeats = await session.run(`DELETE FROM staged WHERE line IN (SELECT line FROM (
    SELECT line, min(line) OVER (PARTITION BY ${Object.keys(STAGED).join()}) AS first FROM staged WHERE NOT is_bad) AS rows WHERE line > first)`);
  await matchSpaces(session);
  await session.run('DELETE FROM staged WHERE is_bad');
  await rejectClashes(session);
  await rejectOpenings(session);
  await skipSpacesOfBadRows(session);
  await deleteGoneSpaces(session);
  const stored = 'staged JOIN matched USING (line) WHERE space_id IS NOT NULL';
  await session.mapIds(
    'space',
    `SELECT key, NULL, ${publicSpaceIdSql('space_id')} FROM ${stored} AND NOT deleted`,
  );
  const { updated = 0, ...opened } = await updateSpaces(session);
  const unchanged = (await session.count(stored)) - updated;
  return {
    imported: await createSpaces(session),
    updated,
    ...opened,
    'repeats skipped': repeats + unchanged,
  };
}

export const spacesTransfer: Transfer = {
  name: 'spaces',
  columns: {
    key: ['id', ...SPACE_HEADERS],
    ...Object.fromEntries(
      SPACE_FIELD_LIST.map(([name, field]) => [columnOf(name), field.headers ? headers(field.headers) : []]),
    ),
    created_at: CREATED_AT_HEADERS,
    moderation: [],
    labels: [],
    server_data: [],
    has_posts: [],
    deleted: [],
    fanline_id: [],
  },
  required: 1,
  isPair: false,
  onlyIfAsked: { data: 'everyone who sees the space could read it', ...BACKEND_IF_ASKED },
  staged: STAGED,
  stage: stageSpace,
  stageBad: (row) => [
    row?.key('key') ?? null,
    row?.id(parseSpaceId) ?? null,
    true,
    ...Object.keys(CONTENT).map(() => null),
  ],
  load: loadSpaces,
  // A deleted space has a row with no content, since posts still name it. No space is one person's own.
  exportSql: (
    ownerId,
  ) => `SELECT CASE WHEN NOT deleted THEN key END AS key, ${publicSpaceIdSql('id')} AS fanline_id,
      ${SPACE_FIELD_LIST.map(([name, { type }]) => `${columnOf(name)}::${type}`).join()},
      ${isoTimeSql('created_at')} AS created_at, moderation, labels, server_data::json, has_posts, deleted
    FROM spaces WHERE ${ownerId === undefined} ORDER BY id`,
};
