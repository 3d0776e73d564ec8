// Visits an association's rows in batches, and removes those of a target or an actor that is gone.
import { SWEEP_BATCH } from '../events/sweep.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { deleteByKeys, placeholders, toColumns } from '../postgres/statement.ts';
import {
  columnsIn,
  firstKey,
  keyIn,
  linkSql,
  matchSql,
  namesIn,
  NONE,
  partsOf,
  typesIn,
} from './association.ts';
import type { Association, Link, Side } from './association.ts';
import { moveCounts } from './counts.ts';
import { newestOfEach } from './inverse-index.ts';

// A batch of a sweep looks at this many rows, so that it is bounded however few of them it must change.
const SWEEP_WINDOW = 40 * SWEEP_BATCH;
const REMOVED_AT_ONCE = 500;

/** The rows of one table whose keys start with `prefix`. `after` is the rest of a key, or null at first. */
interface Stretch {
  side: Side;
  prefix: string;
  after: string | null;
}

function readLinks(
  association: Association,
  { db }: Platform,
  { side, prefix, after }: Stretch,
  limit: number,
): Promise<Link[]> {
  const { length } = partsOf(prefix);
  const key = columnsIn(association, side);
  const rest = key.slice(length);
  const order = namesIn(rest, side).join();
  const text = `SELECT ${linkSql(association, side)} FROM ${association.tables[side]}
    WHERE ${matchSql(key.slice(0, length), side)} AND (${order}) > (${placeholders(rest.length, length + 1)})
    ORDER BY ${order} LIMIT ${limit}`;
  const name = `sweep-${association.name}-${side}-${length}-${limit}`;
  return db.query<Link>({ name, text }, ...partsOf(prefix), ...partsOf(after ?? firstKey(rest)));
}

/** One batch of a sweep step: visits the target's next links in `state`, or in any state but NONE. Returns where to go on. */
export async function sweepActors(
  association: Association,
  platform: Platform,
  { target, after, state }: { target: string; after: string | null; state?: number },
  visit: (link: Link) => Promise<void>,
): Promise<string | null> {
  const links = await readLinks(
    association,
    platform,
    { side: 'index', prefix: target, after },
    SWEEP_WINDOW,
  );
  const batch = links
    .filter((link) => (state ? link.state === state : link.state !== NONE))
    .slice(0, SWEEP_BATCH);
  for (const link of batch) await visit(link);
  return (batch[SWEEP_BATCH - 1] ?? links[SWEEP_WINDOW - 1])?.actor ?? null;
}

/** One batch of a sweep step: hands the next links, ended ones too, to `remove`. Returns where to go on. */
export async function sweepLinks(
  association: Association,
  platform: Platform,
  stretch: Stretch,
  remove: (links: Link[]) => Promise<void>,
): Promise<string | null> {
  const links = await readLinks(association, platform, stretch, REMOVED_AT_ONCE);
  if (links.length > 0) await remove(links);
  const last = links[REMOVED_AT_ONCE - 1];
  return last ? keyIn(last, stretch.side).slice(stretch.prefix.length + 1) : null;
}

/** Deletes the links' rows from one table, and returns those that were there. `columns` are what else to return of them. */
export function deleteLinks<Row extends Link>(
  association: Association,
  tx: Transaction,
  side: Side,
  links: Link[],
  columns: string[] = [],
): Promise<Row[]> {
  const statement = deleteByKeys<Row>(
    `delete-${association.name}-${side}`,
    [linkSql(association, side), ...columns].join(),
    association.tables[side],
    typesIn(columnsIn(association, side), side),
  );
  return tx.query(statement, ...toColumns(newestOfEach(links).map((link) => partsOf(keyIn(link, side)))));
}

/**
 * Takes links out of the index and the counts, and leaves no row behind. A late event can then bring one back, so an
 * association that does this must look for that in `afterIndexed`.
 */
export async function removeFromIndex(
  association: Association,
  tx: Transaction,
  links: Link[],
): Promise<void> {
  await moveCounts(association, tx, { left: await deleteLinks(association, tx, 'index', links) });
}
