import pg from 'pg';
import type { Prisma } from '@fanline/prisma';

/** SQL for `query`. It costs a quarter of what the same read does through Prisma, so hot paths use it. */
export interface Statement<Row> {
  /** Postgres plans a named statement once for each connection. Leave the name out if the text varies. */
  name?: string;
  text: string;
  /** The same statement within Citus's rules, where `text` breaks them. */
  sharded?: string;
  /** Lets `lookUp` run `text` on each owner's shard, which is far cheaper on Citus; see `node-reads.ts`. */
  ofEach?: OfEach;
  /** Lets `lookUp` read tables that Citus keeps on its coordinator. The statement may use no others. */
  isUnsharded?: true;
  /** Carries the row type; never set. */
  row?: Row;
}

/** For a read that needs only the rows of the owners that it names, and tables that every node has. */
export interface OfEach {
  /** How many of the statement's first parameters are lists, with an item for each key. A shard gets only its own keys. */
  lists: number;
  /** The zero-based place of the parameter that has the owner's id, or the list of those. */
  ownerAt: number;
}

/** A read of the rows whose `owner` column is one of the ids in $1. `select` ends with the table, and `ending` follows the condition. */
export const byOwners = <Row>(name: string, select: string, owner: string, ending = ''): Statement<Row> => ({
  name,
  text: `${select} WHERE ${owner} = ANY($1::bigint[]) ${ending}`,
  ofEach: { lists: 1, ownerAt: 0 },
});

/** A statement with the values of its parameters. */
export type Call<Row = object> = [Statement<Row>, ...unknown[]];

export interface Queries {
  query<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]>;
}

/** The one way to Postgres. The database has it, and so has each transaction. */
export interface Sql extends Queries {
  /** For ordinary reads and writes. */
  prisma: Prisma.TransactionClient;
}

export type Value = string | number | boolean | bigint | bigint[] | string[] | Date;

/** A text in a list is quoted, or the word null would be no text. */
const toItem = (item: bigint | string): bigint | string =>
  typeof item === 'string' ? `"${item.replaceAll(/["\\]/g, '\\$&')}"` : item;

/** A value as Postgres reads it. */
export const toText = (value?: Value): string =>
  Array.isArray(value)
    ? `{${value.map(toItem).join()}}`
    : value instanceof Date
      ? value.toISOString()
      : String(value);

export const columnOf = (field: string): string => field.replaceAll(/[A-Z]/g, '_$&').toLowerCase();

/** A select list in the shape of a Prisma model, from its `ScalarFieldEnum`. With the prefix `author.`, it is a nested object. */
export const columnsOf = (model: Record<string, string>, table: string, prefix = ''): string =>
  Object.keys(model)
    .map((field) => `${table}.${columnOf(field)} AS "${prefix}${field}"`)
    .join(', ');

/** `$3, $4` for two values from the third on. */
export const placeholders = (count: number, first = 1): string =>
  Array.from({ length: count }, (_, index) => `$${first + index}`).join(', ');

/** A VALUES list for rows whose values are passed as `...rows.flat()`. Citus inserts these far faster than an unnest. */
export const valuesOf = (rows: unknown[][]): string =>
  `VALUES ${rows.map((row, index) => `(${placeholders(row.length, index * row.length + 1)})`).join(', ')}`;

/** The array parameters of a statement over keys: one for each part. */
export const toColumns = <Part>(keys: readonly Part[][]): (Part | undefined)[][] =>
  (keys[0] ?? []).map((_part, index) => keys.map((key) => key[index]));

/**
 * `=` for each column of a key, for a DELETE or UPDATE that joins its table to a list of keys. Postgres can neither hash nor
 * merge this form, so it probes the index for each key, even if its statistics say that the table is empty.
 */
export const probeSql = (columns: string[], values: string[]): string =>
  columns.map((column, index) => `${column} = ANY(ARRAY[${values[index]}])`).join(' AND ');

/** SQL for the keys of a statement whose parameters are `toColumns`. `key` gives the SQL type of each column. */
function keysSql(
  key: Record<string, string>,
): Record<'wanted' | 'isWanted' | 'isProbed' | 'mayBeWanted', string> {
  const parts = Object.entries(key).map(([column, type], index) => ({
    column,
    name: `part${index}`,
    array: `$${index + 1}::${type}[]`,
  }));
  return {
    wanted: `unnest(${parts.map(({ array }) => array).join()}) AS wanted (${parts.map(({ name }) => name).join()})`,
    isWanted: parts.map(({ column, name }) => `${column} = ${name}`).join(' AND '),
    isProbed: probeSql(
      Object.keys(key),
      parts.map(({ name }) => name),
    ),
    mayBeWanted: parts.map(({ column, array }) => `${column} = ANY(${array})`).join(' AND '),
  };
}

/**
 * Reads rows by key, with one array parameter for each key column. `ending` is for a key that can have several rows.
 * Plain Postgres would probe every combination of several ANY lists, and Citus cannot route a join with unnest.
 * The Citus form may match other combinations too, so callers pick rows by key. `ownerAt` is the place in the key of
 * the column by which the table is sharded; null if it is not there.
 */
export function byKeys<Row>(
  name: string,
  columns: string,
  table: string,
  key: Record<string, string>,
  ending?: string,
  ownerAt: number | null = 0,
): Statement<Row> {
  const { wanted, isWanted, mayBeWanted } = keysSql(key);
  const select = `SELECT ${columns} FROM ${table} WHERE`;
  return {
    name,
    text: `SELECT found.* FROM ${wanted}, LATERAL (${select} ${isWanted} ${ending ?? 'LIMIT 1'}) found`,
    sharded: `${select} ${mayBeWanted} ${ending ?? ''}`,
    ofEach: ownerAt === null ? undefined : { lists: Object.keys(key).length, ownerAt },
  };
}

/** Deletes exactly the rows with the given keys, and returns their `columns`. */
export function deleteByKeys<Row>(
  name: string,
  columns: string,
  table: string,
  key: Record<string, string>,
): Statement<Row> {
  const { wanted, isProbed, mayBeWanted } = keysSql(key);
  return {
    name,
    text: `DELETE FROM ${table} USING ${wanted} WHERE ${isProbed} RETURNING ${columns}`,
    sharded: `DELETE FROM ${table} WHERE ${mayBeWanted} AND (${Object.keys(key).join()}) IN (SELECT * FROM ${wanted}) RETURNING ${columns}`,
  };
}

/** Rows as one `json` parameter. */
export const toJson = (rows: object[]): string =>
  JSON.stringify(rows, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value));

export const { escapeLiteral } = pg;
