// Two databases must not use one STORE_PREFIX on the same Redis or NATS: each would take the other's messages and replace
// its timelines. Nothing stored in Postgres tells a copy from its original, so the running processes say which they serve.
import { UsageError } from '../errors.ts';
import { pause } from '../pause.ts';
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
const readDatabaseRun = async ({ db }: Platform): Promise<string> =>
  String((await db.coordinator.query(readRun))[0]?.run);

const keyOf = ({ config }: Platform): string => `${config.STORE_PREFIX}:${TOPIC}`;

/** A Redis that is down has no holder. */
async function holderInRedis(platform: Platform, claimIfFree?: string): Promise<string | null> {
  const { redis } = platform;
  if (claimIfFree) await redis.set(keyOf(platform), claimIfFree, 'PX', CLAIM_MS, 'NX').catch(() => null);
  return redis.get(keyOf(platform)).catch(() => null);
}

/**
 * Throws if another database is being served with this prefix. After a restart or a restore the former run's claim may
 * still stand, so this waits until it would have lapsed. With `isTaking`, no other process can pass between this and `renewClaim`.
 */
export async function requireOwnPrefix(platform: Platform, { isTaking = false } = {}): Promise<void> {
  const deadline = performance.now() + CLAIM_MS + RENEW_CLAIM_MS;
  for (; ; await pause(100)) {
    const run = await readDatabaseRun(platform);
    const isOther = (holder?: string | null): boolean => !!holder && holder !== run;
    let store = 'NATS';
    if (!isOther(await platform.bus.ask(TOPIC))) {
      if (!isOther(await holderInRedis(platform, isTaking ? run : undefined))) return;
      store = 'Redis';
    }
    if (performance.now() > deadline)
      throw new UsageError(
        `A Fanline on another database, such as the original of this copy, is using this ${store} with the prefix ${platform.config.STORE_PREFIX}; give this one a STORE_PREFIX of its own, or stop the other`,
      );
  }
}

/** Call it every RENEW_CLAIM_MS. A process that has lost its database claims nothing, since its successor may have another. */
export async function renewClaim(platform: Platform): Promise<string> {
  const run = await readDatabaseRun(platform);
  const until = performance.now() + CLAIM_MS;
  platform.bus.answer(TOPIC, () => (performance.now() < until ? run : undefined));
  await platform.redis.set(keyOf(platform), run, 'PX', CLAIM_MS).catch(() => null);
  return run;
}
