// Keeps the index and the counts. An ended link stays as a row, so that an older event cannot bring it back.
import type { Subscriber } from '../events/event.ts';
import { write, type Emit } from '../events/outbox.ts';
import type { Transaction } from '../postgres/database.ts';
import { valuesOf } from '../postgres/statement.ts';
import type { BulkSession } from '../transfer/bulk.ts';
import { columnsIn, keyIn, keySql, linkIn, namesIn, NONE, partsOf } from './association.ts';
import type { Association, Link } from './association.ts';
import { addToCountsSql, IMPORT_SLOT, moveCounts, type IndexRow } from './counts.ts';
import { byDay, daySql, firstCountedDay } from './days.ts';

const keyColumns = (association: Association): string =>
  namesIn(columnsIn(association, 'index'), 'index').join();

const insertSql = (association: Association, rows: string): string =>
  `INSERT INTO ${association.tables.index} (${keyColumns(association)}, state, since, version) ${rows}`;

const upsertSql = (association: Association, rows: string): string => `${insertSql(association, rows)}
  ON CONFLICT (${keyColumns(association)}) DO UPDATE SET state_before = ${association.tables.index}.state,
    ${association.tables.days ? `since_before = ${association.tables.index}.since,` : ''}
    state = excluded.state, since = excluded.since, version = excluded.version`;

/** The newest version of each link, in one order for all workers, so that their row locks cannot deadlock. */
export function newestOfEach(links: Link[]): Link[] {
  const byVersion = links.toSorted((a, b) => a.version - b.version);
  const newest = new Map(byVersion.map((link) => [keyIn(link, 'index'), link]));
  return [...newest].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, link]) => link);
}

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
  const rows = newest.map((link) => [...partsOf(keyIn(link, 'index')), link.state, link.since, link.version]);
  const text = `${upsertSql(association, valuesOf(rows))}
    ${overwrite ? '' : `WHERE excluded.version > ${tables.index}.version`}
    RETURNING ${keySql(columnsIn(association, 'index'), 'index')} AS key, ${keySql(association.target, 'index')} AS target,
      state_before AS state, ${tables.days ? 'since_before' : 'NULL'} AS since`;
  const left = await tx.query<IndexRow & { key: string }>({ text }, ...rows.flat());
  const written = new Set(left.map(({ key }) => key));
  const entered = newest.filter((link) => written.has(keyIn(link, 'index')));
  for (const link of entered)
    association.onIndexed?.((kind, userId, data) => emit(kind, userId, data, link), link);
  await moveCounts(association, tx, { entered, left });
}

export const defineIndexSubscriber = (association: Association): Subscriber => ({
  name: `${association.name}-index`,
  kinds: association.changes,
  async handle(platform, events) {
    const links = events.flatMap((event) => {
      const link = linkIn(association, event);
      return link && event.traceparent ? { ...link, traceparent: event.traceparent } : (link ?? []);
    });
    if (links.length === 0) return;
    await write(platform, (tx, emit) => applyToIndex(association, tx, emit, links));
    await association.afterIndexed?.(platform, links);
  },
});

/**
 * For an import, which writes the index and the counts in its own transaction. `changes` is a FROM clause with the
 * links that have a new state, in the columns of the forward table.
 */
export async function indexInBulk(
  association: Association,
  session: BulkSession,
  changes: string,
): Promise<void> {
  const { tables, target, counted } = association;
  const key = columnsIn(association, 'index');
  const select = (where: string): string =>
    `SELECT ${namesIn(key, 'forward').join()}, state, since, version FROM ${changes} AS changed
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
  const targets = namesIn(target, 'index').join();
  await session.run(
    addToCountsSql(
      association,
      `SELECT ${targets}, ${IMPORT_SLOT}, sum((state = ${counted})::int - (state_before = ${counted})::int) FROM indexed GROUP BY ${targets}`,
    ),
  );
  if (!tables.days) return;
  await session.run(
    addToCountsSql(
      byDay(association),
      `SELECT ${targets}, day, ${IMPORT_SLOT}, sum(amount) FROM (
        SELECT ${targets}, ${daySql('since')} AS day, 1 AS amount FROM indexed WHERE state = ${counted}
        UNION ALL SELECT ${targets}, ${daySql('since_before')}, -1 FROM indexed WHERE state_before = ${counted}
      ) AS moves WHERE day >= ${firstCountedDay(session.config)} GROUP BY ${targets}, day`,
    ),
  );
}
