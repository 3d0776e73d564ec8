import { chown, mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { withConnection } from '@fanline/platform';
import { execa } from 'execa';
import { readConfig } from '../../cli/src/config.ts';
import { beside, findProgram, withoutRoot } from '../../cli/src/local/programs.ts';
import { preparePostgres, type ServerOptions } from '../../cli/src/local/servers.ts';
import type { ServerProcess } from '../../cli/src/local/server-process.ts';

const NOBODY = 65_534;

export const sqlOn = async ({ spec }: ServerProcess, text: string): Promise<Record<string, unknown>[]> =>
  (await withConnection(readConfig({ DATABASE_URL: spec.url }), (client) => client.query(text))).rows;

/** A streaming replica of the server, in a new folder under `options.root`. The benchmark uses it too. */
export async function startStandby(
  primary: ServerProcess,
  options: ServerOptions,
  flags: string[] = [],
): Promise<ServerProcess> {
  const root = await mkdtemp(join(options.root, 'standby-'));
  const folder = join(root, 'postgres');
  const { path, before, env } = await withoutRoot(
    beside(await findProgram('Postgres', options.say), 'pg_basebackup'),
  );
  await mkdir(folder, { mode: 0o700 });
  if (path === 'setpriv') await chown(folder, NOBODY, NOBODY);
  const copying = ['-d', primary.spec.url, '-D', folder, '--write-recovery-conf', '--checkpoint=fast', '-N'];
  await execa(path, [...before, ...copying], { env });
  return (await preparePostgres({ ...options, root })).start(...flags);
}
