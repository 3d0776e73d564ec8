import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { required, type Config } from '../settings/config.ts';
import { messageOf, UsageError } from '../errors/errors.ts';
import { oncePer } from '../process/once-per.ts';
import { Outage } from '../errors/outage.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { hostOf } from './host.ts';

export type RedisClient = Redis | Cluster;

const ANSWER_MS = 1000;
const RECONNECT_MS = 200;

// Nothing is queued or sent again: Postgres stands in for reads, and the outbox retries writes. A silent socket
// is dropped, so that a hung Redis delays the calls in flight and fails the following ones at once.
const OPTIONS = {
  socketTimeout: ANSWER_MS,
  connectTimeout: 2 * ANSWER_MS,
  disconnectTimeout: 100,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  commandTimeout: 2 * ANSWER_MS,
  maintNotifications: 'disabled',
} satisfies RedisOptions;

const SINGLE_SERVER = {
  ...OPTIONS,
  enableOfflineQueue: false,
  retryStrategy: () => RECONNECT_MS,
  // After a failover the old primary answers READONLY, and the name leads to the new one.
  reconnectOnError: (error) => error.message.includes('READONLY'),
} satisfies RedisOptions;

const credentialsOf = (url: URL): Pick<RedisOptions, 'username' | 'password'> => ({
  username: decodeURIComponent(url.username) || undefined,
  password: decodeURIComponent(url.password) || undefined,
});

/** Node sends no server name (SNI) unless it is told to, and hosted Redis routes connections by that name. */
const tlsFor = (url: URL, host = hostOf(url)): ConnectionOptions | undefined =>
  url.protocol === 'rediss:' ? { servername: isIP(host) ? undefined : host } : undefined;

function connectCluster(first: URL, urls: URL[]): Cluster {
  const nodeAt = (host: string, port: number) => ({ host, port, tls: tlsFor(first, host) });
  return new Cluster(
    urls.map((url) => nodeAt(hostOf(url), Number(url.port || 6379))),
    {
      // Left to itself, the client connects to the name's address, and a certificate for the name is refused.
      dnsLookup: (name, done) => done(null, name),
      natMap: (key) => nodeAt(key.replace(/:\d+$/, ''), Number(key.split(':').at(-1))),
      enableOfflineQueue: false,
      clusterRetryStrategy: () => RECONNECT_MS,
      slotsRefreshInterval: 2000,
      maxRedirections: 3,
      retryDelayOnFailover: 20,
      retryDelayOnClusterDown: 20,
      redisOptions: {
        ...OPTIONS,
        ...credentialsOf(first),
        tls: first.protocol === 'rediss:' ? {} : undefined,
      },
    },
  );
}

/** The addresses are those of the sentinels. The first one's credentials and database number are for the primary. */
const connectThroughSentinels = (first: URL, urls: URL[], config: Config): Redis =>
  new Redis({
    ...SINGLE_SERVER,
    ...credentialsOf(first),
    db: Number(first.pathname.slice(1)),
    name: config.REDIS_SENTINEL_NAME,
    sentinels: urls.map((url) => ({ host: hostOf(url), port: Number(url.port || 26_379) })),
    sentinelPassword: config.REDIS_SENTINEL_PASSWORD,
    sentinelRetryStrategy: () => RECONNECT_MS,
    sentinelCommandTimeout: ANSWER_MS,
    // Leaves the old primary as soon as the sentinels replace it, even if it still takes writes.
    failoverDetector: true,
    ...(first.protocol === 'rediss:' && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
  });

function createClient(config: Config): RedisClient {
  const addresses = required(config, 'REDIS_URL');
  const urls = addresses.map((address) => new URL(address));
  const first = urls[0] as URL;
  if (config.REDIS_CLUSTER && config.REDIS_SENTINEL_NAME)
    throw new UsageError('Set REDIS_CLUSTER or REDIS_SENTINEL_NAME, not both');
  if (config.REDIS_CLUSTER) return connectCluster(first, urls);
  if (config.REDIS_SENTINEL_NAME) return connectThroughSentinels(first, urls, config);
  return new Redis(String(addresses[0]), { ...SINGLE_SERVER, tls: tlsFor(first) });
}

/** Why each client lost its connection. It refuses commands meanwhile, with an error that does not say. */
const lostBy = new WeakMap<RedisClient, unknown>();

/** Returns after the first attempt to connect, whatever its result. The client keeps reconnecting by itself. */
export async function connectRedis({ config, log }: Runtime): Promise<RedisClient> {
  const redis = createClient(config);
  redis.on('ready', () => lostBy.delete(redis));
  redis.on('error', (err: unknown) => {
    if (!lostBy.has(redis)) log.warn({ err }, 'Redis is unreachable');
    // This error only follows from the one that closed the socket.
    if (!messageOf(err).includes("Stream isn't writeable")) lostBy.set(redis, err);
    // The client would go on in database 0, which may be the app's.
    if ((err as { command?: { name: string } }).command?.name === 'select') redis.disconnect(true);
  });
  await once(redis, 'ready', { signal: AbortSignal.timeout(2 * ANSWER_MS) }).catch(() => {});
  return redis;
}

export class RedisOutage extends Outage {}

const lastRefusal = oncePer((_redis: RedisClient) => ({ at: -Infinity }));

/** Logs an error that a fallback would hide, at most once a minute. A lost connection is logged by the client instead. */
export function reportRefusal({ redis, log }: Runtime & { redis: RedisClient }, err: RedisOutage): void {
  const last = lastRefusal(redis);
  if (redis.status !== 'ready' || performance.now() < last.at + 60_000) return;
  last.at = performance.now();
  log.warn({ err }, 'Redis refuses a script');
}

/** For a script that its caller can do without. It gives undefined in an outage. */
export const unlessRedisIsDown = <Reply>(
  runtime: Runtime & { redis: RedisClient },
  call: Promise<Reply>,
): Promise<Reply | undefined> =>
  call.catch((error: unknown) => {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(runtime, error);
    return undefined;
  });

type Argument = string | number | Buffer;
export type Script<Reply> = (redis: RedisClient, keys: string[], ...args: Argument[]) => Promise<Reply>;

/** Calls that are made together, as for a batch of posts, leave in one write to the socket. */
function holdUntilNextTick(redis: RedisClient): void {
  const socket = redis instanceof Redis && redis.status === 'ready' ? redis.stream : undefined;
  socket?.cork();
  process.nextTick(() => socket?.uncork());
}

/** Strings in the reply are Buffers. Every failure is an Outage, since Redis holds nothing that cannot be made again. */
export function defineScript<Reply>(lua: string): Script<Reply> {
  const name = `fanline_${createHash('sha1').update(lua).digest('hex')}`;
  return async (redis, keys, ...args) => {
    if (!(name in redis)) redis.defineCommand(name, { lua });
    const commands = redis as unknown as Record<string, (...args: unknown[]) => Promise<Reply>>;
    holdUntilNextTick(redis);
    try {
      return await commands[`${name}Buffer`]!(keys.length, keys, ...args);
    } catch (error) {
      const isAnswer = redis.status === 'ready' || (error as Error).name === 'ReplyError';
      const cause = isAnswer ? error : (lostBy.get(redis) ?? 'not connected');
      throw new RedisOutage(`Redis: ${messageOf(cause)}`);
    }
  };
}
