import { batched } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import type { Database } from './database.ts';
import { toColumns, toText, type Statement, type Value } from './statement.ts';

/**
 * Runs a read once for each call, but sends the calls of one turn of the event loop as a single statement. That
 * halves what a short read costs, and the statement still starts after every one of its callers did.
 * Calls with the same values are read once, which makes a hot list cheap. They share their rows, so none may change those.
 * `types` are the SQL types of $1, $2 and so on. A statement holds up to `mostCalls` calls; a long one keeps one
 * connection busy while the others idle. One that `isShort` shares its connection with the loaders' statements.
 */
export function together<Row extends object>(
  statement: Statement<Row>,
  types: string[],
  { mostCalls = 16, isShort = false } = {},
): (db: Database, ...values: Value[]) => Promise<Row[]> {
  const columns = types.map((_type, index) => `p${index + 1}`);
  const joined: Statement<Row & { call: number }> = {
    name: `${statement.name}-together`,
    text: `SELECT calls.call, answer.* FROM (
        SELECT call::int, ${columns.map((column, index) => `${column}::${types[index]}`).join()}
        FROM unnest(${columns.map((_column, index) => `$${index + 1}::text[]`).join()})
          WITH ORDINALITY AS given (${columns.join()}, call) OFFSET 0
      ) AS calls, LATERAL (${statement.text.replaceAll(/\$(\d+)/g, 'calls.p$1')} OFFSET 0) AS answer`,
  };

  function send(db: Database, calls: string[][]): Promise<Row[]>[] {
    // Citus routes a statement by its parameters, so there the calls cannot be joined in this way.
    if (!db.isPlain) return calls.map((texts) => db.lookUp(statement, ...texts));
    const answers = db[isShort ? 'lookUp' : 'query'](joined, ...toColumns(calls)).then((rows) => {
      const byCall = calls.map((): Row[] => []);
      for (const row of rows) byCall[row.call - 1]?.push(row);
      return byCall;
    });
    return calls.map(async (_call, index) => (await answers)[index] ?? []);
  }

  const loaderOf = oncePer((db: Database) =>
    batched<string[], Promise<Row[]>>(Infinity, (calls) => {
      const keys = calls.map((texts) => texts.join('\0'));
      const distinct = [...new Map(keys.map((key, index) => [key, calls[index] as string[]]))];
      const answers = new Map<string, Promise<Row[]>>();
      while (distinct.length > 0) {
        const some = distinct.splice(0, mostCalls);
        const sent = send(
          db,
          some.map(([, texts]) => texts),
        );
        for (const [index, [key]] of some.entries()) answers.set(key, sent[index] as Promise<Row[]>);
      }
      return Promise.resolve(keys.map((key) => answers.get(key) as Promise<Row[]>));
    }),
  );
  return async (db, ...values) => loaderOf(db)(values.map(toText));
}
