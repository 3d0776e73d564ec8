// Postgres knows only numbered parameters. Names let a statement be put together from parts that several files have written.
import type { Statement } from './statement.ts';

/** The SQL type of each parameter, by its name. One that the text does not use is left out of the statement. */
export type Types = Record<string, string>;

/** A Statement whose texts name their parameters, as in `:readerId`. */
export interface NamedSql {
  name: string;
  types: Types;
  text: string;
  sharded?: string;
  /**
   * For a short read whose first parameter names the owner of all its rows, or is a list of owners. On Citus, `text` then
   * runs on each owner's shard, which is far cheaper; see `node-reads.ts`.
   */
  ofEach?: true;
}

export interface Numbered<Row> {
  statement: Statement<Row>;
  /** Of $1, $2 and so on. */
  types: string[];
  valuesIn: (byName: Record<string, unknown>) => unknown[];
}

/** A cast, such as `::text`, is no parameter. */
const PARAMETER = /(?<![:\w]):(\w+)/g;

export function numbered<Row>({ name, types, text, sharded, ofEach }: NamedSql): Numbered<Row> {
  const used = new Set(Array.from(text.matchAll(PARAMETER), (match) => match[1]));
  const names = Object.keys(types).filter((each) => used.has(each));
  const ordered = names.map((each) => String(types[each]));
  const number = (sql: string): string =>
    sql.replaceAll(PARAMETER, (whole, each: string) => {
      const at = names.indexOf(each);
      return at < 0 ? whole : `$${at + 1}::${ordered[at]}`;
    });
  const statement: Statement<Row> = { name, text: number(text), sharded: sharded && number(sharded) };
  if (ofEach) statement.ofEach = { lists: ordered[0] === 'bigint[]' ? 1 : 0, ownerAt: 0 };
  return {
    statement,
    types: ordered,
    valuesIn: (byName) =>
      names.map((each) => {
        const value = byName[each];
        if (value === undefined) throw new Error(`The statement ${name} was given no ${each}`);
        return value;
      }),
  };
}
