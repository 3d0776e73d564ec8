import type { Socket } from 'node:net';
import { Prisma, PrismaClient } from '@fanline/prisma';
import { PrismaPg } from '@prisma/adapter-pg';
import pLimit, { type LimitFunction } from 'p-limit';
import pg from 'pg';
import { required } from '../config.ts';
import { Outage } from '../outage.ts';
import type { Runtime } from '../telemetry.ts';

const CONNECT_MS = 3000;
const SILENCE_MS = 5000;
const WRITE_QUEUE_MS = 20_000;

export type Transaction = Prisma.TransactionClient;

/** A named statement for a hot path, at a quarter of the cost of the same read through Prisma. */
export interface Statement<Row> {
  name: string;
  text: string;
  /** The same statement within Citus's rules, where `text` breaks them. */
  sharded?: string;
  /** Carries the row type; never set. */
  row?: Row;
}

export const BIGINT_TYPES = new pg.TypeOverrides();
BIGINT_TYPES.setTypeParser(pg.types.builtins.INT8, BigInt);

const IS_SHARDED = `SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL AS sharded`;

const socketOf = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

export class Database {
  readonly prisma: PrismaClient;
  readonly pool: pg.Pool;
  #sharded?: boolean;
  readonly #writers: LimitFunction;

  constructor({ config, log }: Runtime) {
    this.pool = new pg.Pool({
      connectionString: required(config, 'DATABASE_URL'),
      max: config.DATABASE_POOL_SIZE,
      connectionTimeoutMillis: CONNECT_MS,
      idleTimeoutMillis: 300_000,
      application_name: 'fanline',
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its type says void
      onConnect: (client) => this.#prepare(client),
    });
    this.pool.on('error', (err) => log.warn({ err }, 'lost an idle Postgres connection'));
    this.pool.on('acquire', (client) => socketOf(client).setTimeout(SILENCE_MS));
    this.pool.on('release', (_error, client) => socketOf(client).setTimeout(0));
    this.prisma = new PrismaClient({ adapter: new PrismaPg(this.pool), errorFormat: 'minimal' });
    // Transactions get half of the pool, so that a burst of writes leaves reads their connections.
    this.#writers = pLimit(Math.floor(config.DATABASE_POOL_SIZE / 2));
  }

  /** Known not to be Citus; false until the first connection has said so. */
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

  async query<Row extends pg.QueryResultRow>(
    statement: Statement<Row>,
    ...values: unknown[]
  ): Promise<Row[]> {
    const client = await this.pool.connect();
    try {
      const text = (this.#sharded && statement.sharded) || statement.text;
      const { rows } = await client.query<Row>({ name: statement.name, text, values, types: BIGINT_TYPES });
      return rows;
    } finally {
      client.release();
    }
  }

  transaction<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options: { isolationLevel?: Prisma.TransactionIsolationLevel; timeout?: number } = {},
  ): Promise<Result> {
    const queuedAt = performance.now();
    return this.#writers(() => {
      if (performance.now() - queuedAt > WRITE_QUEUE_MS) throw new Outage('Waited too long for Postgres');
      return this.prisma.$transaction(work, { maxWait: 2 * CONNECT_MS, timeout: 3 * SILENCE_MS, ...options });
    });
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await this.pool.end();
  }
}

/**
 * A statement over the rows whose two-column key is in the arrays $1 and $2. Plain Postgres would probe every
 * combination of two ANY lists, and Citus cannot route a join with unnest. The Citus form may match other
 * combinations too, so callers pick rows by key.
 */
export function byPairs<Row>(
  name: string,
  columns: string,
  table: string,
  key: [string, string],
): Statement<Row> {
  return {
    name,
    text: `SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (a, b),
      LATERAL (SELECT ${columns} FROM ${table} WHERE ${key[0]} = wanted.a AND ${key[1]} = wanted.b LIMIT 1) found`,
    sharded: `SELECT ${columns} FROM ${table} WHERE ${key[0]} = ANY($1::bigint[]) AND ${key[1]} = ANY($2::bigint[])`,
  };
}
