import { join } from 'node:path';
import { pause } from '@fanline/platform';
import { Redis } from 'ioredis';
import { prepareRedis } from '../../cli/src/local/servers.ts';
import { setOn } from '../stores/replicas.ts';
import { startReceiver } from '../support/activity.ts';
import { App } from '../support/app.ts';
import { launchApart, SERVING_ROLES, SHIFTED_CLOCK, until } from '../support/launch.ts';
import { startServers } from '../support/servers.ts';
import { startStandby } from '../support/standby.ts';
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

/**
 * Real processes on stores of their own: two that answer requests, one with each executor, and two workers. Postgres has
 * a replica, and webhooks go to `receiver`.
 */
export class System extends App {
  #requests = 0;
  #inFlight = 0;
  #held;
  repeatedRequests = 0;

  /** As a client should: the same request again, until there is an answer. */
  async attempt(request) {
    for (const deadline = Date.now() + 60_000; ; await pause(50)) {
      try {
        return await request();
      } catch (error) {
        if ((error.code !== 'UNAVAILABLE' && error.message !== 'fetch failed') || Date.now() > deadline)
          throw error;
        this.repeatedRequests++;
      }
    }
  }

  async unlessHeld(request) {
    await this.#held;
    this.#inFlight++;
    return request().finally(() => this.#inFlight--);
  }

  /** No client has a request under way during the work. */
  withClientsHeld(work) {
    const done = pause(0)
      .then(() => until(() => this.#inFlight === 0))
      .then(work);
    this.#held = done.catch(() => {});
    return done;
  }

  async boot(settings) {
    this.servers = await startServers();
    const { options, postgres, redis, urls } = this.servers;
    this.redis = redis;
    this.spareRedis = await (await prepareRedis({ ...options, root: join(options.root, 'spare') })).start();
    this.redisSwitch = await startSwitch(() => this.redis);
    // The replica inherits these. They let it catch up at once after either server was killed.
    await setOn(postgres, 'wal_keep_size', '2GB');
    await setOn(postgres, 'wal_retrieve_retry_interval', '100ms');
    this.replica = await startStandby(postgres, options);
    this.receiver = await startReceiver();
    await this.start(
      { ...settings, ...SHIFTED_CLOCK, ...this.receiver.settings, WEBHOOK_TIMEOUT_MS: '1000' },
      {
        urls: { ...urls, REDIS_URL: this.redisSwitch.url, DATABASE_REPLICA_URLS: this.replica.spec.url },
        split: false,
        workers: false,
      },
    );
    [this.services.planned, ...this.workers] = await Promise.all([
      this.launchGateway({ EXECUTOR: 'gateway' }),
      ...[1, 2].map(() => launchApart(['worker'], this.settings)),
    ]);
    return this;
  }

  get processes() {
    return [...Object.values(this.services), ...this.workers];
  }

  launchGateway(changes = { EXECUTOR: 'compiled' }) {
    return launchApart(SERVING_ROLES, { ...this.settings, ...changes });
  }

  /** As behind a load balancer, a client's requests go to either process. Apollo Gateway, being slower, gets one in three. */
  async signIn(...who) {
    const next = () => (++this.#requests % 3 === 0 ? this.services.planned : this.services.gateway);
    return Object.defineProperty(await super.signIn(...who), 'url', { get: () => `${next().url}/graphql` });
  }

  async shutDown() {
    await this.stop();
    this.redisSwitch.close();
    await Promise.all([this.redis.stop('SIGKILL'), this.spareRedis.stop('SIGKILL'), this.replica.stop()]);
    await this.servers.stop();
  }
}
