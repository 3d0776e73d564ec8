import { leasedIdSql } from '@fanline/platform';
import type { BulkConnection, BulkSession, Comparison, Config, StagedValue } from '@fanline/platform';
import { copyInto } from './copy.ts';
import type { Difference } from './difference.ts';
import type { IdLease } from './id-lease.ts';
import type { ImportOptions } from './options.ts';

/** Why this role cannot import; null if it can. */
export async function importFault(client: BulkConnection): Promise<string | null> {
  const { rows } = await client.query<{ grant: string }>(
    `SELECT format('GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user) AS grant
    WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')`,
  );
  return rows[0] ? `An import needs temporary tables; as the database's owner, run: ${rows[0].grant}` : null;
}

/** What all the files of one import share. */
export interface Run {
  client: BulkConnection;
  config: Config;
  options: ImportOptions;
  lease: IdLease;
}

/** What a session knows of the file that is in `staged`. */
interface StagedFile {
  isExport: boolean;
  columns: Set<string>;
  difference: Difference;
  refuseUnknown?: () => void;
  onFault(line: number, fault: string): void;
  hasBadRows(): boolean;
}

export class Session implements BulkSession {
  readonly #tables = new Set<string>();
  readonly client: BulkConnection;
  readonly config: Config;
  readonly isSync: boolean;
  readonly isExport: boolean;
  readonly keepsOrphans: boolean;

  /** Before the first file and after the last, there is no `file`. */
  constructor(
    private readonly whole: Run,
    readonly note: (text: string) => void,
    private readonly file?: StagedFile,
  ) {
    ({ client: this.client, config: this.config } = whole);
    this.isSync = whole.options.sync === true;
    this.keepsOrphans = whole.options.keepOrphans === true;
    this.isExport = file?.isExport === true;
  }

  get #file(): StagedFile {
    if (!this.file) throw new Error('No file is staged');
    return this.file;
  }

  hasColumn(column: string): boolean {
    return this.#file.columns.has(column);
  }

  refuseUnknownColumns(): void {
    this.#file.refuseUnknown?.();
  }

  async run(sql: string): Promise<number> {
    return (await this.client.query(sql)).rowCount ?? 0;
  }

  async count(from: string): Promise<number> {
    return Number(
      (await this.client.query<{ count: bigint }>(`SELECT count(*) FROM ${from}`)).rows[0]?.count,
    );
  }

  async derive(name: string, select: string): Promise<number> {
    const size = await this.#create(name, `AS ${select}`);
    await this.run(`ANALYZE ${name}`);
    return size;
  }

  async deriveRows<Row>(
    name: string,
    columns: string,
    select: string,
    toRows: (row: Row) => StagedValue[][],
  ): Promise<void> {
    await this.#create(name, `(${columns})`);
    for await (const rows of this.read<Row>(select))
      await copyInto(this.client, name, [rows.flatMap(toRows)]);
    await this.run(`ANALYZE ${name}`);
  }

  async #create(name: string, definition: string): Promise<number> {
    if (this.#tables.has(name)) await this.run(`DROP TABLE ${name}`);
    this.#tables.add(name);
    return this.run(`CREATE TEMPORARY TABLE ${name} ${definition}`);
  }

  /** The rows of a query in batches, so that memory stays flat. */
  async *read<Row>(select: string): AsyncGenerator<Row[]> {
    await this.run(`DECLARE next_rows CURSOR FOR ${select}`);
    for (;;) {
      const { rows } = await this.client.query('FETCH 5000 FROM next_rows');
      if (rows.length === 0) break;
      yield rows as Row[];
    }
    await this.run('CLOSE next_rows');
  }

  async reject(select: string): Promise<number> {
    const found = await this.#create(
      'faults',
      `(line, fault) AS SELECT DISTINCT ON (1) * FROM (${select}) AS found ORDER BY 1, 2`,
    );
    if (found === 0) return 0;
    let count = 0;
    for await (const rows of this.read<{ line: bigint; fault: string }>(
      'SELECT line, fault FROM faults WHERE line IN (SELECT line FROM staged) ORDER BY line',
    )) {
      for (const { line, fault } of rows) this.#file.onFault(Number(line), fault);
      count += rows.length;
    }
    await this.run('DELETE FROM staged USING faults WHERE staged.line = faults.line');
    return count;
  }

  findGone(rows: Comparison): Promise<number> {
    return this.#file.difference.findGone(this, rows, this.#file.hasBadRows());
  }

  show(fate: string, select: string): Promise<void> {
    return this.#file.difference.show(fate, select);
  }

  async mapIds(kind: string, select: string): Promise<void> {
    if (this.whole.options.idMap)
      await this.run(`INSERT INTO id_map SELECT '${kind}', * FROM (${select}) AS ids`);
  }

  newIds(rowNumber: string, count: number): string {
    const { worker, fromMs, used } = this.whole.lease;
    this.whole.lease.used += count;
    return leasedIdSql(worker, fromMs, `${used} + ${rowNumber} - 1`);
  }

  async dropTables(): Promise<void> {
    await this.run(`DROP TABLE ${['staged', ...this.#tables].join()}`);
  }
}
