import { batched, slicesOf } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import { isNodeDown } from '../errors/outage.ts';
import type { Platform } from '../platform.ts';
import type { Database } from '../postgres/database.ts';
import { toColumns, type Statement } from '../postgres/statement.ts';
import { perRequest, type Context } from './context.ts';

const KEYS_IN_A_CALL = 2000;

export interface Loader<Key, Value> {
  /** Loads a value once in a request. */
  (context: Context, key: Key): Promise<Value | null>;
  /** The same for a page's keys, at the cost of one promise. */
  many: (context: Context, keys: Key[]) => Promise<(Value | null)[]>;
  /** Loads a value as it is now, for work outside a request. */
  fresh: (platform: Platform, key: Key) => Promise<Value | null>;
  freshMany: (platform: Platform, keys: Key[]) => Promise<(Value | null)[]>;
}

/**
 * One store call serves every key that any request asks for in the same turn of the event loop. The call starts
 * after all of those requests began, and only the request itself remembers the answer, so nobody reads the past.
 */
export function defineLoader<Key, Value>(spec: {
  fetch(db: Database, keys: readonly Key[]): Promise<Value[]>;
  keyOf(value: Value): Key;
}): Loader<Key, Value> {
  const identify = (key: Key): unknown => (Array.isArray(key) ? key.join(':') : key);
  type Wanted = [id: unknown, key: Key];
  type Found = Map<unknown, Value | Error>;
  async function fetchInto(found: Found, db: Database, keys: Key[]): Promise<void> {
    try {
      for (const value of await spec.fetch(db, keys)) found.set(identify(spec.keyOf(value)), value);
    } catch (error) {
      if (!isNodeDown(error)) throw error;
      // One request's key on a node that is down must not fail the other requests.
      if (keys.length === 1) found.set(identify(keys[0] as Key), error as Error);
      else await Promise.all(keys.map((key) => fetchInto(found, db, [key])));
    }
  }
  const askOf = oncePer((db: Database) =>
    batched<Wanted[], Found>(Infinity, async (asks) => {
      const found: Found = new Map();
      const keys = new Map<unknown, Key>();
      for (const wanted of asks) for (const [id, key] of wanted) keys.set(id, key);
      await Promise.all(
        slicesOf([...keys.values()], KEYS_IN_A_CALL).map((some) => fetchInto(found, db, some)),
      );
      return asks.map(() => found);
    }),
  );
  function valueIn(found: Found, id: unknown): Value | null {
    const value = found.get(id) ?? null;
    if (value instanceof Error) throw value;
    return value;
  }

  const answersOf = perRequest(() => new Map<unknown, Promise<Found>>());
  /** For each key, the answer that holds it. Those that the request has not asked for yet share a new one. */
  function answersFor(context: Context, wanted: Wanted[]): Promise<Found>[] {
    context.budget.meter.countKeys(wanted.length);
    const answers = answersOf(context);
    const unasked = wanted.filter(([id]) => !answers.has(id));
    if (unasked.length > 0) {
      const answer = askOf(context.platform.db)(unasked);
      for (const [id] of unasked) answers.set(id, answer);
    }
    return wanted.map(([id]) => answers.get(id) as Promise<Found>);
  }

  function load(context: Context, key: Key): Promise<Value | null> {
    const id = identify(key);
    return (answersFor(context, [[id, key]])[0] as Promise<Found>).then((found) => valueIn(found, id));
  }
  async function many(context: Context, keys: Key[]): Promise<(Value | null)[]> {
    const wanted = keys.map((key): Wanted => [identify(key), key]);
    const answers = answersFor(context, wanted);
    const distinct = [...new Set(answers)];
    const settled = await Promise.all(distinct);
    const found = new Map(distinct.map((answer, at) => [answer, settled[at]]));
    return wanted.map(([id], at) => valueIn(found.get(answers[at] as Promise<Found>) as Found, id));
  }
  async function freshMany({ db }: Platform, keys: Key[]): Promise<(Value | null)[]> {
    const wanted = keys.map((key): Wanted => [identify(key), key]);
    const found = await askOf(db)(wanted);
    return wanted.map(([id]) => valueIn(found, id));
  }
  const fresh = async (platform: Platform, key: Key): Promise<Value | null> =>
    (await freshMany(platform, [key]))[0] ?? null;
  return Object.assign(load, { many, fresh, freshMany });
}

/** A loader over a statement that takes one array for each part of the key, as `byKeys` makes it. */
export const defineRowLoader = <Key extends (bigint | string)[], Row extends object>(
  statement: Statement<Row>,
  keyOf: (row: Row) => Key,
): Loader<Key, Row> =>
  defineLoader<Key, Row>({
    fetch: (db, keys) => db.lookUp(statement, ...toColumns(keys)),
    keyOf,
  });

/** As `defineRowLoader`, for a key that is one text with colons between its parts. */
export const defineTextKeyLoader = <Row extends object>(
  statement: Statement<Row>,
  keyOf: (row: Row) => string,
): Loader<string, Row> =>
  defineLoader({
    fetch: (db, keys) => db.lookUp(statement, ...toColumns(keys.map((key) => key.split(':')))),
    keyOf,
  });

/** As `defineRowLoader`, for a key that can have several rows. */
export const defineRowsLoader = <Key extends (bigint | string)[], Row extends object>(
  statement: Statement<Row>,
  keyOf: (row: Row) => Key,
): Loader<Key, [Row, ...Row[]]> =>
  defineLoader<Key, [Row, ...Row[]]>({
    async fetch(db, keys) {
      const groups = new Map<string, [Row, ...Row[]]>();
      for (const row of await db.lookUp(statement, ...toColumns(keys))) {
        const id = keyOf(row).join(':');
        if (!groups.get(id)?.push(row)) groups.set(id, [row]);
      }
      return [...groups.values()];
    },
    keyOf: ([row]) => keyOf(row),
  });

/** A loader over a statement that takes a list of ids, as `byOwners` makes it. */
export const defineIdLoader = <Row extends { id: bigint }>(statement: Statement<Row>): Loader<bigint, Row> =>
  defineLoader({ fetch: (db, ids) => db.lookUp(statement, ids), keyOf: ({ id }) => id });
