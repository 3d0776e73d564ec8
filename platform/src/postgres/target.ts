// What a process learns from its first connection, before it sets anything on any.
import pg from 'pg';
import { required, type Config } from '../settings/config.ts';
import { findCoordinator } from './coordinator.ts';
import { isPooled, requireSessionMode } from './pooler.ts';
import { findSchema } from './schema.ts';
import { mayTakeOtherWay, waysToConnect, type Way } from './tls.ts';
import { RELEASE } from './release.ts';

const CONNECT_MS = 3000;

export interface Target {
  options: Way;
  schema: string;
  /** Set if the server is a worker node of Citus. */
  coordinator?: Target;
  isReplica?: true;
}

export async function connect(options: Way): Promise<pg.Client> {
  const client = new options.Client(options);
  // The failing query reports the error; unheard, the event would end the process.
  client.on('error', () => {});
  await client.connect();
  return client;
}

/** Gives the rest of a Target, from a first connection to its server. */
type Describe = (client: pg.Client) => Promise<Omit<Target, 'options'>>;

async function inspect(way: Way, describe: Describe): Promise<Target> {
  const options = { ...way, connectionTimeoutMillis: CONNECT_MS, application_name: 'fanline' };
  const open = (): Promise<pg.Client> => connect({ ...options, query_timeout: CONNECT_MS });
  const client = await open();
  try {
    if (await isPooled(client)) {
      const other = await open();
      await requireSessionMode([client, other]).finally(() => other.end());
    }
    return { options, ...(await describe(client)) };
  } finally {
    await client.end();
  }
}

async function reach(address: string, describe: Describe): Promise<Target> {
  const [first, second] = waysToConnect(address);
  return inspect(first, describe).catch((error: unknown) => {
    if (second && mayTakeOtherWay(error)) return inspect(second, describe);
    throw error;
  });
}

function findTarget(config: Config): Promise<Target> {
  const address = required(config, 'DATABASE_URL');
  const schemaOf: Describe = async (client) => ({ schema: await findSchema(client, config) });
  return reach(address, async (client) => {
    const ofCoordinator = await findCoordinator(client, address);
    if (ofCoordinator === null) return schemaOf(client);
    const coordinator = await reach(ofCoordinator, schemaOf);
    return { schema: coordinator.schema, coordinator };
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

export async function replicaTargetOf(config: Config, address: string): Promise<Target> {
  const { schema } = await targetOf(config);
  return reach(address, () => Promise.resolve({ schema, isReplica: true }));
}

/**
 * What every connection sets, whatever defaults the app has given its database or role. With Fanline's schema alone on
 * the path, no statement can reach one of the app's tables. Prisma sends times without a zone.
 */
export const sessionSql = ({ schema }: Target): string => `SET search_path = ${pg.escapeIdentifier(schema)};
  SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET client_encoding = 'UTF8'; SET standard_conforming_strings = on;
  SET default_transaction_isolation = 'read committed'; SET lock_timeout = 0; SET jit = off; SET fanline.release = ${RELEASE}`;
