// Two databases must not use one STORE_PREFIX on the same Redis or NATS: each would take the other's messages and replace
// its timelines. Nothing stored in Postgres tells a copy from its original, so the running processes say which they serve.
import { logCounted } from '../telemetry/counted-log.ts';
import { UsageError } from '../errors/errors.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';
import type { Statement } from '../postgres/statement.ts';

export const RENEW_CLAIM_MS = 1000;
/** A claim outlives its last renewal by this long. */
const CLAIM_MS = 4000;
const TOPIC = 'database';

// The start time tells servers apart, even one made from another's disk. The two numbers tell apart the copies on one server.
const readRun: Statement<{ run: string }> = {
  name: 'read-database-run',
  text: `SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), oid, to_regclass('jobs')::oid) AS run
    FROM pg_database WHERE datname = current_database()`,
};

/** Names the database. The name is new after each restart, failover and restore. */
export const readDatabaseRun = async ({ db }: Platform): Promise<string> =>
  String((await db.coordinator.query(readRun))[0]?.run);

interface Store {
  name: string;
  /** The run that has the claim, if any does. It throws if the store is down. */
  holder(): Promise<string | null | undefined>;
  hold(run: string): unknown;
  /** Whether this process has once found the store free or its own. */
  isOwn?: true;
  /** A store that has been down may have lost a claim, so it counts as free only once its holder has had time to renew that. */
  downAt?: number;
  /** Since when it has kept finding another holder. */
  rivalSince?: number;
}

/** One process's claim on its prefix in both stores. */
export class Claim {
  readonly #stores: Store[];

  constructor(private readonly platform: Platform) {
    const { bus, redis, config } = platform;
    const key = `${config.STORE_PREFIX}:${TOPIC}`;
    const answerFor = (run: string, until = performance.now() + CLAIM_MS): void =>
      bus.answer(TOPIC, () => (performance.now() < until ? run : undefined));
    this.#stores = [
      { name: 'NATS', holder: () => bus.ask(TOPIC), hold: answerFor },
      {
        name: 'Redis',
        holder: () => redis.get(key),
        hold: (run) => redis.set(key, run, 'PX', CLAIM_MS).catch(() => {}),
      },
    ];
  }

  /**
   * False while another run has the claim in a store that this process has never had. That may be the database's own former
   * run, so it throws only when such a claim would have lapsed. A process that has had a store keeps it, and only logs a rival.
   */
  async #isFree(run: string): Promise<boolean> {
    const holders = await Promise.allSettled(this.#stores.map((store) => store.holder()));
    for (const [index, store] of this.#stores.entries()) {
      const found = holders[index];
      const hasRival = found?.status === 'fulfilled' && !!found.value && found.value !== run;
      store.rivalSince = hasRival ? (store.rivalSince ?? performance.now()) : undefined;
      if (found?.status === 'rejected') store.downAt = performance.now();
      if (!hasRival && performance.now() - (store.downAt ?? -Infinity) > CLAIM_MS) store.isOwn = true;
      if (performance.now() - (store.rivalSince ?? Infinity) < CLAIM_MS + RENEW_CLAIM_MS) continue;
      const fault = `A Fanline on another database, such as the original of this copy, is using this ${store.name} with the prefix ${this.platform.config.STORE_PREFIX}; give this one a STORE_PREFIX of its own, or stop the other`;
      if (!store.isOwn) throw new UsageError(fault);
      logCounted(this.platform, 'two databases share a prefix', fault);
    }
    return this.#stores.every(({ isOwn, rivalSince }) => isOwn || rivalSince === undefined);
  }

  /** Throws if another database is being served with this prefix. Otherwise it gives this database's run. */
  async check(): Promise<string> {
    for (; ; await pause(100)) {
      const run = await readDatabaseRun(this.platform);
      if (await this.#isFree(run)) return run;
    }
  }

  /** Call it every RENEW_CLAIM_MS. A process that has lost its database claims nothing, since its successor may have another. */
  async renew(): Promise<void> {
    const run = await this.check();
    await Promise.all(this.#stores.map((store) => store.isOwn && store.hold(run)));
  }
}
