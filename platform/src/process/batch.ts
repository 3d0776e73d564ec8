import DataLoader from 'dataloader';

const due: (() => void)[] = [];

/** All the batches of a turn start in one go, so that their store calls can share a socket write. */
export function inThisTurn(start: () => void): void {
  if (due.push(start) === 1) setImmediate(() => due.splice(0).forEach((each) => each()));
}

const LONGEST_GATHERING_MS = 5;

type Call<Key, Value> = (keys: readonly Key[]) => Promise<(Value | Error)[]>;

/**
 * Joins the keys of one turn of the event loop into store calls of up to `most`. A call starts after all its keys were asked
 * for. An Error among its values fails that key alone.
 */
export function batched<Key, Value>(
  most: number,
  call: Call<Key, Value>,
  schedule = inThisTurn,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(call, { cache: false, maxBatchSize: most, batchScheduleFn: schedule });
  return (key) => loader.load(key);
}

/**
 * As `batched`, for calls that cost far more than their keys. While calls are under way, new keys gather until those end, but
 * not for long. Otherwise answers that come one by one would split the requests into ever smaller batches.
 */
export function gathered<Key, Value>(most: number, call: Call<Key, Value>): (key: Key) => Promise<Value> {
  const waiting: (() => void)[] = [];
  let running = 0;
  let timer: NodeJS.Timeout | undefined;
  function release(): void {
    clearTimeout(timer);
    for (const start of waiting.splice(0)) inThisTurn(start);
  }
  async function counted(keys: readonly Key[]): Promise<(Value | Error)[]> {
    running++;
    try {
      return await call(keys);
    } finally {
      if (--running === 0) release();
    }
  }
  return batched(most, counted, (start) => {
    if (running === 0) inThisTurn(start);
    else if (waiting.push(start) === 1) timer = setTimeout(release, LONGEST_GATHERING_MS);
  });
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
  if (!values.includes(undefined)) return values as Value[];
  const loaded = await load(items.filter((_item, at) => values[at] === undefined));
  if (loaded.length === items.length) return loaded;
  let next = 0;
  return values.map((value) => (value === undefined ? (loaded[next++] as Value) : value));
}
