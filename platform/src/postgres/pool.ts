// The connections to one Postgres server, and the ways to send named statements over them.
import type { Socket } from 'node:net';
import pg from 'pg';
import { Outage } from '../errors/outage.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { NodeReads } from './node-reads.ts';
import { arePrepared, inOneSync } from './one-sync.ts';
import { PARSERS } from './parsers.ts';
import { rowsOf } from './rows.ts';
import type { Call, Statement } from './statement.ts';
import { sessionSql, type Target } from './target.ts';

export const SILENCE_MS = 5000;
/** A connection that began read-only stays so when the database takes writes again. So it is replaced after this long. */
const READ_ONLY_LIFE_MS = 2000;

/** What a new connection has found at its other end. */
export interface Server {
  isSharded: boolean;
  startedAt: string;
  isReadOnly: boolean;
}

const ABOUT_SERVER = `SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL AS "isSharded",
  extract(epoch FROM pg_postmaster_start_time())::text AS "startedAt", current_setting('transaction_read_only')::boolean AS "isReadOnly"`;

// Every statement here is an index lookup, and its plan must stay one even if it was cached while the table was empty.
const ON_PLAIN = `SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_memoize = off;
  SET plan_cache_mode = force_generic_plan`;

/** Gives one transaction on Citus those settings, so that a statement on the coordinator's own tables keeps its plan. */
const planAsOnPlain: Statement<object> = {
  name: 'plan-as-on-plain',
  text: `SELECT ${ON_PLAIN.replaceAll(/SET (\w+) = (\w+)/g, "set_config('$1', '$2', true)").replaceAll(';', ',')}`,
};

// Citus keeps one connection to each node. Left to itself, it opens and closes more for any statement that takes 10 ms.
// A generic plan of a statement on one local shard grows at every use, by a plan of that shard which Citus never finds again.
// Citus 12.1.11, 13.2.1 and 14.0.0 brought that fault: https://github.com/citusdata/citus/pull/8824
const ON_CITUS = 'SET citus.max_adaptive_executor_pool_size = 1; SET plan_cache_mode = force_custom_plan';

const socketOf = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

interface LookUp {
  call: Call;
  resolve: (rows: object[]) => void;
  reject: (error: unknown) => void;
}

export class Pool {
  readonly connections: pg.Pool;
  /** As the latest connection has found it. */
  server?: Server;
  lostConnections = 0;
  readonly #lookUps: LookUp[] = [];
  #nodeReads?: NodeReads;
  /** When each connection that should take writes, and does not, is to be replaced. */
  readonly #endsAt = new WeakMap<pg.ClientBase, number>();

