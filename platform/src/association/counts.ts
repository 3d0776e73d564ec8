// A target's count is the sum of several rows, its slots, so that workers seldom wait for one another on a popular one.
import { randomInt } from 'node:crypto';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { valuesOf } from '../postgres/statement.ts';
import { keySql, matchSql, namesIn, partsOf, type Association, type Link } from './association.ts';
import { byDay, dayOf, daySql } from './days.ts';
import { changesOf } from './read-counts.ts';

/** Each process keeps to one slot, so that a target has few rows to add up. */
const WORKER_SLOT = randomInt(16);
/** Only the audit writes this slot, so only two repairs of one count can collide, and then one fails. */
const REPAIR_SLOT = -1;
/** Only imports write this slot, so that workers do not wait for one. */
export const IMPORT_SLOT = -2;

/** SQL that adds rows of (the target's key, slot, amount) to the counts. */
function addToCountsSql({ tables, target }: Association, rows: string): string {
  const key = `${namesIn(target, 'index').join()}, slot`;
  return `INSERT INTO ${tables.counts} (${key}, count) ${rows}
    ON CONFLICT (${key}) DO UPDATE SET count = ${tables.counts}.count + excluded.count`;
}

/** The rows are locked in one order, so that two transactions cannot deadlock. */
async function addToCounts(
  association: Association,
  tx: Transaction,
  moves: [target: string, amount: number][],
  slot: number = WORKER_SLOT,
): Promise<void> {
  const amounts = new Map<string, number>();
  for (const [target, amount] of moves) amounts.set(target, (amounts.get(target) ?? 0) + amount);
  const rows = [...amounts]
    .filter(([, amount]) => amount !== 0)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([target, amount]) => [...partsOf(target), slot, amount]);
  if (rows.length > 0 && association.tables.counts)
    await tx.query({ text: addToCountsSql(association, valuesOf(rows)) }, ...rows.flat());
  tx.changes(...changesOf(association, [...amounts.keys()]));
}

export type IndexRow = Pick<Link, 'target' | 'state' | 'since'>;

/** For the transaction in which links enter or leave the index. */
export async function moveCounts(
  association: Association,
  tx: Transaction,
  { entered = [], left }: { entered?: IndexRow[]; left: IndexRow[] },
): Promise<void> {
  const isCounted = ({ state }: IndexRow): boolean => state === association.counted;
  const movesBy = (keyOf: (row: IndexRow) => string): [string, number][] => [
    ...entered.filter(isCounted).map((row): [string, number] => [keyOf(row), 1]),
    ...left.filter(isCounted).map((row): [string, number] => [keyOf(row), -1]),
  ];
  const targetOf = ({ target }: IndexRow): string => target;
  const targetDayOf = ({ target, since }: IndexRow): string => `${target}:${dayOf(since ?? new Date(0))}`;
  await addToCounts(association, tx, movesBy(targetOf));
  if (association.tables.days) await addToCounts(byDay(association), tx, movesBy(targetDayOf));
}

/**
 * `moveCounts` in SQL: a statement for the counts, and one for the days from `firstDay` on. `indexed` is a table of the index's
 * rows that have just been written. It need only have the target's columns, the two states and the two times.
 */
export function moveCountsSql(association: Association, slot: number, firstDay = 0): string[] {
  const { tables, target, counted } = association;
  const moves = (state: string, since: string, amount: number): string =>
    `SELECT ${namesIn(target, 'index').join()}, ${tables.days ? `coalesce(${daySql(since)}, 0)` : 0} AS day, ${amount} AS amount
      FROM indexed WHERE ${state} = ${counted}`;
  const addUp = (counts: Association, where: string): string => {
    const key = namesIn(counts.target, 'index').join();
    return addToCountsSql(
      counts,
      `SELECT ${key}, ${slot}, sum(amount)
        FROM (${moves('state', 'since', 1)} UNION ALL ${moves('state_before', 'since_before', -1)}) AS moves
        WHERE ${where} GROUP BY ${key} HAVING sum(amount) <> 0 ORDER BY (${keySql(counts.target, 'index')}) COLLATE "C"`,
    );
  };
  return [
    ...(tables.counts ? [addUp(association, 'true')] : []),
    ...(tables.days ? [addUp(byDay(association), `day >= ${firstDay}`)] : []),
  ];
}

/** `moveCounts` as steps of a WITH list that has the step `indexed`. This is how workers move counts on plain Postgres. */
export const moveCountsSteps = (association: Association): string[] =>
  // Postgres runs the steps that nothing reads last first, and `moveCounts` locks the counts before the days.
  moveCountsSql(association, WORKER_SLOT)
    .map((sql, at) => `moved${at} AS (${sql})`)
    .toReversed();

/** The index and the counts change in one transaction, so their difference in one snapshot holds whatever is written meanwhile. */
export function recount(
  association: Association,
  { db }: Platform,
  key: string,
  repair: boolean,
  countLinks: (tx: Transaction) => Promise<number>,
): Promise<{ stored: number; real: number }> {
  const { tables, target } = association;
  const text = `SELECT coalesce(sum(count), 0)::int AS count FROM ${tables.counts} WHERE ${matchSql(target, 'index')}`;
  return db.transaction(
    async (tx) => {
      const stored = (await tx.query<{ count: number }>({ text }, ...partsOf(key)))[0]?.count ?? 0;
      const real = await countLinks(tx);
      if (repair) await addToCounts(association, tx, [[key, real - stored]], REPAIR_SLOT);
      return { stored, real };
    },
    { isolationLevel: 'RepeatableRead', timeout: 3_600_000 },
  );
}
