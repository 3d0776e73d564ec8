import { existsSync } from 'node:fs';
import { chown, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError, withConnection } from '@fanline/platform';
import { execa } from 'execa';
import { readConfig } from '../config.ts';
import { beside, findProgram, withoutRoot } from './programs.ts';
import { freePort, isListening, ServerProcess } from './server-process.ts';

export interface ServerOptions {
  /** Each server keeps its data in a folder of its name here. */
  root: string;
  /** Loopback is open to every user of the machine. */
  password: string;
  say: (line: string) => void;
}

const NOBODY = 65_534;

export async function preparePostgres({ root, password, say }: ServerOptions): Promise<ServerProcess> {
  const initdb = await findProgram('Postgres', say);
  const folder = join(root, 'postgres');
  const server = await withoutRoot(beside(initdb, 'postgres'));
  if (!existsSync(folder)) {
    // Made beside its place and then moved, so that an interrupted first start leaves nothing half done.
    const [draft, passwordFile] = [`${folder}.new`, `${folder}.password`];
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true, mode: 0o700 });
    if (server.path === 'setpriv') await chown(draft, NOBODY, NOBODY);
    await writeFile(passwordFile, password, { mode: 0o600 });
    const { path, before, env } = await withoutRoot(initdb);
    const flags = [
      '-D',
      draft,
      '-U',
      'fanline',
      '-E',
      'UTF8',
      '--locale=C',
      '--no-sync',
      '--auth=scram-sha-256',
      `--pwfile=${passwordFile}`,
    ];
    const { failed, stderr } = await execa(path, [...before, ...flags], { env, reject: false });
    await rm(passwordFile);
    if (failed) throw new UsageError(`Postgres could not create its data folder: ${stderr.split('\n')[0]}`);
    await rename(draft, folder);
  }
  const port = await freePort();
  const url = `postgres://fanline:${password}@127.0.0.1:${port}/postgres`;
  return new ServerProcess({
    name: 'Postgres',
    url,
    folder,
    command: server.path,
    args: [
      ...server.before,
      '-D',
      folder,
      '-h',
      '127.0.0.1',
      '-p',
      String(port),
      '-k',
      '',
      '-c',
      'jit=off',
      '-c',
      'max_wal_size=4GB',
    ],
    env: { ...server.env, LC_ALL: 'C' },
    isReady: () =>
      withConnection(readConfig({ DATABASE_URL: url }), () => Promise.resolve(true)).catch(() => false),
  });
}

async function prepareWithFile(
  name: 'Redis' | 'NATS',
  { root, say }: ServerOptions,
  describe: (port: number) => { url: string; settings: string },
): Promise<ServerProcess> {
  const { path, env } = await findProgram(name, say);
  const folder = join(root, name.toLowerCase());
  const port = await freePort();
  const { url, settings } = describe(port);
  await mkdir(folder, { recursive: true });
  const file = `${folder}.conf`;
  // In a file, the password stays out of the process list.
  await writeFile(file, settings, { mode: 0o600 });
  const args = name === 'Redis' ? [file, '--dir', folder] : ['-c', file, '--store_dir', folder];
  return new ServerProcess({ name, url, folder, command: path, args, env, isReady: () => isListening(port) });
}

export const prepareRedis = (options: ServerOptions): Promise<ServerProcess> =>
  prepareWithFile('Redis', options, (port) => ({
    url: `redis://:${options.password}@127.0.0.1:${port}`,
    settings: `bind 127.0.0.1\nport ${port}\nsave ""\nrequirepass ${options.password}\nmasterauth ${options.password}\n`,
  }));

export const prepareNats = (options: ServerOptions): Promise<ServerProcess> =>
  prepareWithFile('NATS', options, (port) => ({
    url: `nats://fanline:${options.password}@127.0.0.1:${port}`,
    settings: `listen: "127.0.0.1:${port}"\njetstream: enabled\nauthorization { user: fanline, password: "${options.password}" }\n`,
  }));

export const LOCAL_SERVERS = {
  DATABASE_URL: preparePostgres,
  REDIS_URL: prepareRedis,
  NATS_URL: prepareNats,
};
