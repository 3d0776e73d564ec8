import DataLoader from 'dataloader';

/** Joins the keys of one turn of the event loop into store calls of up to `most`. A call starts after all its keys were asked for. */
export function batched<Key, Value>(
  most: number,
  call: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(call, { cache: false, maxBatchSize: most, batchScheduleFn: setImmediate });
  return (key) => loader.load(key);
}
