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
   * For a short read whose first parameter names the owner of its rows, which is far cheaper on Citus; see `node-reads.ts`.
   * If that parameter is a list, this is the text for one item of it.
   */
  ofEach?: true | string;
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
  const number = (sql: string, casts = ordered): string =>
    sql.replaceAll(PARAMETER, (whole, each: string) => {
      const at = names.indexOf(each);
      return at < 0 ? whole : `$${at + 1}::${casts[at]}`;
    });
  const statement: Statement<Row> = { name, text: number(text), sharded: sharded && number(sharded) };
  if (ofEach === true) statement.ofEach = { text: statement.text, lists: 0 };
  else if (ofEach) statement.ofEach = { text: number(ofEach, ['bigint', ...ordered.slice(1)]) };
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
