import { Ids } from './ids.ts';
import { Bus } from './stores/nats.ts';
import { Database } from './postgres/database.ts';
import { connectRedis, type RedisClient } from './stores/redis.ts';
import type { Runtime } from './telemetry.ts';
import { required } from './config.ts';

/** A runtime with its stores. */
export interface Platform extends Runtime {
  db: Database;
  redis: RedisClient;
  bus: Bus;
  ids: Ids;
  close(): Promise<void>;
}

/** Succeeds while a store is down; each client connects when its store is back. */
export async function openPlatform(runtime: Runtime): Promise<Platform> {
  for (const name of ['DATABASE_URL', 'REDIS_URL', 'NATS_URL'] as const) required(runtime.config, name);
  const db = new Database(runtime);
  const bus = new Bus(runtime);
  const [redis] = await Promise.all([connectRedis(runtime), bus.attempted]);
  return {
    ...runtime,
    db,
    redis,
    bus,
    ids: new Ids(db),
    async close() {
      redis.disconnect();
      await Promise.all([bus.close(), db.close()]);
    },
  };
}
