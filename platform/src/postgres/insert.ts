import type { Platform } from '../platform.ts';
import type { Transaction } from './database.ts';
import { placeholders, toColumns } from './statement.ts';

/** Each row's own values come first, and then the `shared` ones, which are sent once. */
type Insert<Row> = (
  platform: Platform,
  tx: Transaction,
  rows: unknown[][],
  shared?: unknown[],
) => Promise<Row[]>;

/**
 * Makes an INSERT of many rows, for which `sqlOf` gets the SQL that gives them. On plain Postgres one plan serves any number of
 * rows. Citus routes only a list of values well.
 */
export function defineInsert<Row extends object>(
  name: string,
  sqlOf: (rows: string) => string,
  types: string[],
  sharedTypes: string[] = [],
): Insert<Row> {
  const cast = (some: string[], first: number, ending = ''): string[] =>
    some.map((type, at) => `$${first + at}::${type}${ending}`);
  const sharedSql = cast(sharedTypes, 1);
  const first = sharedTypes.length + 1;
  const text = sqlOf(`SELECT ${['*', ...sharedSql].join()} FROM unnest(${cast(types, first, '[]').join()})`);
  return ({ db }, tx, rows, shared = []) => {
    if (rows.length === 0) return Promise.resolve([]);
    if (db.isPlain) return tx.query<Row>({ name, text }, ...shared, ...toColumns(rows));
    const values = rows.map(
      (_row, at) => `(${[placeholders(types.length, first + at * types.length), ...sharedSql].join()})`,
    );
    return tx.query<Row>({ text: sqlOf(`VALUES ${values.join()}`) }, ...shared, ...rows.flat());
  };
}
