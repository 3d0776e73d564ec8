import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '@fanline/platform';
import { readConfig } from '../../cli/src/config.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { prepareNats, preparePostgres, prepareRedis } from '../../cli/src/local/servers.ts';

export const serverOptions = async () => ({
  root: await mkdtemp(join(tmpdir(), 'fanline-test-')),
  password: 'store-password',
  say: console.log,
});

/** Postgres, Redis and NATS for a test to stop, wipe and start as it likes. The database is migrated. */
export async function startServers() {
  const options = await serverOptions();
  const postgres = await (await preparePostgres(options)).start();
  const redis = await (await prepareRedis(options)).start();
  const nats = await (await prepareNats(options)).start();
  const urls = { DATABASE_URL: postgres.spec.url, REDIS_URL: redis.spec.url, NATS_URL: nats.spec.url };
  await migrate(readConfig(urls), MIGRATIONS);
  return {
    postgres,
    redis,
    nats,
    urls,
    options,
    async stop() {
      await Promise.all([postgres.stop(), redis.stop('SIGKILL'), nats.stop('SIGKILL')]);
      await rm(options.root, { recursive: true, force: true });
    },
  };
}
