import { leasedIdSql, leaseWorkerNumber, type BulkConnection, type BulkSession } from '@fanline/platform';

// At 2,048 ids a millisecond, enough for a billion accounts.
const LEASE_MS = 600_000;

export interface IdLease {
  worker: number;
  fromMs: number;
  used: number;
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
  readonly #tables: string[] = [];

  constructor(
    private readonly client: BulkConnection,
    private readonly lease: IdLease,
    private readonly onFault: (line: number, fault: string) => void,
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
    const size = await this.run(`CREATE TEMPORARY TABLE ${name} AS ${select}`);
    this.#tables.push(name);
    await this.run(`ANALYZE ${name}`);
    return size;
  }

  async reject(select: string): Promise<void> {
    await this.run(`CREATE TEMPORARY TABLE faults (line, fault) AS ${select}`);
    await this.run('DECLARE next_faults CURSOR FOR SELECT line, fault FROM faults ORDER BY line');
    for (let more = true; more;) {
      const { rows } = await this.client.query<{ line: bigint; fault: string }>(
        'FETCH 1000 FROM next_faults',
      );
      for (const { line, fault } of rows) this.onFault(Number(line), fault);
      more = rows.length > 0;
    }
    await this.run(
      'CLOSE next_faults; DELETE FROM staged USING faults WHERE staged.line = faults.line; DROP TABLE faults',
    );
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
