import type { Config } from '../settings/config.ts';
import { Outage } from '../errors/outage.ts';
import type { Platform } from '../platform.ts';
import { IMPORT_LOCK } from '../postgres/locks.ts';
import type { Statement } from '../postgres/statement.ts';

export type StagedValue = string | number | bigint | boolean | string[] | null;

/** Which of a kind's stored rows a file lacks. */
export interface Comparison {
  /** A query for the stored rows. It has the key's columns, of which `user_id` is the row's owner. */
  stored: string;
  /** A FROM clause with the key's columns, for the file's rows. */
  given: string;
  key: string;
  /** A query like `stored`, for rows that the file has and calls deleted. */
  deleted?: string;
  /** The columns that tell a reader which row it is, if not the key's. */
  shown?: string;
}

/** One import's transaction. */
export interface ImportSession {
  readonly config: Config;
  /** Returns how many rows the statement touched. */
  run(sql: string): Promise<number>;
  /** Counts the rows of a FROM clause. */
  count(from: string): Promise<number>;
  /** Creates or replaces a table that lasts for this file, and returns its size. */
  derive(name: string, select: string): Promise<number>;
  /** As `derive`, for values that SQL cannot compute: `toRows` gives the table's rows for each row of the query. */
  deriveRows<Row>(
    name: string,
    columns: string,
    select: string,
    toRows: (row: Row) => StagedValue[][],
  ): Promise<void>;
  /** For `--id-map`: a query for the app's id of each thing, the subject of its owner or null, and its id in the API. */
  mapIds(kind: string, select: string): Promise<void>;
  /** SQL for an unused id, from SQL for a row number that is at most `count`. */
  newIds(rowNumber: string, count: number): string;
}

/** The transaction while one file's valid rows are in the temporary table `staged`. */
export interface BulkSession extends ImportSession {
  /** The stored rows are to become equal to the file. */
  readonly isSync: boolean;
  readonly isExport: boolean;
  /** As in `StageOptions`. */
  readonly isOwnList: boolean;
  /** As its `Transfer` says. */
  readonly onlyHides: boolean;
  /** A reply to a post that is missing is to be kept, and is no bad row. */
  readonly keepsOrphans: boolean;
  /** Whether the header or any row has the column, even if empty. A column that the file lacks says nothing about stored rows. */
  hasColumn(column: string): boolean;
  /** For rows that let someone see more. It stops the import if the file has a column that may say otherwise, unread. */
  refuseUnknownColumns(): void;
  /** Tells the operator something about the file. */
  note(text: string): void;
  /** Reports the (line, fault) rows that the query gives, takes those lines out of `staged`, and returns their number. */
  reject(select: string): Promise<number>;
  /**
   * Fills the table `gone` with the stored rows that the caller must end, and returns how many. It is empty without
   * `--sync`, and the import stops if it has too many.
   */
  findGone(rows: Comparison): Promise<number>;
  /** In a dry run of `--sync`, prints the first of the query's rows after a verb such as `add`. A bigint is an account, and is shown by subject. */
  show(fate: string, select: string): Promise<void>;
}

/** How many rows met each fate, such as `imported`. The keys are printed in the report, so write their nouns in the plural. */
export type Tally = Record<string, number>;

/** A pattern for the digits in an id of the API, which a bigint can hold. */
export const API_ID_DIGITS = String.raw`(\d{1,18}|[1-8]\d{18})`;

export const isoTimeSql = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

const tryImportLock: Statement<{ free: boolean }> = {
  name: 'try-import-lock',
  text: `SELECT pg_try_advisory_xact_lock_shared(${IMPORT_LOCK}) AS free`,
};

/** Throws while an import runs. A sweep would miss the rows that the import has yet to commit, so it must wait. */
export async function requireNoImport({ db }: Platform): Promise<void> {
  const [lock] = await db.coordinator.query(tryImportLock);
  if (!lock?.free) throw new Outage('Waiting for an import to finish');
}
