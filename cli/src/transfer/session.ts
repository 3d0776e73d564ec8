import { leasedIdSql } from '@fanline/platform';
import type { BulkConnection, Config, ImportSession, StagedValue } from '@fanline/platform';
import { subjectKey } from '@fanline/users';
import { copyInto } from './copy.ts';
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

export async function accountIdOf(client: BulkConnection, subject: string): Promise<bigint | undefined> {
  const text = 'SELECT user_id AS id FROM user_keys WHERE key = $1';
  return (await client.query<{ id: bigint }>(text, [subjectKey(subject)])).rows[0]?.id;
}

/** What all the files of one import share. */
export interface Run {
  client: BulkConnection;
  config: Config;
  options: ImportOptions;
  lease: IdLease;
}

export class Session implements ImportSession {
  readonly #tables = new Set<string>();
  readonly client: BulkConnection;
  readonly config: Config;

  constructor(private readonly whole: Run) {
    ({ client: this.client, config: this.config } = whole);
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
    const size = await this.create(name, `AS ${select}`);
    await this.run(`ANALYZE ${name}`);
    return size;
  }

  async deriveRows<Row>(
    name: string,
    columns: string,
    select: string,
    toRows: (row: Row) => StagedValue[][],
  ): Promise<void> {
    await this.create(name, `(${columns})`);
    for await (const rows of this.read<Row>(select))
      await copyInto(this.client, name, [rows.flatMap(toRows)]);
    await this.run(`ANALYZE ${name}`);
  }

  async create(name: string, definition: string): Promise<number> {
    if (this.#tables.has(name)) await this.run(`DROP TABLE ${name}`);
    this.#tables.add(name);
    return this.run(`CREATE TEMPORARY TABLE ${name} ${definition}`);
  }

  /** The rows of a query in batches, so that memory stays flat. */
  async *read<Row>(select: string): AsyncGenerator<Row[]> {
    await this.run(`DECLARE next_rows CURSOR FOR ${select}`);
    for (;;) {
      const { rows } = await this.client.query('FETCH 500 FROM next_rows');
      if (rows.length === 0) break;
      yield rows as Row[];
    }
    await this.run('CLOSE next_rows');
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
    await this.run(`DROP TABLE ${[...this.#tables].join()}`);
  }
}