  /** `accept` sees each new connection before it is used, and throws to refuse it. */
  constructor(
    { config, log }: Runtime,
    readonly target: Target,
    private readonly accept: (server: Server, client: pg.ClientBase) => unknown,
  ) {
    this.connections = new pg.Pool({
      ...target.options,
      pipeline: true,
      max: config.DATABASE_POOL_SIZE,
      idleTimeoutMillis: 300_000,
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its type says void
      onConnect: (client) => this.#prepare(client),
    });
    this.connections.on('error', (err, client) => {
      if (!this.#endsAt.has(client)) log.warn({ err }, 'lost an idle Postgres connection');
    });
    this.connections.on('acquire', (client) => socketOf(client).setTimeout(SILENCE_MS));
    this.connections.on('release', (_error, client) => this.#release(client));
  }

  #release(client: pg.PoolClient): void {
    const left = (this.#endsAt.get(client) ?? Infinity) - performance.now();
    // The pool drops a client that is ending, and an idle one whose socket has timed out.
    if (left < 1) void (client as pg.ClientBase as pg.Client).end();
    else socketOf(client).setTimeout(left === Infinity ? 0 : Math.ceil(left));
  }

  /** True once the first connection has found that the database has no Citus. */
  get isPlain(): boolean {
    return this.server?.isSharded === false;
  }

  async #prepare(client: pg.ClientBase): Promise<void> {
    // A silent connection is destroyed, never reused: it may be inside a transaction that nobody will end.
    const socket = socketOf(client);
    socket
      .setTimeout(SILENCE_MS)
      .on('timeout', () => socket.destroy(new Outage('Postgres did not answer in time')));
    // The failing query reports the error; unheard, the event would end the process.
    client.on('error', () => this.lostConnections++);
    const server = (await client.query<Server>(ABOUT_SERVER)).rows[0] as Server;
    await this.accept(server, client);
    if (server.isReadOnly && !this.target.isReplica)
      this.#endsAt.set(client, performance.now() + READ_ONLY_LIFE_MS);
    this.server = server;
    await client.query(`
      ${sessionSql(this.target)}; SET statement_timeout = ${SILENCE_MS};
      SET idle_in_transaction_session_timeout = ${2 * SILENCE_MS};
      ${server.isSharded ? ON_CITUS : ON_PLAIN}`);
  }

  async send<Row extends object>(
    client: pg.ClientBase,
    statement: Statement<Row>,
    values: unknown[],
  ): Promise<Row[]> {
    const text = (this.server?.isSharded && statement.sharded) || statement.text;
    return rowsOf(
      await client.query({ name: statement.name, text, values, types: PARSERS, rowMode: 'array' }),
    ) as Row[];
  }

  async #withClient<Result>(work: (client: pg.ClientBase) => Promise<Result>): Promise<Result> {
    const client = await this.connections.connect();
    try {
      return await work(client);
    } finally {
      client.release();
    }
  }

  query<Row extends object>(statement: Statement<Row>, values: unknown[]): Promise<Row[]> {
    return this.#withClient((client) => this.send(client, statement, values));
  }

  async #sendLookUps(): Promise<void> {
    const sendAll = (client: pg.ClientBase): Promise<unknown> => {
      socketOf(client).cork();
      const sent = this.#lookUps
        .splice(0)
        .map(({ call: [statement, ...values], resolve, reject }) =>
          this.send(client, statement, values).then(resolve, reject),
        );
      socketOf(client).uncork();
      return Promise.all(sent);
    };
    await this.#withClient(sendAll).catch((error: unknown) => {
      for (const { reject } of this.#lookUps.splice(0)) reject(error);
    });
  }

  lookUp<Row extends object>(statement: Statement<Row>, values: unknown[]): Promise<Row[]> {
    if (this.server?.isSharded && statement.ofEach)
      return (this.#nodeReads ??= new NodeReads(this)).lookUp(statement, statement.ofEach, values);
    if (this.server?.isSharded && statement.isUnsharded)
      return this.commitAfter([[planAsOnPlain]], [statement, ...values]);
    // On Citus a read waits for the shards, so there each has a connection of its own.
    if (!this.isPlain) return this.query(statement, values);
    return new Promise<object[]>((resolve, reject) => {
      if (this.#lookUps.push({ call: [statement, ...values], resolve, reject }) === 1)
        void this.#sendLookUps();
    }) as Promise<Row[]>;
  }

  commitAfter<Row extends object>(locks: Call[], call: Call<Row>): Promise<Row[]> {
    return this.#withClient(async (client) => {
      // Citus holds a lock on another node only after a BEGIN.
      if ((this.isPlain || call[0].isUnsharded) && arePrepared(client, [...locks, call]))
        return inOneSync(client, locks, call) as Promise<Row[]>;
      const [statement, ...values] = call;
      socketOf(client).cork();
      const before = [
        client.query('BEGIN'),
        ...locks.map(([lock, ...keys]) => this.send(client, lock, keys)),
      ];
      const rows = this.send(client, statement, values);
      // After a failure, Postgres refuses the later statements and takes this for a rollback.
      const ended = client.query('COMMIT');
      socketOf(client).uncork();
      for (const outcome of await Promise.allSettled([...before, rows, ended]))
        if (outcome.status === 'rejected') throw outcome.reason;
      return rows;
    });
  }
}
