// The platform's own settings, and the reading of all settings. A feature declares its own in its `settings.ts`.
import { z } from 'zod';
import { UsageError } from '../errors/errors.ts';
import { TRACE_SETTINGS } from '../telemetry/settings.ts';
import { httpUrl, listOf, onOff, url, whole } from './values.ts';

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

export const PLATFORM_SETTINGS = {
  DATABASE_URL: url('postgres', 'postgresql').optional(),
  DATABASE_REPLICA_URLS: listOf(url('postgres', 'postgresql')).default([]),
  DATABASE_SCHEMA: z
    .string()
    .regex(/^(?!pg_)[a-z_][a-z\d_]{0,62}$/, {
      error: 'must be up to 63 of a-z, 0-9 and _, and not start with a digit or pg_',
    })
    .optional(),
  DATABASE_POOL_SIZE: whole(4, 1000).default(12),
  MEMORY_MB: whole(0, 2048).default(128),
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
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),

  JWT_SECRET: secretList.optional(),
  JWKS_URL: httpUrl.optional(),
  JWT_ISSUER: z.string().optional(),
  JWT_AUDIENCE: listOf(z.string().min(1, { error: 'must not have an empty item' })).optional(),
  JWT_LEEWAY_SECONDS: whole(0, 300).default(30),
  STAFF_CLAIM: z.string().optional(),
  SERVICE_KEY: secretList.optional(),
  WEBHOOK_SECRET: listOf(z.string()).default([]),

  LAG_DEADLINE_SECONDS: whole(1).default(30),
  OUTBOX_RETRY_MS: whole(10, 30_000).default(2000),

  // Associations keep their counts by day for as long as the inbox keeps its items.
  INBOX_DAYS: whole(1, 3650).default(90),

  RATE_LIMITS: onOff.default(true),

  ...TRACE_SETTINGS,
};

/** By the name of its environment variable, the parser of each setting. */
export type Settings = Record<string, z.ZodType>;
export type ValuesOf<Some extends Settings> = z.output<z.ZodObject<Some>>;

/** The values of all settings. Each `settings.ts` adds its own to this type with `declare module`. */
export interface Config extends ValuesOf<typeof PLATFORM_SETTINGS> {}
export type Environment = Record<string, string | undefined>;

/** An empty value counts as unset. A message never repeats a value, which may hold a password. */
export function parseSettings(settings: Settings, environment: Environment): Config {
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const result = z.object(settings).safeParse(given);
  if (result.success) return result.data as unknown as Config;
  const faults = result.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
  throw new UsageError(faults.join('; '));
}

export function required<Name extends keyof Config>(config: Config, name: Name): NonNullable<Config[Name]> {
  const value = config[name];
  if (value === undefined) throw new UsageError(`${name} is not set`);
  return value;
}
