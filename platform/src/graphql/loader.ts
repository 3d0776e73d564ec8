import { batched } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import { isNodeDown } from '../errors/outage.ts';
import type { Platform } from '../platform.ts';
import type { Database } from '../postgres/database.ts';
import { byOwners, toColumns, type Statement } from '../postgres/statement.ts';
import { perRequest, type Context } from './context.ts';

export interface Loader<Key, Value> {
  /** Loads a value once in a request. */
  (context: Context, key: Key): Promise<Value | null>;
  /** Loads a value as it is now, for work outside a request. */
  fresh(platform: Platform, key: Key): Promise<Value | null>;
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
  async function fetchAll(db: Database, wanted: readonly Wanted[]): Promise<(Value | null | Error)[]> {
    const keys = new Map(wanted);
    let found: Map<unknown, Value | null | Error>;
    try {
      const values = await spec.fetch(db, [...keys.values()]);
      found = new Map(values.map((value) => [identify(spec.keyOf(value)), value]));
    } catch (error) {
      if (!isNodeDown(error)) throw error;
      // One request's key on a node that is down must not fail the other requests.
      const alone = async (one: Wanted): Promise<[unknown, Value | null | Error]> => [
        one[0],
        keys.size === 1 ? (error as Error) : ((await fetchAll(db, [one]))[0] ?? null),
      ];
      found = new Map(await Promise.all([...keys].map(alone)));
    }
    return wanted.map(([id]) => found.get(id) ?? null);
  }
  const sharedLoader = oncePer((db: Database) =>
    batched<Wanted, Value | null>(2000, (wanted) => fetchAll(db, wanted)),
  );
  const answers = perRequest(() => new Map<unknown, Promise<Value | null>>());
  const fresh = (platform: Platform, key: Key): Promise<Value | null> =>
    sharedLoader(platform.db)([identify(key), key]);
  const load = (context: Context, key: Key): Promise<Value | null> => {
    const known = answers(context);
    const id = identify(key);
    let answer = known.get(id);
    if (!answer) known.set(id, (answer = sharedLoader(context.platform.db)([id, key])));
    return answer;
  };
  return Object.assign(load, { fresh });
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

export interface CountLoader<Key> {
  (context: Context, key: Key): Promise<number>;
  fresh(platform: Platform, key: Key): Promise<number>;
}

/** Reads a stored count. A key with no row counts 0, and so does one whose count has drifted below that. */
export function defineCount<Key>(load: Loader<Key, { count: number }>): CountLoader<Key> {
  const orZero = (row: { count: number } | null): number => Math.max(0, row?.count ?? 0);
  return Object.assign((context: Context, key: Key) => load(context, key).then(orZero), {
    fresh: (platform: Platform, key: Key) => load.fresh(platform, key).then(orZero),
  });
}

/** Reads a count that is stored in a column of a table with one row for each `user_id`. */
export function defineAccountCount(table: string, column: string): CountLoader<bigint> {
  const select = `SELECT user_id AS id, ${column} AS count FROM ${table}`;
  const statement = byOwners<{ id: bigint; count: number }>(`read-${table}`, select, 'user_id');
  return defineCount(defineLoader({ fetch: (db, ids) => db.lookUp(statement, ids), keyOf: (row) => row.id }));
}
