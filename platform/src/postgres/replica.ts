// One of DATABASE_REPLICA_URLS: how far it has replayed, and whether queries should wait for it.
import pg from 'pg';
import { Outage } from '../errors/outage.ts';
import { pause } from '../process/pause.ts';
import { describeError, type Runtime } from '../telemetry/runtime.ts';
import type { Database } from './database.ts';
import { Pool } from './pool.ts';
import { AHEAD, positionOf, readReplicaPosition, replayedBy, whyNotFollowing } from './position.ts';
import type { Position, ReplicaPosition } from './position.ts';
import { ReplicaReads } from './replica-reads.ts';
import { replicaTargetOf } from './target.ts';

/** How long a replica that has answered "not yet" may take to get there. */
const CATCH_UP_MS = 5;
/** After it has been too late this many times in a row, queries stop waiting for it. */
const MOST_MISSES = 3;
const PROBE_EVERY_MS = 100;
const PROBE_AFTER_FAULT_MS = 1000;

/** The connections to one run of one server. The pool refuses one that leads elsewhere, so the replayed position never goes back. */
interface Run {
  pool: Pool;
  reads: ReplicaReads;
  position?: ReplicaPosition;
  asking?: Promise<ReplicaPosition>;
  isAhead?: true;
}

export class Replica {
  /** False at first, and after a fault or several misses. A probe that no query waits for makes it true. */
  isInUse = false;
  #run?: Run;
  #misses = 0;
  #probeAt = 0;
  #loggedFault?: string;

  /** `name` is its number in the setting, since the address may hold a password. */
  constructor(
    private readonly runtime: Runtime,
    private readonly primary: Database,
    private readonly address: string,
    readonly name: string,
  ) {}

  /** What it had replayed when it last answered. */
  get lastPosition(): ReplicaPosition | undefined {
    return this.#run?.position;
  }

  get isProbeDue(): boolean {
    return !this.isInUse && performance.now() >= this.#probeAt;
  }

  async #open(): Promise<Run> {
    const target = await replicaTargetOf(this.runtime.config, this.address);
    if (this.primary.isClosed) throw new Outage('the process is stopping');
    const pool: Pool = new Pool(this.runtime, target, async ({ startedAt }, client) => {
      // After a crash of one of its processes, a server keeps its start time and replays from an earlier position.
      const known = run.position?.bytes ?? 0n;
      if ((pool.server && pool.server.startedAt !== startedAt) || (await replayedBy(client)) < known)
        throw new Outage('it has restarted, or its address leads to several servers');
    });
    const run: Run = { pool, reads: this.#newReads(pool) };
    return run;
  }

  #newReads(pool: Pool): ReplicaReads {
    return new ReplicaReads(this.primary, pool, (error) => {
      const run = this.#run;
      if (run?.pool !== pool) return;
      // A server that refuses one statement, as when replay cancels it, can still take the next query.
      if (error instanceof pg.DatabaseError && error.severity === 'ERROR') {
        this.runtime.log.warn(
          { err: error, replica: this.name },
          'a read failed on a replica, and goes to the primary',
        );
        run.reads = this.#newReads(pool);
      } else this.#fail(run, error);
    });
  }

  #passOver(probeInMs: number, fault?: string): null {
    this.isInUse = false;
    this.#probeAt = performance.now() + probeInMs;
    if (fault !== undefined && fault !== this.#loggedFault) {
      this.runtime.log.warn({ replica: this.name, cause: fault }, 'a replica is passed over');
      this.#loggedFault = fault;
    }
    return null;
  }

  #fail(run: Run | undefined, error: unknown): null {
    if (run !== this.#run) return null;
    void this.close();
    return this.#passOver(
      run?.position ? PROBE_EVERY_MS : PROBE_AFTER_FAULT_MS,
      describeError(error).message,
    );
  }

  async #catchUp(run: Run, wanted: Position): Promise<Database | null> {
    let { position } = run;
    for (let answers = 0, deadline = Infinity; ; answers++) {
      const fault = position && (run.isAhead ? AHEAD : whyNotFollowing(position, wanted));
      if (position && !fault && position.bytes >= wanted.bytes) return run.reads;
      if (fault && answers > 0) return this.#passOver(PROBE_AFTER_FAULT_MS, fault);
      if (performance.now() > deadline)
        return ++this.#misses < MOST_MISSES ? null : this.#passOver(PROBE_EVERY_MS);
      if (answers === 1) deadline = performance.now() + CATCH_UP_MS;
      if (answers > 0) await pause(1);
      position = run.position = await (run.asking ??= run.pool
        .query(readReplicaPosition, [])
        .then(([row]) => row as ReplicaPosition)
        .finally(() => (run.asking = undefined)));
    }
  }

  /** Its reads, if it has replayed up to `wanted` or soon does. `earlier` is its position from before `wanted` was read. */
  async readsAt(wanted: Position, earlier?: ReplicaPosition): Promise<Database | null> {
    const run = this.#run;
    if (!run) return this.#passOver(PROBE_EVERY_MS);
    if (earlier && !whyNotFollowing(earlier, wanted) && earlier.bytes > wanted.bytes) run.isAhead = true;
    const reads = await this.#catchUp(run, wanted).catch((error: unknown) => this.#fail(run, error));
    if (reads) [this.#misses, this.#loggedFault] = [0, undefined];
    return reads;
  }

  /** For a replica that has kept queries waiting with no answer. */
  giveUp(): void {
    this.#passOver(PROBE_EVERY_MS, 'it did not answer in time');
  }

  /** Takes the replica into use if it keeps up with the primary. */
  async probe(): Promise<void> {
    this.#probeAt = Infinity;
    try {
      this.#run ??= await this.#open();
      this.isInUse = (await this.readsAt(await positionOf(this.primary))) !== null;
    } catch (error) {
      this.#fail(this.#run, error);
    }
    if (this.#probeAt === Infinity) this.#probeAt = performance.now() + PROBE_EVERY_MS;
  }

  async close(): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    if (!run) return;
    run.reads.leaveReplica();
    // A pool that is ending would leave those who wait for a connection to their time limit.
    while (run.pool.connections.waitingCount > 0) await pause(10);
    await run.pool.connections.end();
  }
}
