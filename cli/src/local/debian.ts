// Unpacks packages from the machine's own apt sources. Needs no root and installs nothing.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import DataLoader from 'dataloader';
import { execa } from 'execa';

// The servers and their libraries, without the compiler that only Postgres's JIT needs.
const NEEDED = /^(postgresql-\d+|redis-(server|tools)|nats-server|lib(?!llvm|z3|.*perl).*)$/;

export const hasApt = (): boolean => existsSync('/usr/bin/apt-get');

interface Wanted {
  name: string;
  /** The folder that gets the package's files. */
  target: string;
}

const apt = (work: string, args: string[], cwd = work) =>
  execa('/usr/bin/apt-get', ['-c', join(work, 'apt.conf'), ...args], { cwd, env: { LC_ALL: 'C' } });

/** Gives apt its own lists of packages in `work`, and a cache of them, which container images turn off. */
async function fetchLists(work: string): Promise<void> {
  for (const folder of ['lists/partial', 'cache']) await mkdir(join(work, folder), { recursive: true });
  await writeFile(
    join(work, 'apt.conf'),
    `Dir::State::lists "${work}/lists"; Dir::Cache "${work}/cache"; Dir::Cache::pkgcache "pkgcache.bin";
Debug::NoLocking "true"; APT::Sandbox::User "root";
#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n`,
  );
  // One unreachable source fails the update, while the others may well have the package.
  await apt(work, ['update']).catch(() => undefined);
}

async function unpack(work: string, { name, target }: Wanted): Promise<void> {
  const plan = await apt(work, ['install', '--simulate', '--reinstall', '--no-install-recommends', name]);
  const packages = [...plan.stdout.matchAll(/^Inst (\S+)/gm)]
    .map((match) => String(match[1]))
    .filter((found) => found === name || NEEDED.test(found));
  const cwd = await mkdtemp(join(work, name));
  await apt(work, ['download', ...packages], cwd);
  for (const file of await readdir(cwd)) await execa('dpkg-deb', ['-x', file, 'root'], { cwd });
  // Another process may have finished first, with the same result.
  await rename(join(cwd, 'root'), target).catch((error: unknown) => {
    if (!existsSync(target)) throw error;
  });
}

/** Gives the error of each package that has failed. The targets lie in one folder. */
async function unpackAll(wanted: readonly Wanted[]): Promise<(void | Error)[]> {
  const { target } = wanted[0] as Wanted;
  await mkdir(dirname(target), { recursive: true });
  const work = await mkdtemp(`${target}-`);
  try {
    await fetchLists(work);
    return await Promise.all(wanted.map((one) => unpack(work, one).catch((error: Error) => error)));
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

// Fetching the lists is most of the work, so the packages that are asked for at the same time share it.
const batches = new DataLoader(unpackAll, { cache: false });

export const unpackDebianPackage = (name: string, target: string): Promise<void> =>
  batches.load({ name, target });
