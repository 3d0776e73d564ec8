import type { Socket } from 'node:net';
import { PrismaClient, type Prisma } from '@fanline/prisma';
import pLimit, { type LimitFunction } from 'p-limit';
import pg from 'pg';
import { UsageError } from '../errors.ts';
import { Outage } from '../outage.ts';
import type { Runtime } from '../telemetry.ts';
import { LendingAdapter } from './adapter.ts';
import { PARSERS } from './parsers.ts';
import { rowsOf } from './rows.ts';
import type { Call, Sql, Statement } from './statement.ts';
import { sessionSql, targetOf, type Target } from './target.ts';

const SILENCE_MS = 5000;
export const WRITE_QUEUE_MS = 20_000;

/** Prisma calls and statements that commit together. Send one at a time. */
export interface Transaction extends Sql {
  readonly isTransaction: true;
}

const ABOUT_SERVER = `SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL AS sharded,
  extract(epoch FROM pg_postmaster_start_time())::text AS "startedAt"`;

const socketOf = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

interface LookUp {
  call: Call;
  resolve: (rows: object[]) => void;
  reject: (error: unknown) => void;
}

export class Database implements Sql {
  readonly prisma: PrismaClient;
  #pool?: pg.Pool;
  readonly #adapter: LendingAdapter;
  #sharded?: boolean;
  isClosed = false;
  /** A new object whenever a connection finds that the server is another one, or has been started again. */
  serverRun: { startedAt?: string } = {};
  readonly #writers: LimitFunction;
  readonly #lookUps: LookUp[] = [];

  constructor(private readonly runtime: Runtime) {
    this.#adapter = new LendingAdapter(() => this.#open());
    this.prisma = new PrismaClient({ adapter: this.#adapter, errorFormat: 'minimal' });
    // Transactions get half of the pool, so that a burst of writes leaves reads their connections.
    this.#writers = pLimit(Math.floor(runtime.config.DATABASE_POOL_SIZE / 2));
  }

  /** True once the first connection has found that the database has no Citus. */
  get isPlain(): boolean {
    return this.#sharded === false;
  }

  /** The pool is made once Postgres has first answered, since its options depend on the answer. */
  async #open(): Promise<{ pool: pg.Pool; schema: string }> {
    const target = await targetOf(this.runtime.config).catch((error: unknown) => {
      // A process that started while Postgres was down learns only now that it cannot use the address.
      throw error instanceof UsageError ? new Outage(error.message) : error;
    });
    return { pool: (this.#pool ??= this.#createPool(target)), schema: target.schema };
  }

  #createPool(target: Target): pg.Pool {
    const { config, log } = this.runtime;
    const pool = new pg.Pool({
      ...target.options,
      pipeline: true,
      max: config.DATABASE_POOL_SIZE,
      idleTimeoutMillis: 300_000,
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its type says void
      onConnect: (client) => this.#prepare(client, target),
    });
    pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
    pool.on('acquire', (client) => socketOf(client).setTimeout(SILENCE_MS));
    pool.on('release', (_error, client) => socketOf(client).setTimeout(0));
    return pool;
  }

  async #prepare(client: pg.ClientBase, target: Target): Promise<void> {
    // A silent connection is destroyed, never reused: it may be inside a transaction that nobody will end.
    const socket = socketOf(client);
    socket
      .setTimeout(SILENCE_MS)
      .on('timeout', () => socket.destroy(new Outage('Postgres did not answer in time')));
    // The failing query reports the error; unheard, the event would end the process.
    client.on('error', () => {});
    const { rows } = await client.query<{ sharded: boolean; startedAt: string }>(ABOUT_SERVER);
    if (rows[0]?.startedAt !== this.serverRun.startedAt) this.serverRun = { startedAt: rows[0]?.startedAt };
    this.#sharded = rows[0]?.sharded ?? false;
    // Every statement here is an index lookup, and its plan must stay one even if it was cached while the table was empty.
    await client.query(`
      ${sessionSql(target)}; SET statement_timeout = ${SILENCE_MS};
      SET idle_in_transaction_session_timeout = ${2 * SILENCE_MS};
      ${this.#sharded ? '' : 'SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_memoize = off; SET plan_cache_mode = force_generic_plan'}`);
  }

  async #send<Row extends object>(
    client: pg.ClientBase,
    statement: Statement<Row>,
    values: unknown[],
  ): Promise<Row[]> {
    const text = (this.#sharded && statement.sharded) || statement.text;
    return rowsOf(
      await client.query({ name: statement.name, text, values, types: PARSERS, rowMode: 'array' }),
    ) as Row[];
  }

  async #withClient<Result>(work: (client: pg.ClientBase) => Promise<Result>): Promise<Result> {
    const client = await (this.#pool ?? (await this.#open()).pool).connect();
    try {
      return await work(client);
    } finally {
      client.release();
    }
  }

  query<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]> {
    return this.#withClient((client) => this.#send(client, statement, values));
  }

