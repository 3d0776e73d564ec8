import { randomBytes } from 'node:crypto';
import { readConfig, withConnection } from '@fanline/platform';
import { inject } from 'vitest';

/** A database and a key prefix of one's own on the shared servers. Dropping it fails if a connection has leaked. */
export async function freshStores({ migrated = true } = {}) {
  const shared = inject('urls');
  const name = `test_${randomBytes(6).toString('hex')}`;
  const admin = (sql) => withConnection(readConfig(shared), (client) => client.query(sql));
  await admin(`CREATE DATABASE ${name} ${migrated ? 'TEMPLATE template' : ''}`);
  return {
    urls: { ...shared, DATABASE_URL: new URL(`/${name}`, shared.DATABASE_URL).href, STORE_PREFIX: name },
    drop: () => admin(`DROP DATABASE ${name}`),
  };
}
