import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { messageOf, UsageError } from '@fanline/platform';
import { execa, ExecaError } from 'execa';
import { hasApt, unpackDebianPackage } from './debian.ts';

export interface Program {
  path: string;
  env: Record<string, string>;
}

const PROGRAMS = {
  Postgres: { files: ['initdb'], debian: 'postgresql' },
  Redis: { files: ['redis-server', 'valkey-server'], debian: 'redis-server' },
  NATS: { files: ['nats-server'], debian: 'nats-server' },
};

const ELSEWHERE =
  process.platform === 'darwin'
    ? 'Run `brew install postgresql@17 redis nats-server`'
    : 'Run `docker compose up -d` and set the three URLs named in docker-compose.yml';

const inside = (folder: string, pattern = /./): string[] =>
  existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => pattern.test(name))
        .toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }))
        .map((name) => join(folder, name))
    : [];

// Packagers keep Postgres out of PATH, in a folder for each version.
const foldersUnder = (root: string): string[] => [
  ...['usr/bin', 'usr/sbin'].map((folder) => join(root, folder)),
  ...[
    ...inside(join(root, 'usr/lib/postgresql')),
    ...inside(join(root, 'usr'), /^pgsql-/),
    ...inside(join(root, 'opt/homebrew/opt'), /^postgresql/),
    ...inside(join(root, 'usr/local/opt'), /^postgresql/),
  ].map((folder) => join(folder, 'bin')),
];

/** The machine's own program if it has one, or else Debian's or Ubuntu's, unpacked into the user's cache. */
export async function findOrFetch(
  name: string,
  { files, debian }: { files: string[]; debian: string },
  say: (line: string) => void,
): Promise<Program> {
  const findIn = (folders: string[]): string | undefined =>
    folders.flatMap((folder) => files.map((file) => join(folder, file))).find((path) => existsSync(path));
  const installed = findIn([...(process.env.PATH ?? '').split(delimiter), ...foldersUnder('/')]);
  if (installed) return { path: installed, env: {} };

  const root = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fanline', debian);
  if (!existsSync(root)) {
    if (!hasApt()) throw new UsageError(`${name} is not installed. ${ELSEWHERE}`);
    say(`Fetching ${name} from this system's package sources into ${root}`);
    await unpackDebianPackage(debian, root).catch((error: unknown) => {
      // apt says what went wrong in the last line of its stderr.
      const said = (error instanceof ExecaError && String(error.stderr)) || messageOf(error);
      throw new UsageError(`Could not fetch ${name} (${said.trim().split('\n').at(-1)}). ${ELSEWHERE}`);
    });
  }
  const path = findIn(foldersUnder(root));
  if (!path) throw new UsageError(`${root} holds no ${name}; remove it and start again`);
  const libraries = ['usr/lib', 'lib'].flatMap((folder) => [
    join(root, folder),
    ...inside(join(root, folder), /-linux-/),
  ]);
  return { path, env: { LD_LIBRARY_PATH: libraries.join(delimiter) } };
}

export const findProgram = (name: keyof typeof PROGRAMS, say: (line: string) => void): Promise<Program> =>
  findOrFetch(name, PROGRAMS[name], say);

/** Another program of the same Postgres installation. */
export const beside = ({ path, env }: Program, file: string): Program => ({
  path: join(dirname(realpathSync(path)), file),
  env,
});

/** Postgres refuses to run as root. Both ways keep access to root's folders, so the data can stay where it is. */
export async function withoutRoot({ path, env }: Program): Promise<Program & { before: string[] }> {
  if (process.getuid?.() !== 0) return { path, env, before: [] };
  const ways = [
    ['unshare', '--user', '--map-user=1000', '--map-group=1000'],
    // For containers that forbid user namespaces.
    [
      'setpriv',
      '--reuid=65534',
      '--regid=65534',
      '--clear-groups',
      '--securebits=+no_setuid_fixup',
      '--inh-caps=+dac_override',
      '--ambient-caps=+dac_override',
    ],
  ];
  for (const [wrapper = '', ...flags] of ways) {
    if (!(await execa(wrapper, [...flags, path, '--version'], { env, reject: false })).failed)
      return { path: wrapper, env, before: [...flags, path] };
  }
  throw new UsageError(
    `${basename(path)} refuses to run as root and this system lets it be no other user; run as a normal user`,
  );
}
