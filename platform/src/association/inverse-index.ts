// Keeps the index and the counts. An ended link stays as a row, so that an older event cannot bring it back.
import type { Subscriber } from '../events/event.ts';
import { write, type Emit } from '../events/outbox.ts';
import { defineWriteAtOnce } from '../events/write-at-once.ts';
import type { RowName } from '../memory/journal.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { toJson, valuesOf } from '../postgres/statement.ts';
import { oncePer } from '../process/once-per.ts';
import { currentScope, traceparentIn } from '../telemetry/spans.ts';
import type { ImportSession } from '../transfer/bulk.ts';
import {
  columnsIn,
  keyIn,
  keySql,
  linksIn,
  namesIn,
  NONE,
  partsOf,
  valueColumns,
  valuesIn,
} from './association.ts';
import type { Association, Link } from './association.ts';
import { IMPORT_SLOT, moveCounts, moveCountsSql, moveCountsSteps, type IndexRow } from './counts.ts';
import { firstCountedDay } from './days.ts';
import { changesOf } from './read-counts.ts';

const keyColumns = (association: Association): string =>
  namesIn(columnsIn(association, 'index'), 'index').join();

const insertSql = (association: Association, rows: string): string =>
  `INSERT INTO ${association.tables.index} (${keyColumns(association)}, ${valueColumns(association).join()}) ${rows}`;

const upsertSql = (association: Association, rows: string): string => `${insertSql(association, rows)}
  ON CONFLICT (${keyColumns(association)}) DO UPDATE SET state_before = ${association.tables.index}.state,
    ${association.tables.days ? `since_before = ${association.tables.index}.since,` : ''}
    ${valueColumns(association)
      .map((column) => `${column} = excluded.${column}`)
      .join()}`;

const ifNewerSql = ({ tables }: Association): string => `WHERE excluded.version > ${tables.index}.version`;

/** The newest version of each link, in one order for all workers, so that their row locks cannot deadlock. */
export function newestOfEach(links: Link[]): Link[] {
  const byVersion = links.toSorted((a, b) => a.version - b.version);
  const newest = new Map(byVersion.map((link) => [keyIn(link, 'index'), link]));
  return [...newest].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, link]) => link);
}

const changesOfLinks = ({ rowsOfLink }: Association, links: Link[]): RowName[] =>
  rowsOfLink ? [...new Set(links.flatMap(rowsOfLink))] : [];

/** Writes each link that is newer than the index's row, or with `overwrite` every link, and moves the counts to match. */
export async function applyToIndex(
  association: Association,
  tx: Transaction,
  emit: Emit,
  links: Link[],
  { overwrite = false } = {},
): Promise<void> {
  const { tables } = association;
  const newest = newestOfEach(links);
  const rows = newest.map((link) => [...partsOf(keyIn(link, 'index')), ...valuesIn(link)]);
  const text = `${upsertSql(association, valuesOf(rows))}
    ${overwrite ? '' : ifNewerSql(association)}
    RETURNING ${keySql(columnsIn(association, 'index'), 'index')} AS key, ${keySql(association.target, 'index')} AS target,
      state_before AS state, ${tables.days ? 'since_before' : 'NULL'} AS since`;
  const left = await tx.query<IndexRow & { key: string }>({ text }, ...rows.flat());
  const written = new Set(left.map(({ key }) => key));
  const entered = newest.filter((link) => written.has(keyIn(link, 'index')));
  for (const link of entered)
    association.onIndexed?.((kind, userId, data) => emit(kind, userId, data, link), link);
  await moveCounts(association, tx, { entered, left });
  tx.changes(...changesOfLinks(association, entered));
}

const writeOf = oncePer((association: Association) => {
  const links = `SELECT ${keyColumns(association)}, ${valueColumns(association).join()}
    FROM json_populate_recordset(NULL::${association.tables.index}, :links)`;
  return defineWriteAtOnce({
    name: `index-${association.name}`,
    types: { links: 'json', events: 'json' },
    steps: [
      `indexed AS (${upsertSql(association, links)} ${ifNewerSql(association)} RETURNING *)`,
      ...moveCountsSteps(association),
    ].join(),
    events: `"userId", name, lane, data, traceparent
      FROM json_to_recordset(:events) AS given (link text, "userId" bigint, name text, lane text, data jsonb, traceparent text)
      WHERE link IN (SELECT ${keySql(columnsIn(association, 'index'), 'index')} FROM indexed)`,
  });
});

/** `applyToIndex` in one statement, which Citus could not route. */
function applyAtOnce(association: Association, platform: Platform, links: Link[]): Promise<unknown> {
  const names = [...namesIn(columnsIn(association, 'index'), 'index'), ...valueColumns(association)];
  const scope = currentScope(platform);
  const events: object[] = [];
  const rows = newestOfEach(links).map((link) => {
    const key = keyIn(link, 'index');
    association.onIndexed?.(({ name, lane }, userId, data) => {
      events.push({ link: key, userId, name, lane, data, traceparent: traceparentIn(scope, link) });
    }, link);
    const values = [...partsOf(key), ...valuesIn(link)];
    return Object.fromEntries(names.map((name, at) => [name, values[at]]));
  });
  const changed = changesOf(
    association,
    links.map(({ target }) => target),
  ).concat(changesOfLinks(association, links));
  return writeOf(association)(platform, [], { links: toJson(rows), events: toJson(events) }, changed);
}

export const defineIndexSubscriber = (association: Association): Subscriber => ({
  name: `${association.name}-index`,
  kinds: association.changes,
  async handle(platform, events) {
    const links = events.flatMap((event) => {
      const [told, { traceparent }] = [linksIn(association, event), event];
      return traceparent ? told.map((link) => ({ traceparent, ...link })) : told;
    });
    if (links.length === 0) return;
    if (platform.db.isPlain) await applyAtOnce(association, platform, links);
    else await write(platform, (tx, emit) => applyToIndex(association, tx, emit, links));
    await association.afterIndexed?.(platform, links);
  },
});

/**
 * For an import, which writes the index and the counts in its own transaction. `changes` is a FROM clause with the
 * links that have a new state, in the columns of the forward table.
 */
export async function indexInBulk(
  association: Association,
  session: ImportSession,
  changes: string,
): Promise<void> {
  const { tables, target, counted } = association;
  const key = columnsIn(association, 'index');
  const select = (where: string): string =>
    `SELECT ${namesIn(key, 'forward').join()}, ${valueColumns(association).join()} FROM ${changes} AS changed
      WHERE ${where} ORDER BY ${namesIn(key, 'forward').join()}`;
  // The first version of a link has no row yet, and a plain insert takes half the time of an upsert.
  await session.run(insertSql(association, select('version = 1')));
  await session.run(upsertSql(association, select('version > 1')));
  if (!tables.counts) return;

  // The index may have lagged behind an older link, so the count moves by what the index said.
  const targetColumns = target.map((column) => `changed.${column.forward} AS ${column.index}`).join();
  await session.derive(
    'indexed',
    `SELECT ${targetColumns}, state, ${NONE} AS state_before, since, since AS since_before FROM ${changes} AS changed WHERE version = 1 AND state = ${counted}
    UNION ALL SELECT ${targetColumns}, copy.state, copy.state_before, copy.since, copy.${tables.days ? 'since_before' : 'since'}
      FROM ${changes} AS changed JOIN ${tables.index} copy
      ON ${key.map((column) => `copy.${column.index} = changed.${column.forward}`).join(' AND ')} WHERE changed.version > 1`,
  );
  for (const sql of moveCountsSql(association, IMPORT_SLOT, firstCountedDay(session.config)))
    await session.run(sql);
}
