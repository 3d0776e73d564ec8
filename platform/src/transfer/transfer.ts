// An import is set-based SQL over a staged file, so Node's memory stays flat. The command reads a file of any format into
// the temporary table `staged`, and a Transfer then rejects, compares and stores those rows with a few statements. What a
// sync deletes is erased by the same events and sweeps as after a mutation.
import type { Config } from '../settings/config.ts';
import type { BulkSession, StagedValue, Tally } from './bulk.ts';

/** Why one row of a file cannot be imported. */
export class RowFault extends Error {}

/** One row of a file, read by column. A method throws a RowFault if the cell is not of its type. */
export interface ImportRow {
  /** Whether the cell has a value, which may be an empty list. */
  has(column: string): boolean;
  /** An account's subject; it must be there. */
  name(column: string): string;
  text(column: string): string | undefined;
  /** An id that the app has given something other than an account. */
  key(column: string): string | undefined;
  /** One such id, or a JSON or Postgres array of them. */
  keys(column: string): string[];
  boolean(column: string): boolean | null;
  /** The value of the first pattern that the cell matches. `expected` names the choices in a fault. */
  choice<Value>(column: string, choices: [RegExp, Value][], expected: string): Value | null;
  list(column: string): string[];
  /** A JSON value, or text that holds one. */
  json(column: string): unknown;
  /** As ISO 8601. */
  time(column: string): string | null;
  /** As ISO 8601; it must not be in the future. */
  pastTime(column: string): string | null;
  /** As Unix milliseconds with a fraction; it must not be in the future. */
  pastMs(column: string): number | null;
  /** The `fanline_id` that an export gives a row. */
  id(parse: (text: string) => bigint | null): bigint | null;
}

export interface StageOptions {
  config: Config;
  /** Without its folder. */
  fileName: string;
  /** The file is one account's own list, under `--as`. */
  isOwnList: boolean;
  /** The file is part of an export, whose rows a release of Fanline has already accepted. */
  isExport: boolean;
}

/** One kind of file that `fanline import` reads and `fanline export` writes. */
export interface Transfer {
  name: string;
  /** The file's columns, each with the other names that a header may give it. The required ones come first. */
  columns: Record<string, string[]>;
  required: number;
  /** Further names for columns, which depend on what else the header has. They count last. */
  moreHeaders?(found: string[]): Record<string, string[]>;
  /** Columns that are read only from an export, or if `--columns` names them, each with the reason. */
  onlyIfAsked?: Record<string, string>;
  /** The headers, and the file name in a Mastodon export, that only this kind has. They stop its import as another kind. */
  signs?: { headers: string[]; file: string };
  /** Its rows can only hide things, as blocks do. So no unknown column and no bad optional cell keeps one out. */
  onlyHides?: boolean;
  /** Whether this row only hides things, as a ban does, so that no bad optional cell keeps it out. */
  rowOnlyHides?(row: ImportRow): boolean;
  /** Its rows protect people, so `--skip-invalid` drops none. Only `--rejects`, which keeps them, sets bad ones aside. */
  isNeverSkipped?: boolean;
  /** Its required columns come in one usual order, as a pair of accounts does, so the file needs no header. */
  isPair: boolean;
  /** A row may start with words that a person has chosen, such as `#tea` or `Close pals`. */
  hasOwnWords?: boolean;
  /** The columns of the temporary table `staged`, after `line`, with their SQL types. */
  staged: Record<string, string>;
  /** Checks a row and gives its values for `staged`. */
  stage(row: ImportRow, options: StageOptions): StagedValue[];
  /** Gives the values of a bad row, if `load` must know of it. If this throws, it is called again with no row. */
  stageBad?(row: ImportRow | null, isWhole: boolean): StagedValue[] | undefined;
  /** Moves the staged rows into the feature's tables. Under `--sync` it also updates and ends stored ones. */
  load(session: BulkSession): Promise<Tally>;
  /**
   * A query for the exported rows, under the names in `columns`. With `ownerId` it gives that account's own rows, for
   * the person to read, and so nothing that is another's secret.
   */
  exportSql(ownerId?: bigint): string;
}

/** Ends the WHERE clause of an `exportSql`. */
export const ofOwnerSql = (column: string, ownerId?: bigint): string =>
  ownerId === undefined ? '' : `AND ${column} = ${ownerId}`;

/** Header names, in lower case and with no punctuation, from a list with spaces between them. */
export const headers = (list: string): string[] => list.split(' ');

export const CREATED_AT_HEADERS = headers(
  'created createdon creationdate insertedat timestamp time date datetime',
);
