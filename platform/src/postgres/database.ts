import type { Socket } from 'node:net';
import { PrismaClient, type Prisma } from '@fanline/prisma';
import pLimit, { type LimitFunction } from 'p-limit';
import pg from 'pg';
import { required } from '../config.ts';
import { Outage } from '../outage.ts';
import type { Runtime } from '../telemetry.ts';
import { LendingAdapter } from './adapter.ts';
import { PARSERS } from './parsers.ts';
import type { Sql, Statement } from './statement.ts';

const CONNECT_MS = 3000;
const SILENCE_MS = 5000;
const WRITE_QUEUE_MS = 20_000;

/** Prisma calls and statements that commit together. Send one at a time. */
export interface Transaction extends Sql {
  readonly isTransaction: true;
}

const IS_SHARDED = `SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL AS sharded`;

const socketOf = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

export class Database implements Sql {
  readonly prisma: PrismaClient;
  readonly #pool: pg.Pool;
  readonly #adapter: LendingAdapter;
  #sharded?: boolean;
  readonly #writers: LimitFunction;

  constructor({ config, log }: Runtime) {
    this.#pool = new pg.Pool({
      connectionString: required(config, 'DATABASE_URL'),
      max: config.DATABASE_POOL_SIZE,
      connectionTimeoutMillis: CONNECT_MS,
      idleTimeoutMillis: 300_000,
      application_name: 'fanline',
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its type says void
      onConnect: (client) => this.#prepare(client),
    });
    this.#pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
    this.#pool.on('acquire', (client) => socketOf(client).setTimeout(SILENCE_MS));
    this.#pool.on('release', (_error, client) => socketOf(client).setTimeout(0));
    this.#adapter = new LendingAdapter(this.#pool);
    this.prisma = new PrismaClient({ adapter: this.#adapter, errorFormat: 'minimal' });
    // Transactions get half of the pool, so that a burst of writes leaves reads their connections.
    this.#writers = pLimit(Math.floor(config.DATABASE_POOL_SIZE / 2));
  }

  /** True once the first connection has found that the database has no Citus. */
  get isPlain(): boolean {
    return this.#sharded === false;
  }

  async #prepare(client: pg.ClientBase): Promise<void> {
    // A silent connection is destroyed, never reused: it may be inside a transaction that nobody will end.
    const socket = socketOf(client);
    socket
      .setTimeout(SILENCE_MS)
      .on('timeout', () => socket.destroy(new Outage('Postgres did not answer in time')));
    // The failing query reports the error; unheard, the event would end the process.
    client.on('error', () => {});
    const { rows } = await client.query<{ sharded: boolean }>(IS_SHARDED);
    this.#sharded = rows[0]?.sharded ?? false;
    // Prisma sends times without a zone. Every statement here is an index lookup, and its plan must stay one
    // even if it was cached while the table was empty.
    await client.query(`
      SET TimeZone = 'UTC'; SET jit = off; SET statement_timeout = ${SILENCE_MS};
      SET idle_in_transaction_session_timeout = ${2 * SILENCE_MS};
      ${this.#sharded ? '' : 'SET enable_seqscan = off; SET enable_bitmapscan = off; SET plan_cache_mode = force_generic_plan'}`);
  }

  async #send<Row extends object>(
    client: pg.ClientBase,
    statement: Statement<Row>,
    values: unknown[],
  ): Promise<Row[]> {
    const text = (this.#sharded && statement.sharded) || statement.text;
    return (await client.query<Row>({ name: statement.name, text, values, types: PARSERS })).rows;
  }

  async query<Row extends object>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]> {
    const client = await this.#pool.connect();
    try {
      return await this.#send(client, statement, values);
    } finally {
      client.release();
    }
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
    const queuedAt = performance.now();
    return this.#writers(() => {
      if (performance.now() - queuedAt > WRITE_QUEUE_MS) throw new Outage('Waited too long for Postgres');
      return this.prisma.$transaction((prisma) => work(this.#transactionOn(prisma)), {
        maxWait: 2 * CONNECT_MS,
        timeout: 3 * SILENCE_MS,
        ...options,
      });
    });
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await this.#pool.end();
  }
}
