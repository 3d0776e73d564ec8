import { join } from 'node:path';
import { Redis } from 'ioredis';
import { prepareRedis } from '../../cli/src/local/servers.ts';
import { App } from '../support/app.ts';
import { launchApart, SHIFTED_CLOCK, until } from '../support/launch.ts';
import { startServers } from '../support/servers.ts';
import { startSwitch } from '../support/switch.ts';

export async function askRedis(server, ...command) {
  const redis = new Redis(server.spec.url, { retryStrategy: () => 20, maxRetriesPerRequest: 500 }).on(
    'error',
    () => {},
  );
  return redis.call(...command).finally(() => redis.disconnect());
}

/** Postgres refuses to start until the children of a killed server have noticed and gone. */
export const restartPostgres = (postgres) => until(() => postgres.start().catch(() => false));

/** Real processes on stores of their own: one that answers requests, and two workers. */
export class System extends App {
  async boot(settings) {
    this.servers = await startServers();
    const { options, redis, urls } = this.servers;
    this.redis = redis;
    this.spareRedis = await (await prepareRedis({ ...options, root: join(options.root, 'spare') })).start();
    this.redisSwitch = await startSwitch(() => this.redis);
    await this.start(
      { ...settings, ...SHIFTED_CLOCK },
      { urls: { ...urls, REDIS_URL: this.redisSwitch.url }, split: false, workers: false },
    );
    this.workers = await Promise.all([1, 2].map(() => launchApart(['worker'], this.settings)));
    return this;
  }

  launchGateway() {
    return launchApart(['gateway', 'users', 'posts', 'feed', 'activity'], this.settings);
  }

  async shutDown() {
    await this.stop();
    this.redisSwitch.close();
    await Promise.all([this.redis.stop('SIGKILL'), this.spareRedis.stop('SIGKILL')]);
    await this.servers.stop();
  }
}
