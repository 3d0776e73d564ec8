import { migrate, readConfig, withConnection } from '@fanline/platform';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { packCommand } from './packed-command.ts';
import { startServers } from './servers.ts';

export default async function setup({ provide }) {
  await packCommand();
  const servers = await startServers();
  const { DATABASE_URL } = servers.urls;
  await withConnection(readConfig({ DATABASE_URL }), (client) => client.query('CREATE DATABASE template'));
  await migrate(readConfig({ DATABASE_URL: new URL('/template', DATABASE_URL).href }), MIGRATIONS);
  provide('urls', servers.urls);
  return () => servers.stop();
}
