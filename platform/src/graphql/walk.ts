import { WORK } from '../limits/meter.ts';
import { slicesOf } from '../process/batch.ts';
import { LEAST_OWN_ROWS, type Budget } from './budget.ts';

const LARGEST_BATCH = 1000;
/** How many candidates are checked in one step. */
const LARGEST_SLICE = 125;

export interface Batch<Candidate, Position> {
  candidates: Candidate[];
  /** Where the next batch starts; null at the end of the list. */
  next: Position | null;
  /** How many hidden rows the source has passed over itself, at next to no cost. */
  leftOut?: number;
}

/**
 * Gives up to `limit` candidates that come after a position, in the list's order. They may be stale or hidden, since
 * the walk checks each. It gives null if it cannot go on, and the walk then stops short.
 */
export type Source<Candidate, Position = Candidate> = (
  after: Position,
  limit: number,
) => Promise<Batch<Candidate, Position> | null>;

/** The batch of a source that has asked for `limit` rows, each of which is a position too. */
export const batchOf = <Row>(rows: Row[], limit: number): Batch<Row, Row> => ({
  candidates: rows,
  next: rows[limit - 1] ?? null,
});

export interface Walk<Candidate, Position, Item> {
  start: Position;
  source: Source<Candidate, Position>;
  /** Loads what the rules need, and returns an item for each candidate that passes them. */
  keep(candidates: Candidate[]): Promise<Item[]>;
}

export interface Walked<Item, Position> {
  items: Item[];
  /** Set if the walk stopped before it had enough items and before the end of the list. */
  stoppedAt: Position | null;
}

/** Takes batches until it has `wanted` items. The first is paid for by the field's price, and the rest by the budget. */
export async function walk<Candidate, Position, Item>(
  budget: Budget,
  list: Walk<Candidate, Position, Item>,
  wanted: number,
): Promise<Walked<Item, Position>> {
  const { meter } = budget;
  const items: Item[] = [];
  let position = list.start;
  let passedOver = 0;
  for (let limit = wanted, isFirst = true; limit > 0; isFirst = false) {
    const batch = await meter.step(WORK.batch + limit * WORK.probe, () => list.source(position, limit));
    const kept: Item[] = [];
    for (const some of slicesOf(batch?.candidates ?? [], LARGEST_SLICE))
      kept.push(...(await meter.step(some.length * WORK.row, () => list.keep(some))));
    // A source may have left rows out itself, so a batch that is not the last counts as full unless it says how many.
    const given = batch?.candidates.length ?? 0;
    const guessed = batch?.next && batch.leftOut === undefined ? limit - given : 0;
    if (guessed > 0) meter.charge(guessed * WORK.row);
    const hidden = Math.max(0, given + (batch?.leftOut ?? guessed) - kept.length);
    budget.returnRows(isFirst ? -(batch?.leftOut ?? 0) : limit - hidden);
    if (!batch) break;
    items.push(...kept);
    if (items.length >= wanted || batch.next === null)
      return { items: items.slice(0, wanted), stoppedAt: null };
    position = batch.next;
    passedOver += hidden;
    // An error would leave the client with no way past these rows. A page that stopped at fewer would give them away.
    if (passedOver >= LEAST_OWN_ROWS && meter.isLate) break;
    const fitting = Math.max(meter.longTexts?.spareRows ?? Infinity, LEAST_OWN_ROWS - passedOver, 0);
    limit = budget.reserveBatch(Math.min(wanted - items.length + 3 * passedOver, LARGEST_BATCH, fitting));
  }
  return { items, stoppedAt: position };
}
