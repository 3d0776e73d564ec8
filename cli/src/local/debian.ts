import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';

// The servers and their libraries, without the compiler that only Postgres's JIT needs.
const NEEDED = /^(postgresql-\d+|redis-(server|tools)|nats-server|lib(?!llvm|z3|.*perl).*)$/;

export const hasApt = (): boolean => existsSync('/usr/bin/apt-get');

/** Unpacks a package from the machine's own apt sources into `target`. Needs no root and installs nothing. */
export async function unpackDebianPackage(name: string, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const work = await mkdtemp(`${target}-`);
  try {
    for (const folder of ['lists/partial', 'cache', 'root'])
      await mkdir(join(work, folder), { recursive: true });
    await writeFile(
      join(work, 'apt.conf'),
      `Dir::State::lists "${work}/lists"; Dir::Cache "${work}/cache"; Debug::NoLocking "true"; APT::Sandbox::User "root";
#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n`,
    );
    const apt = (args: string[], reject = true) =>
      execa('/usr/bin/apt-get', ['-c', 'apt.conf', ...args], { cwd: work, reject, env: { LC_ALL: 'C' } });
    // One unreachable source fails the update, while the others may well have the package.
    await apt(['update'], false);
    const plan = await apt(['install', '--simulate', '--reinstall', '--no-install-recommends', name]);
    const packages = [...plan.stdout.matchAll(/^Inst (\S+)/gm)]
      .map((match) => String(match[1]))
      .filter((found) => found === name || NEEDED.test(found));
    await apt(['download', ...packages]);
    for (const file of await readdir(work))
      if (file.endsWith('.deb')) await execa('dpkg-deb', ['-x', file, 'root'], { cwd: work });
    // Another process may have finished first, with the same result.
    await rename(join(work, 'root'), target).catch((error: unknown) => {
      if (!existsSync(target)) throw error;
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
