import { urlToHttpOptions } from 'node:url';
import { z } from 'zod';
import { UsageError } from '../errors/errors.ts';
import { TRACE_SETTINGS } from '../telemetry/settings.ts';

const whole = (least: number, most = 2 ** 31 - 1) => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z
    .string()
    .regex(/^\d+$/, { error })
    .transform(Number)
    .pipe(z.number().min(least, { error }).max(most, { error }));
};
const decimal = (least: number, most: number) => {
  const error = `must be a number from ${least} to ${most}`;
  return z
    .string()
    .regex(/^\d*\.?\d+$/, { error })
    .transform(Number)
    .pipe(z.number().min(least, { error }).max(most, { error }));
};
const onOff = z.enum(['on', 'off'], { error: 'must be "on" or "off"' }).transform((value) => value === 'on');
const url = (...schemes: string[]) =>
  z
    .string()
    .refine((value) => URL.canParse(value) && schemes.includes(new URL(value).protocol.slice(0, -1)), {
      error: `must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
    });
const httpUrl = url('http', 'https');
const listOf = <Item>(item: z.ZodType<Item, string>) =>
  z
    .string()
    .transform((value) => value.split(',').map((part) => part.trim()))
    .pipe(z.array(item));
const SHORTEST_SECRET = 32;
/** The newest comes first. A secret may itself hold a comma, so the value is split only if each part is long enough to be one. */
const secretList = z
  .string()
  .min(SHORTEST_SECRET, { error: `must be at least ${SHORTEST_SECRET} characters long` })
  .transform((value) => {
    const parts = value
      .split(',')
      .map((part) => part.trim())
      .filter(Boolean);
    const isList =
      value.includes(',') && parts.length > 0 && parts.every(({ length }) => length >= SHORTEST_SECRET);
    return (isList ? parts : [value]) as [string, ...string[]];
  });

/** A reaction's kind is a word or an emoji. It is stored in the same keys as reposts, whose parts have colons between them. */
export const REACTION_KIND = /^(?!repost$)[^\s:,\p{Cc}\p{Cs}]{1,32}$/u;

const withoutSelectors = (kind: string): string => kind.replaceAll(/[\uFE0E\uFE0F]/g, '').normalize();

/** The first of the kinds that reads like this one. Keyboards differ in whether an emoji gets a variation selector. */
export const findReactionKind = (kinds: string[], kind: string): string | undefined =>
  kinds.find((listed) => withoutSelectors(listed) === withoutSelectors(kind));

const mediaOrigin = z
  .string()
  .refine((value) => value === '*' || (/^https?:\/\/[^/?#@*]+\/?$/i.test(value) && URL.canParse(value)), {
    error: 'must be origins with no path, such as https://cdn.example.com, or *',
  })
  .transform((value) => (value === '*' ? value : new URL(value).origin));

const extraSubgraph = z
  .string()
  .regex(/^(?!(users|posts|feed)=)[a-z][\w-]*=/i, {
    error: 'must be name=url pairs, and no name may be users, posts or feed',
  })
  .transform((pair) => ({ name: pair.slice(0, pair.indexOf('=')), url: pair.slice(pair.indexOf('=') + 1) }))
  .pipe(z.object({ name: z.string(), url: httpUrl }));

/** 32 characters of base64 are the 24 bytes that the Standard Webhooks specification asks for at least. */
const WEBHOOK_SECRET = /^(whsec_)?([a-z\d+/]{4}){8,}([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i;

const webhookUrl = httpUrl.refine(
  (value) => {
    try {
      return Boolean(urlToHttpOptions(new URL(value)));
    } catch {
      return !URL.canParse(value);
    }
  },
  { error: 'must have its user and password percent-encoded' },
);

const settings = z.object({
  DATABASE_URL: url('postgres', 'postgresql').optional(),
  DATABASE_REPLICA_URLS: listOf(url('postgres', 'postgresql')).default([]),
  DATABASE_SCHEMA: z
    .string()
    .regex(/^(?!pg_)[a-z_][a-z\d_]{0,62}$/, {
      error: 'must be up to 63 of a-z, 0-9 and _, and not start with a digit or pg_',
    })
    .optional(),
  DATABASE_POOL_SIZE: whole(4, 1000).default(12),
  REDIS_URL: listOf(url('redis', 'rediss')).optional(),
  REDIS_CLUSTER: onOff.default(false),
  REDIS_SENTINEL_NAME: z.string().optional(),
  REDIS_SENTINEL_PASSWORD: z.string().optional(),
  NATS_URL: listOf(url('nats', 'tls')).optional(),
  NATS_CREDS_FILE: z.string().optional(),
  NATS_MAX_BYTES: whole(2 ** 20, Number.MAX_SAFE_INTEGER).optional(),
  NATS_REPLICAS: whole(1, 5).default(1),
  STORE_PREFIX: z
    .string()
    .regex(/^\w{1,40}$/, { error: 'must be up to 40 letters, digits and _' })
    .default('fanline'),

  HOST: z.string().default('127.0.0.1'),
  PORT: whole(0, 65_535).default(4000),
  METRICS_PORT: whole(0, 65_535).optional(),
  // Some init systems give every process the path of their terminal under this name.
  CONSOLE: z.preprocess((value) => (String(value).startsWith('/dev/') ? undefined : value), onOff.optional()),
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),

  JWT_SECRET: secretList.optional(),
  JWKS_URL: httpUrl.optional(),
  JWT_ISSUER: z.string().optional(),
  JWT_AUDIENCE: listOf(z.string().min(1, { error: 'must not have an empty item' })).optional(),
  JWT_LEEWAY_SECONDS: whole(0, 300).default(30),
  STAFF_CLAIM: z.string().optional(),
  SERVICE_KEY: secretList.optional(),
  REQUIRE_SIGN_IN: onOff.default(false),
  BACKEND_ONLY: listOf(
    z.string().regex(/^\w+$/, { error: 'must be names of mutations, separated by commas' }),
  ).default([]),

  HANDLES: z.enum(['ascii', 'wide'], { error: 'must be "ascii" or "wide"' }).default('ascii'),
  PUBLIC_SUBJECTS: onOff.default(false),
  REACTION_KINDS: listOf(
    z.string().regex(REACTION_KIND, {
      error:
        'must be kinds of up to 32 characters with commas between them; a kind has no space or colon, and is not "repost"',
    }),
  )
    .transform((kinds) => [...new Set(kinds.map((kind) => findReactionKind(kinds, kind) ?? kind))])
    .default(['like']),

  EXECUTOR: z.enum(['compiled', 'gateway'], { error: 'must be "compiled" or "gateway"' }).default('compiled'),
  USERS_URL: httpUrl.optional(),
  POSTS_URL: httpUrl.optional(),
  FEED_URL: httpUrl.optional(),
  ACTIVITY_URL: httpUrl.optional(),
  EXTRA_SUBGRAPHS: listOf(extraSubgraph).default([]),

  FANOUT_THRESHOLD: whole(1).default(10_000),
  TIMELINE_CAP: whole(1, 5000).default(800),
  TIMELINE_TTL_SECONDS: whole(1).default(7 * 86_400),
  LAG_DEADLINE_SECONDS: whole(1).default(30),
  OUTBOX_RETRY_MS: whole(10, 30_000).default(2000),
  RANKER: z.string().optional(),
  FOR_YOU_HALF_LIFE_HOURS: decimal(0.1, 100_000).default(12),
  FOR_YOU_REACTION_WEIGHT: decimal(0, 1000).default(1),
  FOR_YOU_REPLY_WEIGHT: decimal(0, 1000).default(2),
  FOR_YOU_REPOST_WEIGHT: decimal(0, 1000).default(2),
  FOR_YOU_UNFOLLOWED_WEIGHT: decimal(0, 1).default(0.5),
  FOR_YOU_SAME_AUTHOR_WEIGHT: decimal(0, 1).default(0.7),
  MEDIA_BASE_URL: httpUrl.optional(),
  MEDIA_ORIGINS: listOf(mediaOrigin).default([]),
  SUGGESTIONS_EVERY_SECONDS: whole(0).default(6 * 3600),
  AUDIT_EVERY_SECONDS: whole(0).default(86_400),

  INBOX_DAYS: whole(1, 3650).default(90),
  EVENT_DAYS: whole(0, 3650).default(7),
  WEBHOOK_URLS: listOf(webhookUrl)
    .transform((urls) => [...new Set(urls)])
    .default([]),
  WEBHOOK_SECRET: listOf(z.string()).default([]),
  WEBHOOK_TIMEOUT_MS: whole(100, 60_000).default(15_000),
  WEBHOOK_CONCURRENCY: whole(2, 1000).default(64),

  MAX_FOLLOWING: whole(1, 100_000).default(10_000),
  RATE_LIMITS: onOff.default(true),
  FOLLOWS_PER_MINUTE: whole(1).default(100),
  FOLLOWS_PER_DAY: whole(1).default(1000),
  REFOLLOWS_PER_HOUR: whole(1).default(5),
  POSTS_PER_MINUTE: whole(1).default(60),
  EDITS_PER_MINUTE: whole(1).default(120),
  REPOSTS_PER_MINUTE: whole(1).default(60),
  REACTIONS_PER_MINUTE: whole(1).default(300),
  CLOSE_FRIENDS_PER_MINUTE: whole(1).default(100),
  REQUESTS_PER_MINUTE: whole(1).default(3000),

  MAX_QUERY_COST: whole(1).default(20_000),
  MAX_IN_FLIGHT: whole(1).default(1024),
  MAX_SOCKETS_PER_ACCOUNT: whole(1).default(20),
  MAX_SUBSCRIPTIONS_PER_ACCOUNT: whole(1).default(40),
  CORS_ORIGINS: listOf(z.string()).default([]),
  TRUSTED_PROXIES: listOf(
    z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], { error: 'must be IP addresses or CIDR ranges' }),
  ).default([]),

  ...TRACE_SETTINGS,
});

export type Config = z.output<typeof settings>;
export type Environment = Record<string, string | undefined>;

export const SETTING_NAMES: string[] = Object.keys(settings.shape);

/** An app may have a WEBHOOK_SECRET of its own in the same environment, so it is checked only if it is used. */
function checkWebhooks(config: Config): Config {
  const { WEBHOOK_URLS, WEBHOOK_SECRET: secrets, EVENT_DAYS } = config;
  if (WEBHOOK_URLS.length === 0) return config;
  if (secrets.length === 0)
    throw new UsageError('WEBHOOK_URLS needs WEBHOOK_SECRET, to sign the requests with');
  if (secrets.length > 2)
    throw new UsageError('WEBHOOK_SECRET: must be one secret, or two with a comma between them');
  if (!secrets.every((it) => WEBHOOK_SECRET.test(it)))
    throw new UsageError(
      'WEBHOOK_SECRET: must be whsec_ and at least 24 bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`',
    );
  if (EVENT_DAYS === 0)
    throw new UsageError('WEBHOOK_URLS needs the event log, which EVENT_DAYS=0 turns off');
  return config;
}

/** An empty value counts as unset. A message never repeats a value, which may hold a password. */
export function readConfig(environment: Environment): Config {
  const result = settings.safeParse(
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  if (result.success) return checkWebhooks(result.data);
  const faults = result.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
  throw new UsageError(faults.join('; '));
}

export function required<Name extends keyof Config>(config: Config, name: Name): NonNullable<Config[Name]> {
  const value = config[name];
  if (value === undefined) throw new UsageError(`${name} is not set`);
  return value;
}
