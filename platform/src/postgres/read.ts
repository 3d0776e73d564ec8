import { batched, slicesOf } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import type { Database } from './database.ts';
import { numbered, type NamedSql } from './named.ts';
import { toColumns, toText, type Statement, type Value } from './statement.ts';

export type Read<Row> = (db: Database, values: Record<string, Value>) => Promise<Row[]>;

interface Batching {
  /** How many calls one statement holds. A long read takes few, or it would keep one connection busy while the others idle. */
  mostCalls?: number;
  /** A short read shares its connection with the loaders' statements. */
  isShort?: boolean;
}

/**
 * Makes a read with named parameters. The calls of one turn of the event loop are sent as a single statement. That halves
 * what a short read costs, and the statement still starts after every one of its callers did. Calls with the same values
 * are read once, which makes a hot list cheap. They share their rows, so none may change those.
 */
export function defineRead<Row extends object>(sql: NamedSql & Batching): Read<Row> {
  const { mostCalls = 16, isShort = false } = sql;
  const { statement, types, valuesIn } = numbered<Row>(sql);
  const columns = types.map((_type, index) => `p${index + 1}`);
  const joined: Statement<Row & { call: number }> = {
    name: `${statement.name}-together`,
    text: `SELECT calls.call, answer.* FROM (
        SELECT call::int, ${columns.map((column, index) => `${column}::${types[index]}`).join()}
        FROM unnest(${columns.map((_column, index) => `$${index + 1}::text[]`).join()})
          WITH ORDINALITY AS given (${columns.join()}, call) OFFSET 0
      ) AS calls, LATERAL (${statement.text.replaceAll(/\$(\d+)/g, 'calls.p$1')} OFFSET 0) AS answer`,
  };

  type Call = { values: Value[]; texts: string[]; key: string };

  function send(db: Database, calls: Call[]): Promise<Row[]>[] {
    // Citus routes a statement by its parameters, so there the calls cannot be joined in this way.
    if (!db.isPlain) return calls.map(({ values }) => db.lookUp(statement, ...values));
    if (mostCalls === 1) return calls.map(({ texts }) => db.query(statement, ...texts));
    const answers = db[isShort ? 'lookUp' : 'query'](
      joined,
      ...toColumns(calls.map(({ texts }) => texts)),
    ).then((rows) => {
      const byCall = calls.map((): Row[] => []);
      for (const row of rows) byCall[row.call - 1]?.push(row);
      return byCall;
    });
    return calls.map(async (_call, index) => (await answers)[index] ?? []);
  }

  const loaderOf = oncePer((db: Database) =>
    batched<Call, Promise<Row[]>>(Infinity, (calls) => {
      const distinct = [...new Map(calls.map((call) => [call.key, call])).values()];
      const sent = slicesOf(distinct, mostCalls).flatMap((some) => send(db, some));
      const answers = new Map(distinct.map(({ key }, index) => [key, sent[index]]));
      return Promise.resolve(calls.map(({ key }) => answers.get(key) as Promise<Row[]>));
    }),
  );
  return async (db, byName) => {
    const values = valuesIn(byName) as Value[];
    const texts = values.map(toText);
    return loaderOf(db)({ values, texts, key: texts.join('\0') });
  };
}
