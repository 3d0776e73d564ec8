import { randomBytes } from 'node:crypto';
import { distributeTables, migrate, withConnection } from '@fanline/platform';
import { inject } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { TABLES } from '../../cli/src/features.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { CITUS_URL, createCitusDatabase, sharedCitusNodes } from './citus.ts';

async function plainDatabase(name, migrated) {
  const shared = inject('urls');
  const admin = (sql) => withConnection(readConfig(shared), (client) => client.query(sql));
  await admin(`CREATE DATABASE ${name} ${migrated ? 'TEMPLATE template' : ''}`);
  return { url: new URL(`/${name}`, shared.DATABASE_URL).href, drop: () => admin(`DROP DATABASE ${name}`) };
}

async function shardedDatabase(name, migrated) {
  const { urls, drop } = await createCitusDatabase(await sharedCitusNodes(), name);
  const database = { url: urls[0], nodes: urls, drop };
  if (migrated) {
    const config = readConfig({ DATABASE_URL: database.url });
    await migrate(config, MIGRATIONS);
    await distributeTables(config, TABLES);
  }
  return database;
}

/**
 * A database and a key prefix of one's own on the shared servers; with TEST_CITUS_URL, the database is on that
 * cluster, and with TEST_REPLICA it has a replica. On plain Postgres, dropping it fails if a connection has leaked.
 */
export async function freshStores({ migrated = true } = {}) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const { url, nodes, drop } = await (CITUS_URL ? shardedDatabase : plainDatabase)(name, migrated);
  const replicaUrl = inject('replicaUrl');
  const replicas = replicaUrl && { DATABASE_REPLICA_URLS: new URL(`/${name}`, replicaUrl).href };
  return { urls: { ...inject('urls'), DATABASE_URL: url, ...replicas, STORE_PREFIX: name }, nodes, drop };
}
