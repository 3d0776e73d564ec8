import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { withConnection } from '@fanline/platform';
import { from as copyFrom } from 'pg-copy-streams';
import { residentMb } from '../cpu.ts';
import { addPosts, FOLLOWS_EACH, followsOf, ranks, writeFollows } from '../data.ts';
import { secondsOf } from '../load.ts';
import type { Rig } from '../rig.ts';
import type { Scene } from '../scene.ts';
import { runCommand, type Site } from '../site.ts';

export interface Imported {
  seconds: number;
  peakMb: number;
}

export async function timeImport(site: Site, ...args: string[]): Promise<Imported> {
  let peakMb = 0;
  const seconds = await secondsOf(async () => {
    const command = runCommand(site.checkout, site.settings, ['import', ...args]);
    const sampling = setInterval(
      () => (peakMb = Math.max(peakMb, residentMb(Number(command.pid)) || 0)),
      200,
    );
    await command.finally(() => clearInterval(sampling));
  });
  return { seconds, peakMb };
}

/** Loads generated follows from a file, timed. */
export async function followsSite(
  rig: Rig,
  name: string,
  accounts: number,
  checkout?: string,
): Promise<{ site: Site; imported: Imported }> {
  const [site, path] = [await rig.site(name, checkout), join(rig.root, `${name}.csv`)];
  await writeFollows(path, accounts);
  return { site, imported: await timeImport(site, 'follows', path) };
}

/** The same, and then plain posts. */
export async function generatedSite(
  rig: Rig,
  name: string,
  accounts: number,
  checkout?: string,
): ReturnType<typeof followsSite> {
  const loaded = await followsSite(rig, name, accounts, checkout);
  await addPosts(loaded.site, ranks(accounts));
  return loaded;
}

export const millions = (accounts: number, what = 'follows'): string =>
  `${(accounts * FOLLOWS_EACH) / 1e6} million ${what}`;

/** The seconds that a bare COPY of the same rows into each of the targets takes, in a database of its own. */
export async function timeCopy(
  rig: Rig,
  name: string,
  rows: Iterable<string>,
  targets: string[],
): Promise<number> {
  const [site, path] = [await rig.site(name), join(rig.root, 'rows.tsv')];
  await pipeline(rows, createWriteStream(path));
  const seconds = await secondsOf(() =>
    withConnection(site.config, async (client) => {
      for (const target of targets)
        await pipeline(createReadStream(path), client.query(copyFrom(`COPY ${target} FROM STDIN`)));
    }),
  );
  await site.sql(`TRUNCATE ${targets.map((target) => target.split(' ')[0]).join()}`);
  return seconds;
}

/** The same rows in the same order, with their ids already known, into the same two tables. */
export async function bareCopy({ rig, report, size }: Scene): Promise<void> {
  const { imported } = await followsSite(rig, 'timed_import', size.accounts);
  function* rows(): Generator<string> {
    for (const [follower, followed] of followsOf(size.accounts))
      yield followed.map((other) => `${follower}\t${other}\t2020-01-01\t1\t2\n`).join('');
  }
  const copySeconds = await timeCopy(rig, 'bare_copy', rows(), [
    'relationships (user_id, other_id, since, version, state)',
    'followers (follower_id, user_id, since, version, state)',
  ]);
  report.within(
    `Importing ${millions(size.accounts)}, beside a bare COPY`,
    's',
    imported.seconds,
    copySeconds,
    3,
  );
}
