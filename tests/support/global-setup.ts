import { migrate, withConnection } from '@fanline/platform';
import { readConfig } from '../../cli/src/config.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { packCommand } from './packed-command.ts';
import { startServers } from './servers.ts';
import { startStandby } from './standby.ts';

export default async function setup({ provide }) {
  await packCommand();
  const servers = await startServers();
  const { DATABASE_URL } = servers.urls;
  await withConnection(readConfig({ DATABASE_URL }), async (client) => {
    // Tests that crash Postgres have a server of their own.
    await client.query('ALTER SYSTEM SET fsync = off');
    // Two files run at once, and each may have several processes with a pool of their own.
    await client.query('ALTER SYSTEM SET max_connections = 300');
    await client.query('CREATE DATABASE template');
  });
  await servers.postgres.stop();
  await servers.postgres.start();
  await migrate(readConfig({ DATABASE_URL: new URL('/template', DATABASE_URL).href }), MIGRATIONS);
  provide('urls', servers.urls);
  const replica = process.env.TEST_REPLICA ? await startStandby(servers.postgres, servers.options) : null;
  provide('replicaUrl', replica?.spec.url);
  return async () => {
    await replica?.stop();
    await servers.stop();
  };
}
