import { leasedIdSql, leaseWorkerNumber } from '@fanline/platform';
import type { BulkConnection, BulkSession, Config, StagedValue } from '@fanline/platform';
import { copyInto } from './copy.ts';

// At 2,048 ids a millisecond, enough for a billion accounts.
const LEASE_MS = 600_000;

export interface IdLease {
  worker: number;
  fromMs: number;
  used: number;
}

/** Why this role cannot import; null if it can. */
export async function importFault(client: BulkConnection): Promise<string | null> {
  const { rows } = await client.query<{ grant: string }>(
    `SELECT format('GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user) AS grant
    WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')`,
  );
  return rows[0] ? `An import needs temporary tables; as the database's owner, run: ${rows[0].grant}` : null;
}

/** Taken before the import's transaction, which would otherwise keep the lease's row locked. */
export async function leaseIds(client: BulkConnection): Promise<IdLease> {
  const fromMs = Date.now();
  const worker = await leaseWorkerNumber(
    async ({ text }) => (await client.query<{ worker: number }>(text, [fromMs, fromMs + LEASE_MS])).rows,
  );
  return { worker, fromMs, used: 0 };
}

export class Session implements BulkSession {
  readonly #tables = new Set<string>();

  constructor(
    private readonly client: BulkConnection,
    readonly config: Config,
    private readonly lease: IdLease,
    private readonly onFault: (line: number, fault: string) => void,
    readonly note: (text: string) => void,
  ) {}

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
    for await (const rows of this.#read<Row>(select))
      await copyInto(this.client, name, [rows.flatMap(toRows)]);
    await this.run(`ANALYZE ${name}`);
  }

  async #create(name: string, definition: string): Promise<number> {
    if (this.#tables.has(name)) await this.run(`DROP TABLE ${name}`);
    this.#tables.add(name);
    return this.run(`CREATE TEMPORARY TABLE ${name} ${definition}`);
  }

  /** The rows of a query in batches, so that memory stays flat. */
  async *#read<Row>(select: string): AsyncGenerator<Row[]> {
    await this.run(`DECLARE next_rows CURSOR FOR ${select}`);
    for (;;) {
      const { rows } = await this.client.query('FETCH 5000 FROM next_rows');
      if (rows.length === 0) break;
      yield rows as Row[];
    }
    await this.run('CLOSE next_rows');
  }

  async reject(select: string): Promise<void> {
    await this.run(`CREATE TEMPORARY TABLE faults (line, fault) AS ${select}`);
    for await (const rows of this.#read<{ line: bigint; fault: string }>(
      'SELECT line, fault FROM faults ORDER BY line',
    ))
      for (const { line, fault } of rows) this.onFault(Number(line), fault);
    await this.run('DELETE FROM staged USING faults WHERE staged.line = faults.line; DROP TABLE faults');
  }

  newIds(rowNumber: string, count: number): string {
    const { worker, fromMs, used } = this.lease;
    this.lease.used += count;
    return leasedIdSql(worker, fromMs, `${used} + ${rowNumber} - 1`);
  }

  async dropTables(): Promise<void> {
    await this.run(`DROP TABLE ${['staged', ...this.#tables].join()}`);
  }
}
