// A server that the machine lacks is unpacked from its apt sources. Here the only source is a folder.
import { createHash } from 'node:crypto';
import { chmod, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hasApt } from '../../cli/src/local/debian.ts';
import { findOrFetch } from '../../cli/src/local/programs.ts';

/** Builds a package with one program, which prints its own name, and returns its entry for the source's index. */
async function buildPackage(root, name) {
  const [tree, file] = [join(root, name), join(root, 'source', `${name}.deb`)];
  const control = `Package: ${name}\nVersion: 1\nArchitecture: all\nMaintainer: Fanline\nDescription: test\n`;
  for (const folder of ['DEBIAN', 'usr/bin']) await mkdir(join(tree, folder), { recursive: true });
  await chmod(join(tree, 'DEBIAN'), 0o755);
  await writeFile(join(tree, 'DEBIAN/control'), control);
  await writeFile(join(tree, 'usr/bin', name), `#!/bin/sh\necho ${name}\n`, { mode: 0o755 });
  await execa('dpkg-deb', ['--build', tree, file]);
  const bytes = await readFile(file);
  const hash = createHash('sha256').update(bytes).digest('hex');
  return `${control}Filename: ./${name}.deb\nSize: ${bytes.length}\nSHA256: ${hash}\n`;
}

/** Gives apt an empty source of its own, and Fanline an empty cache. */
async function privateSource() {
  const root = await mkdtemp(join(tmpdir(), 'fanline-apt-'));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await rm(root, { recursive: true });
  });
  for (const folder of ['source', 'etc']) await mkdir(join(root, folder));
  await writeFile(join(root, 'etc/sources.list'), `deb [trusted=yes] copy:${root}/source ./\n`);
  await writeFile(join(root, 'apt.conf'), `Dir::Etc "${root}/etc";\n`);
  vi.stubEnv('APT_CONFIG', join(root, 'apt.conf'));
  vi.stubEnv('XDG_CACHE_HOME', join(root, 'cache'));
  return {
    cached: async () => (await readdir(join(root, 'cache/fanline'))).toSorted(),
    async offer(...names) {
      const entries = await Promise.all(names.map((name) => buildPackage(root, name)));
      await writeFile(join(root, 'source/Packages'), entries.join('\n'));
    },
  };
}

async function fetchAndRun(name) {
  const { path } = await findOrFetch(name, { files: [name], debian: name }, () => {});
  return (await execa(path)).stdout;
}

test.runIf(hasApt())(
  'a package that cannot be fetched fails alone, and a later start fetches it',
  async () => {
    const names = ['fanline-a', 'fanline-b', 'fanline-c'];
    const source = await privateSource();
    await source.offer('fanline-a', 'fanline-c');

    const [a, b, c] = await Promise.allSettled(names.map(fetchAndRun));
    expect([a.value, c.value]).toEqual(['fanline-a', 'fanline-c']);
    expect(b.reason.message).toContain('Could not fetch fanline-b (E: Unable to locate package fanline-b)');
    expect(await source.cached()).toEqual(['fanline-a', 'fanline-c']);

    // The other two are in the cache, so the source need not have them.
    await source.offer('fanline-b');
    expect(await Promise.all(names.map(fetchAndRun))).toEqual(names);
    expect(await source.cached()).toEqual(names);
  },
);
