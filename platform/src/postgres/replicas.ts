// Chooses the server for a query. A replica may serve it once that has replayed up to a position which the primary gave
// after the query began. It then has every change that was acknowledged by then, as the primary has.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter } from 'prom-client';
import type { Runtime } from '../telemetry/runtime.ts';
import type { Database } from './database.ts';
import { positionOf, type Position } from './position.ts';
import { Replica } from './replica.ts';

/** Queries wait no longer than this for servers that do not answer. */
const PATIENCE_MS = 250;

interface Choice {
  db: Database;
  name: string;
}

export class Replicas {
  readonly #replicas: Replica[];
  readonly #onPrimary: Choice;
  readonly #choices: Counter;
  /** The choice for the queries that are waiting. The primary has not been asked for them yet. */
  #next?: Promise<Choice>;
  #asking: Promise<unknown> = Promise.resolve();
  #turns = 0;

  constructor(
    runtime: Runtime,
    private readonly primary: Database,
  ) {
    this.#replicas = runtime.config.DATABASE_REPLICA_URLS.map(
      (address, index) => new Replica(runtime, primary, address, String(index + 1)),
    );
    this.#onPrimary = { db: primary, name: 'primary' };
    this.#choices = new Counter({
      name: 'fanline_reads_by_server_total',
      help: 'Queries and fills by the server that they were given: the primary, or a replica by its number.',
      labelNames: ['server'],
      registers: [runtime.metrics],
    });
    for (const { name } of [this.#onPrimary, ...this.#replicas]) this.#choices.inc({ server: name }, 0);
  }

  /** The primary is asked once at a time, so the busier the process is, the more queries share an answer. */
  async #find(waitFor: (replica: Replica) => void): Promise<Choice> {
    await this.#asking;
    await nextTurn();
    this.#next = undefined;
    const inUse = this.#replicas.filter(({ isInUse }) => isInUse);
    inUse.push(...inUse.splice(0, this.#turns++ % inUse.length));
    const earlier = inUse.map(({ lastPosition }) => lastPosition);
    // If the primary is down, the query's own reads will say so.
    const position = await (this.#asking = positionOf(this.primary).catch(() => null));
    for (const [index, replica] of position ? inUse.entries() : []) {
      waitFor(replica);
      const db = await replica.readsAt(position as Position, earlier[index]);
      if (db) return { db, name: replica.name };
    }
    return this.#onPrimary;
  }

  #findInTime(): Promise<Choice> {
    return new Promise((resolve, reject) => {
      let awaited: Replica | undefined;
      const timer = setTimeout(() => {
        awaited?.giveUp();
        resolve(this.#onPrimary);
      }, PATIENCE_MS);
      this.#find((replica) => (awaited = replica))
        .finally(() => clearTimeout(timer))
        .then(resolve, reject);
    });
  }

  /** A database whose reads see all that was acknowledged before this call. */
  async choose(): Promise<Database> {
    for (const replica of this.#replicas) if (replica.isProbeDue) void replica.probe();
    const { db, name } = this.#replicas.some(({ isInUse }) => isInUse)
      ? await (this.#next ??= this.#findInTime())
      : this.#onPrimary;
    this.#choices.inc({ server: name });
    return db;
  }

  async close(): Promise<void> {
    await Promise.all(this.#replicas.map((replica) => replica.close()));
  }
}