  async #sendLookUps(): Promise<void> {
    const sendAll = (client: pg.ClientBase): Promise<unknown> => {
      socketOf(client).cork();
      const sent = this.#lookUps
        .splice(0)
        .map(({ call: [statement, ...values], resolve, reject }) =>
          this.#send(client, statement, values).then(resolve, reject),
        );
      socketOf(client).uncork();
      return Promise.all(sent);
    };
    await this.#withClient(sendAll).catch((error: unknown) => {
      for (const { reject } of this.#lookUps.splice(0)) reject(error);
    });
  }

  /**
   * As `query`, for a short read by key. Those that are asked for together share a connection and one socket write,
   * which is most of their cost. On Citus a read waits for the shards, so there each has a connection of its own.
   */
  lookUp<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]> {
    if (!this.isPlain) return this.query(statement, ...values);
    return new Promise<object[]>((resolve, reject) => {
      if (this.#lookUps.push({ call: [statement, ...values], resolve, reject }) === 1)
        void this.#sendLookUps();
    }) as Promise<Row[]>;
  }

  #asWriter<Result>(work: () => Promise<Result>): Promise<Result> {
    const queuedAt = performance.now();
    return this.#writers(() => {
      if (performance.now() - queuedAt > WRITE_QUEUE_MS) throw new Outage('Waited too long for Postgres');
      return work();
    });
  }

  /**
   * Takes the locks, runs the statement and commits, in one round trip. The locks are statements of their own because
   * a statement reads the rows as they were when it began, however long it then waits.
   */
  commitAfter<Row extends object>(locks: Call[], [statement, ...values]: Call<Row>): Promise<Row[]> {
    const sendAll = async (client: pg.ClientBase): Promise<Row[]> => {
      socketOf(client).cork();
      const before = [
        client.query('BEGIN'),
        ...locks.map(([lock, ...keys]) => this.#send(client, lock, keys)),
      ];
      const rows = this.#send(client, statement, values);
      // After a failure, Postgres refuses the later statements and takes this for a rollback.
      const ended = client.query('COMMIT');
      socketOf(client).uncork();
      for (const outcome of await Promise.allSettled([...before, rows, ended]))
        if (outcome.status === 'rejected') throw outcome.reason;
      return rows;
    };
    return this.#asWriter(() => this.#withClient(sendAll));
  }

  #transactionOn(prisma: Prisma.TransactionClient): Transaction {
    let borrowed: Promise<() => pg.ClientBase> | undefined;
    return {
      isTransaction: true,
      prisma,
      query: async (statement, ...values) => {
        const connection = await (borrowed ??= this.#adapter.borrow(prisma));
        return this.#send(connection(), statement, values);
      },
    };
  }

  transaction<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options: { isolationLevel?: Prisma.TransactionIsolationLevel; timeout?: number } = {},
  ): Promise<Result> {
    return this.#asWriter(() =>
      this.prisma.$transaction((prisma) => work(this.#transactionOn(prisma)), {
        maxWait: SILENCE_MS + 1000,
        timeout: 3 * SILENCE_MS,
        ...options,
      }),
    );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.prisma.$disconnect();
    await this.#pool?.end();
  }
}
