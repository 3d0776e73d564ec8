import DataLoader from 'dataloader';

/** Behind a call that is slow, the next batch waits no longer than this. */
const LONGEST_WAIT_MS = 2;

/**
 * Joins the keys of one turn of the event loop into one store call. While a call is out, the next batch keeps growing,
 * so each key costs less as the load rises. A call still starts after all of its keys were asked for.
 */
export function batched<Key, Value>(
  most: number,
  call: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  let out = 0;
  const held: (() => void)[] = [];
  let timer: NodeJS.Timeout | undefined;
  const sendHeld = (): void => {
    clearTimeout(timer);
    for (const send of held.splice(0)) send();
  };
  const loader = new DataLoader<Key, Value>(
    (keys) => {
      out++;
      return call(keys).finally(() => --out === 0 && sendHeld());
    },
    {
      cache: false,
      maxBatchSize: most,
      batchScheduleFn(send) {
        if (out === 0) setImmediate(send);
        else if (held.push(send) === 1) timer = setTimeout(sendHeld, LONGEST_WAIT_MS);
      },
    },
  );
  return (key) => loader.load(key);
}
