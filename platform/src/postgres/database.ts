import { PrismaClient, type Prisma } from '@fanline/prisma';
import type pg from 'pg';
import { UsageError } from '../errors/errors.ts';
import { Outage } from '../errors/outage.ts';
import { FairQueue } from '../limits/fair-queue.ts';
import { insertEntry, type RowName } from '../memory/journal.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { LendingAdapter } from './adapter.ts';
import { requireCoordinator } from './coordinator.ts';
import { Pool, SILENCE_MS } from './pool.ts';
import type { Call, Queries, Sql, Statement } from './statement.ts';
import { targetOf, type Target } from './target.ts';

export const WRITE_QUEUE_MS = 20_000;

/** Prisma calls and statements that commit together. Send one at a time. */
export interface Transaction extends Sql {
  readonly isTransaction: true;
  /** Names shared rows that it changes, so that every process drops them from its memory. */
  changes(...rows: RowName[]): void;
}

interface TransactionOptions {
  isolationLevel?: Prisma.TransactionIsolationLevel;
  timeout?: number;
}

/** While writes wait for a connection, these two take turns. */
type Writer = 'request' | 'worker';

/** Postgres, as features see it. During a GraphQL query, `query` and `lookUp` may go to a replica. */
export interface Database extends Sql {
  /**
   * As `query`, for a short read by key. Those that are asked for together share a connection and one socket write,
   * which is most of their cost.
   */
  lookUp<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]>;
  /**
   * Takes the locks, runs the statement and commits, in one round trip. The locks are statements of their own because
   * a statement reads the rows as they were when it began, however long it then waits.
   */
  commitAfter<Row extends object>(locks: Call[], call: Call<Row>, writer?: Writer): Promise<Row[]>;
  /** On Citus it runs on the coordinator, so it may take advisory locks and use any table. */
  transaction<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options?: TransactionOptions,
    writer?: Writer,
  ): Promise<Result>;
  /** Never a replica. For a statement that writes during a GraphQL query. */
  readonly primary: Database;
  /** For a statement on a table that Citus keeps on its coordinator. Without Citus, it is the primary. */
  readonly coordinator: Queries;
  /** True once the first connection has found that the database has no Citus. */
  readonly isPlain: boolean;
  /** Whether it has connected to a worker node of Citus. */
  readonly isOnWorkerNode: boolean;
  /** How many of its connections have broken. */
  readonly lostConnections: number;
  readonly isClosed: boolean;
  close(): Promise<void>;
}

/** Each node of Citus has advisory locks of its own, so all processes take them on the coordinator. The journal is there too. */
const needsCoordinator = ([lock]: Call): boolean => lock === insertEntry || lock.text.includes('pg_advisory');

/** The server at DATABASE_URL. It connects at its first use. */
export class Primary implements Database {
  readonly prisma: PrismaClient;
  readonly primary: Database = this;
  isClosed = false;
  #pool?: Pool;
  /** Set only if this is a worker node of Citus. */
  #coordinator?: Primary;
  readonly #adapter: LendingAdapter;
  readonly #writers: FairQueue<Writer>;

  constructor(
    private readonly runtime: Runtime,
    private readonly findTarget: () => Promise<Target> = () => targetOf(runtime.config),
  ) {
    this.#adapter = new LendingAdapter(() => this.#open());
    this.prisma = new PrismaClient({ adapter: this.#adapter, errorFormat: 'minimal' });
    // Transactions get half of the pool, so that a burst of writes leaves reads their connections.
    const all = Math.floor(runtime.config.DATABASE_POOL_SIZE / 2);
    this.#writers = new FairQueue({ name: 'writes', all, each: all, isPatient: true });
  }

  get isPlain(): boolean {
    return this.#pool?.isPlain ?? false;
  }

  get isOnWorkerNode(): boolean {
    return this.#coordinator !== undefined;
  }

  get lostConnections(): number {
    return (this.#pool?.lostConnections ?? 0) + (this.#coordinator?.lostConnections ?? 0);
  }

  /** The pool is made once Postgres has first answered, since its options depend on the answer. */
  async #open(): Promise<Pool> {
    if (this.#pool) return this.#pool;
    const target = await this.findTarget().catch((error: unknown) => {
      // A process that started while Postgres was down learns only now that it cannot use the address.
      throw error instanceof UsageError ? new Outage(error.message) : error;
    });
    return (this.#pool ??= new Pool(
      this.runtime,
      target,
      ({ isSharded }, client) => isSharded && !target.coordinator && requireCoordinator(client),
    ));
  }

  async #findCoordinator(): Promise<Primary> {
    const { coordinator } = (await this.#open()).target;
    if (!coordinator) return this;
    return (this.#coordinator ??= new Primary(this.runtime, () => Promise.resolve(coordinator)));
  }

  readonly coordinator: Queries = {
    query: async (...call) => (await this.#findCoordinator()).query(...call),
  };

  query<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]> {
    return this.#pool?.query(statement, values) ?? this.#open().then((pool) => pool.query(statement, values));
  }

  lookUp<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]> {
    if (!this.#pool) return this.#open().then(() => this.lookUp(statement, ...values));
    if (statement.isUnsharded && this.#pool.target.coordinator)
      return this.#findCoordinator().then((node) => node.lookUp(statement, ...values));
    return this.#pool.lookUp(statement, values);
  }

  async #asWriter<Result>(
    work: (pool: Pool) => Promise<Result>,
    writer: Writer = 'request',
  ): Promise<Result> {
    const queuedAt = performance.now();
    const release = await this.#writers.take(writer);
    try {
      if (performance.now() - queuedAt > WRITE_QUEUE_MS) throw new Outage('Waited too long for Postgres');
      return await work(await this.#open());
    } finally {
      release();
    }
  }

  async commitAfter<Row extends object>(locks: Call[], call: Call<Row>, writer?: Writer): Promise<Row[]> {
    const node = locks.some(needsCoordinator) ? await this.#findCoordinator() : this;
    return node.#asWriter((pool) => pool.commitAfter(locks, call), writer);
  }

  async #inTransaction<Result>(
    pool: Pool,
    prisma: Prisma.TransactionClient,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    let borrowed: Promise<() => pg.ClientBase> | undefined;
    const changed = new Set<RowName>();
    const tx: Transaction = {
      isTransaction: true,
      prisma,
      query: async (statement, ...values) => {
        const connection = await (borrowed ??= this.#adapter.borrow(prisma));
        return pool.send(connection(), statement, values);
      },
      changes: (...rows) => rows.forEach((row) => changed.add(row)),
    };
    const result = await work(tx);
    if (changed.size > 0) await tx.query(insertEntry, [...changed]);
    return result;
  }

  async transaction<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options?: TransactionOptions,
    writer?: Writer,
  ): Promise<Result> {
    const node = await this.#findCoordinator();
    return node.#asWriter(
      (pool) =>
        node.prisma.$transaction((prisma) => node.#inTransaction(pool, prisma, work), {
          maxWait: SILENCE_MS + 1000,
          timeout: 3 * SILENCE_MS,
          ...options,
        }),
      writer,
    );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.prisma.$disconnect();
    await Promise.all([this.#pool?.connections.end(), this.#coordinator?.close()]);
  }
}
