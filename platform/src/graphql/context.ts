import DataLoader from 'dataloader';
import type { Logger } from 'pino';
import type { Platform } from '../platform.ts';
import type { Statement } from '../stores/postgres.ts';
import { oncePer } from '../once-per.ts';
import type { Caller } from '../tokens.ts';

/** One request as the edge knows it. Subgraphs in the same process share `loaded`. */
export interface Request {
  id: string;
  caller: Caller;
  log: Logger;
  loaded: Map<object, unknown>;
}

export interface Context extends Request {
  platform: Platform;
}

/** Computes a value once in a request, or once after each of its mutations. */
export function perRequest<Value>(create: (context: Context) => Value): (context: Context) => Value {
  return (context) => {
    if (!context.loaded.has(create)) context.loaded.set(create, create(context));
    return context.loaded.get(create) as Value;
  };
}

export interface Loader<Key, Value> {
  (context: Context, key: Key): Promise<Value | null>;
  /** Outside a request. */
  fresh(platform: Platform, key: Key): Promise<Value | null>;
}

/**
 * One store call serves every key that any request asks for in the same turn of the event loop. The call starts
 * after all of those requests began, and only the request itself remembers the answer, so nobody reads the past.
 */
export function defineLoader<Key, Value>(spec: {
  fetch(platform: Platform, keys: readonly Key[]): Promise<Value[]>;
  keyOf(value: Value): Key;
  identify?(key: Key): unknown;
}): Loader<Key, Value> {
  const identify = (key: Key): unknown => spec.identify?.(key) ?? key;
  const sharedLoader = oncePer((platform: Platform) => {
    const loader: DataLoader<Key, Value | null, unknown> = new DataLoader(
      async (keys) => {
        loader.clearAll();
        const values = await spec.fetch(platform, keys);
        const found = new Map(values.map((value) => [identify(spec.keyOf(value)), value]));
        return keys.map((key) => found.get(identify(key)) ?? null);
      },
      { batchScheduleFn: setImmediate, cacheKeyFn: identify, maxBatchSize: 2000 },
    );
    return loader;
  });
  const answers = perRequest(() => new Map<unknown, Promise<Value | null>>());
  const fresh = (platform: Platform, key: Key): Promise<Value | null> => sharedLoader(platform).load(key);
  const load = (context: Context, key: Key): Promise<Value | null> => {
    const known = answers(context);
    const id = identify(key);
    let answer = known.get(id);
    if (!answer) known.set(id, (answer = fresh(context.platform, key)));
    return answer;
  };
  return Object.assign(load, { fresh });
}

type Pair = [bigint, bigint];

/** A loader over a statement made by `byPairs`. */
export const definePairLoader = <Row extends object>(
  statement: Statement<Row>,
  keyOf: (row: Row) => Pair,
): Loader<Pair, Row> =>
  defineLoader<Pair, Row>({
    fetch: ({ db }, pairs) =>
      db.query(
        statement,
        pairs.map(([a]) => a),
        pairs.map(([, b]) => b),
      ),
    keyOf,
    identify: ([a, b]) => `${a}:${b}`,
  });
