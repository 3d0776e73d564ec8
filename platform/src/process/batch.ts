import DataLoader from 'dataloader';

const due: (() => void)[] = [];

/** All the batches of a turn start in one go, so that their store calls can share a socket write. */
export function inThisTurn(start: () => void): void {
  if (due.push(start) === 1) setImmediate(() => due.splice(0).forEach((each) => each()));
}

/**
 * Joins the keys of one turn of the event loop into store calls of up to `most`. A call starts after all its keys were asked
 * for. An Error among its values fails that key alone.
 */
export function batched<Key, Value>(
  most: number,
  call: (keys: readonly Key[]) => Promise<(Value | Error)[]>,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(call, { cache: false, maxBatchSize: most, batchScheduleFn: inThisTurn });
  return (key) => loader.load(key);
}

/** The items in order, in lists of up to `most`. */
export const slicesOf = <Item>(items: Item[], most: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / most) }, (_, at) => items.slice(at * most, (at + 1) * most));

/** A value for each item. Those that are not at hand, and so undefined, are loaded with one call. */
export async function loadLacking<Item, Value>(
  items: Item[],
  atHand: (item: Item) => Value | undefined,
  load: (lacking: Item[]) => Promise<Value[]>,
): Promise<Value[]> {
  const values = items.map(atHand);
  const lacking = items.filter((_item, at) => values[at] === undefined);
  const loaded = (lacking.length > 0 ? await load(lacking) : []).values();
  return values.map((value) => (value === undefined ? (loaded.next().value as Value) : value));
}
