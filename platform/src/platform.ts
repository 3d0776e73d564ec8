import { Ids } from './postgres/ids.ts';
import { Bus } from './stores/nats.ts';
import { copyOfOwner, oncePer } from './process/once-per.ts';
import { Primary, type Database } from './postgres/database.ts';
import { Replicas } from './postgres/replicas.ts';
import { asWorker } from './postgres/worker-database.ts';
import { connectRedis, type RedisClient } from './stores/redis.ts';
import type { Runtime } from './telemetry/runtime.ts';
import { required } from './settings/config.ts';

/** A runtime with its stores. */
export interface Platform extends Runtime {
  db: Database;
  /** Set if there are DATABASE_REPLICA_URLS. */
  replicas?: Replicas;
  redis: RedisClient;
  bus: Bus;
  ids: Ids;
  close(): Promise<void>;
}

/** Succeeds while a store is down; each client connects when its store is back. */
export async function openPlatform(runtime: Runtime): Promise<Platform> {
  for (const name of ['DATABASE_URL', 'REDIS_URL', 'NATS_URL'] as const) required(runtime.config, name);
  const db = new Primary(runtime);
  const replicas = runtime.config.DATABASE_REPLICA_URLS.length > 0 ? new Replicas(runtime, db) : undefined;
  const bus = new Bus(runtime);
  const [redis] = await Promise.all([connectRedis(runtime), bus.attempted]);
  return {
    ...runtime,
    db,
    replicas,
    redis,
    bus,
    ids: new Ids(db.coordinator),
    async close() {
      redis.disconnect();
      await Promise.all([bus.close(), db.close(), replicas?.close()]);
    },
  };
}

/** The platform for work that others wait for, such as events and webhooks. */
export const forWorker = (platform: Platform): Platform =>
  copyOfOwner(platform, { db: asWorker(platform.db) });

const copiesOf = oncePer((platform: Platform) => oncePer((db: Database) => copyOfOwner(platform, { db })));

/**
 * The platform for reads that must see all that was acknowledged before this call. It may be a copy whose `db` reads from a
 * replica, so features need to know nothing of replicas.
 */
export async function upToDate(platform: Platform): Promise<Platform> {
  return platform.replicas ? copiesOf(platform)(await platform.replicas.choose()) : platform;
}
