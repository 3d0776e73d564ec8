import type { Config } from '../config.ts';
import { Outage } from '../outage.ts';
import type { Platform } from '../platform.ts';
import { IMPORT_LOCK } from '../postgres/locks.ts';
import type { Statement } from '../postgres/statement.ts';

export type StagedValue = string | number | bigint | boolean | string[] | null;

/** One import's transaction. The file's valid rows are in the temporary table `staged`. */
export interface BulkSession {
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
  /** Tells the operator something about the file. */
  note(text: string): void;
  /** Reports the (line, fault) rows that the query gives and takes those lines out of `staged`. */
  reject(select: string): Promise<void>;
  /** SQL for an unused id, from SQL for a row number that is at most `count`. */
  newIds(rowNumber: string, count: number): string;
}

/** How many rows met each fate, such as `imported`. The keys are printed in the report. */
export type Tally = Record<string, number>;

export const isoTimeSql = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

const tryImportLock: Statement<{ free: boolean }> = {
  name: 'try-import-lock',
  text: `SELECT pg_try_advisory_xact_lock_shared(${IMPORT_LOCK}) AS free`,
};

/** Throws while an import runs. A sweep would miss the rows that the import has yet to commit, so it must wait. */
export async function requireNoImport({ db }: Platform): Promise<void> {
  const [lock] = await db.query(tryImportLock);
  if (!lock?.free) throw new Outage('Waiting for an import to finish');
}
