// What a process learns from its first connection, before it sets anything on any.
import pg from 'pg';
import { required, type Config } from '../config.ts';
import { isPooled, requireSessionMode } from './pooler.ts';
import { findSchema } from './schema.ts';
import { mayTakeOtherWay, waysToConnect } from './tls.ts';

const CONNECT_MS = 3000;

export interface Target {
  options: pg.ClientConfig;
  schema: string;
}

export async function connect(options: pg.ClientConfig): Promise<pg.Client> {
  const client = new pg.Client(options);
  // The failing query reports the error; unheard, the event would end the process.
  client.on('error', () => {});
  await client.connect();
  return client;
}

async function inspect(way: pg.ClientConfig, config: Config): Promise<Target> {
  const options = { ...way, connectionTimeoutMillis: CONNECT_MS, application_name: 'fanline' };
  const open = (): Promise<pg.Client> => connect({ ...options, query_timeout: CONNECT_MS });
  const client = await open();
  try {
    if (await isPooled(client)) {
      const other = await open();
      await requireSessionMode([client, other]).finally(() => other.end());
    }
    return { options, schema: await findSchema(client, config) };
  } finally {
    await client.end();
  }
}

function findTarget(config: Config): Promise<Target> {
  const [first = {}, second] = waysToConnect(required(config, 'DATABASE_URL'));
  return inspect(first, config).catch((error: unknown) => {
    if (second && mayTakeOtherWay(error)) return inspect(second, config);
    throw error;
  });
}

const targets = new WeakMap<Config, Promise<Target>>();

/** A success is remembered. After a failure, the next call tries again. */
export function targetOf(config: Config): Promise<Target> {
  let target = targets.get(config);
  if (!target) {
    targets.set(config, (target = findTarget(config)));
    target.catch(() => targets.delete(config));
  }
  return target;
}

/**
 * What every connection sets, whatever defaults the app has given its database or role. With Fanline's schema alone on
 * the path, no statement can reach one of the app's tables. Prisma sends times without a zone.
 */
export const sessionSql = ({ schema }: Target): string => `SET search_path = ${pg.escapeIdentifier(schema)};
  SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET client_encoding = 'UTF8'; SET standard_conforming_strings = on;
  SET default_transaction_isolation = 'read committed'; SET lock_timeout = 0; SET jit = off`;
