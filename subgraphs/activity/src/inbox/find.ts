// Walks down a listing to the items that the rules show, and passes over the hidden ones that this process remembers.
import { batchOf, Budget, startWatch, upToDate, walk } from '@fanline/platform';
import type { Batch, Context, Walked } from '@fanline/platform';
import type { Item } from './item.ts';
import { toItems, type Checked } from './items.ts';
import { oldestKept, type Listing, type Row } from './rows.ts';
import { goesOnFrom, loadChoices, recall, remember, type Stretch } from './stretches.ts';

/** Fewer hidden items or actors than this cost little to check again. */
const FEWEST_HIDDEN = 25;

/** The rows to check in the stretches that follow one another from a place. Null if no stretch goes on from it. */
function passOver(
  listing: Listing,
  stretches: Stretch[],
  after: Row,
  limit: number,
  oldest: Date,
): Batch<Row, Row> | null {
  const candidates: Row[] = [];
  let [next, leftOut]: [Row | null, number] = [after, 0];
  for (const stretch of stretches) {
    if (!next || candidates.length >= limit) break;
    const place = next;
    if (!goesOnFrom(listing, stretch, place)) continue;
    for (const row of stretch.shown)
      if (listing.isBelow(row, place) && row.updatedAt >= oldest) candidates.push(row);
    next = stretch.to;
    leftOut += stretch.hidden;
  }
  if (next === after) return null;
  return candidates.length > limit
    ? { leftOut, ...batchOf(candidates.slice(0, limit), limit) }
    : { leftOut, candidates, next };
}

/** The stored rows after a place, down to the next stretch. */
async function readUpTo(
  context: Context,
  listing: Listing,
  stretches: Stretch[],
  after: Row,
  limit: number,
): Promise<Batch<Row, Row>> {
  const rows = await listing.read(context.platform, after, limit);
  const end = stretches.find(({ from }) => listing.isBelow(from, after))?.from;
  const at = end ? rows.findIndex((row) => listing.isBelow(row, end)) : -1;
  return end && at >= 0 ? { candidates: rows.slice(0, at), next: end, leftOut: 0 } : batchOf(rows, limit);
}

/** Checks the rows below `from` and down to `to`, and remembers them if some are hidden. */
async function checkStretch(
  context: Context,
  listing: Listing,
  { from, to }: Pick<Stretch, 'from' | 'to'>,
  check: (context: Context) => Promise<Checked>,
): Promise<Item[]> {
  const watch = await startWatch(context);
  if (!watch) return (await check(context)).items;
  const { userId, lastNumber } = listing.inbox;
  let isRemembered = false;
  try {
    // What the request has loaded so far, and what its replica has, may be older than the watch and the choices.
    const afresh = { watch, ...context, platform: await upToDate(context.platform), loaded: new Map() };
    const choices = await loadChoices(afresh, userId);
    const { items, hiddenItems: hidden, hiddenActors } = await check(afresh);
    const shown = items.map(({ key, updatedAt, number }) => ({ key, updatedAt, number }));
    isRemembered =
      hidden + hiddenActors > 0 &&
      remember(context.platform, listing, { from, to, shown, hidden, watch, choices, lastNumber });
    return items;
  } finally {
    if (!isRemembered) watch.end();
  }
}

interface Wanted {
  start: Row;
  items: number;
  /** Of each grouped item. */
  actors: number;
}

/** Hidden rows count against the budget even if they are remembered, though a remembered stretch is always passed over whole. */
export async function findItems(
  context: Context,
  listing: Listing,
  wanted: Wanted,
): Promise<Walked<Item, Row>> {
  const stretches = await recall(context, listing);
  let hasMetHidden = stretches.length > 0;
  /** For a batch of stored rows: the place down to which it has been checked, and the row that ends the listing. */
  let progress: { from: Row; last?: Row } | null = null;

  async function source(after: Row, limit: number): Promise<Batch<Row, Row>> {
    const known = passOver(listing, stretches, after, limit, oldestKept(context.platform.config));
    const batch = known ?? (await readUpTo(context, listing, stretches, after, limit));
    progress = known ? null : { from: after, last: batch.next ? undefined : batch.candidates.at(-1) };
    return batch;
  }

  async function keep(rows: Row[]): Promise<Item[]> {
    async function check(within: Context): Promise<Checked> {
      const checked = await toItems(within, listing.inbox, rows, wanted.actors);
      const items = listing.isOfUnread ? checked.items.filter(({ isUnread }) => isUnread) : checked.items;
      return { ...checked, items, hiddenItems: rows.length - items.length };
    }
    if (!progress) return (await check(context)).items;
    const last = rows.at(-1) as Row;
    const bounds = { from: progress.from, to: last === progress.last ? null : last };
    progress.from = last;
    if (hasMetHidden) return checkStretch(context, listing, bounds, check);
    // A usual inbox pays nothing for a watch. So the first rows that need one are checked twice, and the budget pays once.
    const { items, hiddenItems, hiddenActors } = await check(context);
    hasMetHidden = hiddenItems + hiddenActors >= FEWEST_HIDDEN;
    return hasMetHidden
      ? checkStretch({ ...context, budget: new Budget(context.budget.meter) }, listing, bounds, check)
      : items;
  }

  return walk(context.budget, { start: wanted.start, source, keep }, wanted.items);
}
