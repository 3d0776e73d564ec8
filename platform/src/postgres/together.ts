import { batched } from '../batch.ts';
import { oncePer } from '../once-per.ts';
import type { Database } from './database.ts';
import type { Statement } from './statement.ts';

type Value = string | number | boolean | bigint | bigint[] | string[] | Date;

/** A text in a list is quoted, or the word null would be no text. */
const toItem = (item: bigint | string): bigint | string =>
  typeof item === 'string' ? JSON.stringify(item) : item;

const toText = (value?: Value): string =>
  Array.isArray(value)
    ? `{${value.map(toItem).join()}}`
    : value instanceof Date
      ? value.toISOString()
      : String(value);

/**
 * Runs a read once for each call, but sends the calls of one turn of the event loop as a single statement. That
 * halves what a short read costs, and the statement still starts after every one of its callers did.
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

  const loaderOf = oncePer((db: Database) =>
    batched<Value[], Row[]>(mostCalls, async (calls) => {
      const rows = await db[isShort ? 'lookUp' : 'query'](
        joined,
        ...types.map((_type, index) => calls.map((values) => toText(values[index]))),
      );
      const answers = calls.map((): Row[] => []);
      for (const row of rows) answers[row.call - 1]?.push(row);
      return answers;
    }),
  );
  // Citus routes a statement by its parameters, so there each call goes alone.
  return (db, ...values) => (db.isPlain ? loaderOf(db)(values) : db.query(statement, ...values));
}
