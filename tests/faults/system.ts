import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { Redis } from 'ioredis';
import { freePort } from '../../cli/src/local/server-process.ts';
import { prepareRedis } from '../../cli/src/local/servers.ts';
import { App } from '../support/app.ts';
import { launchApart, until } from '../support/launch.ts';
import { startServers } from '../support/servers.ts';

/** Stands for the one address that a managed Redis keeps across a failover. */
async function startSwitch(targetPort) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: targetPort(), host: '127.0.0.1', noDelay: true });
    sockets.add(client);
    pipeline(client, upstream, client, () => sockets.delete(client));
  });
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return { port, cut, close: () => (server.close(), cut()) };
}

export const portOf = (server) => Number(new URL(server.spec.url).port);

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
    this.redisSwitch = await startSwitch(() => portOf(this.redis));
    const REDIS_URL = Object.assign(new URL(urls.REDIS_URL), { port: this.redisSwitch.port }).href;
    const NODE_OPTIONS = `--import ${new URL('shifted-clock.js', import.meta.url).href}`;
    await this.start(
      { ...settings, NODE_OPTIONS },
      { urls: { ...urls, REDIS_URL }, split: false, workers: false },
    );
    this.workers = await Promise.all([1, 2].map(() => launchApart(['worker'], this.settings)));
    return this;
  }

  launchGateway() {
    return launchApart(['gateway', 'users', 'posts', 'feed'], this.settings);
  }

  async shutDown() {
    await this.stop();
    this.redisSwitch.close();
    await Promise.all([this.redis.stop('SIGKILL'), this.spareRedis.stop('SIGKILL')]);
    await this.servers.stop();
  }
}
