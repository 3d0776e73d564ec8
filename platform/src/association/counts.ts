// A target's count is the sum of several rows, its slots, so that workers seldom wait for one another on a popular one.
import { randomInt } from 'node:crypto';
import type { Transaction } from '../postgres/database.ts';
import { valuesOf } from '../postgres/statement.ts';
import { namesIn, partsOf, type Association } from './association.ts';

/** Each process keeps to one slot, so that a target has few rows to add up. */
const WORKER_SLOT = randomInt(16);
/** Only the audit writes this slot, so only two repairs of one count can collide, and then one fails. */
export const REPAIR_SLOT = -1;
/** Only imports write this slot, so that workers do not wait for one. */
export const IMPORT_SLOT = -2;

/** SQL that adds rows of (the target's key, slot, amount) to the counts. */
export function addToCountsSql({ tables, target }: Association, rows: string): string {
  const key = `${namesIn(target, 'index').join()}, slot`;
  return `INSERT INTO ${tables.counts} (${key}, count) ${rows}
    ON CONFLICT (${key}) DO UPDATE SET count = ${tables.counts}.count + excluded.count`;
}

/** `amounts` is by target. The rows are locked in one order, so that two transactions cannot deadlock. */
export async function addToCounts(
  association: Association,
  tx: Transaction,
  amounts: Map<string, number>,
  slot: number = WORKER_SLOT,
): Promise<void> {
  const rows = [...amounts]
    .filter(([, amount]) => amount !== 0)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([target, amount]) => [...partsOf(target), slot, amount]);
  if (rows.length > 0 && association.tables.counts)
    await tx.query({ text: addToCountsSql(association, valuesOf(rows)) }, ...rows.flat());
}
