import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { withConnection } from '@fanline/platform';
import { from as copyFrom } from 'pg-copy-streams';
import { residentMb } from '../cpu.ts';
import { addPosts, FOLLOWS_EACH, followsOf, ranks, writeFollows } from '../data.ts';
import { secondsOf } from '../load.ts';
import type { Rig } from '../rig.ts';
import { asking, warm, type Scene } from '../scene.ts';
import { runCommand, type Site } from '../site.ts';
import { inTurns } from '../turns.ts';

/** Loads generated follows from a file, timed, and then posts. */
export async function generatedSite(
  rig: Rig,
  name: string,
  accounts: number,
  checkout?: string,
): Promise<{ site: Site; imported: Scene['imported'] }> {
  const [site, path] = [await rig.site(name, checkout), join(rig.root, `${name}.csv`)];
  await writeFollows(path, accounts);
  const imported = { seconds: 0, peakMb: 0 };
  imported.seconds = await secondsOf(async () => {
    const command = runCommand(checkout, site.settings, ['import', 'follows', path]);
    const sampling = setInterval(
      () => (imported.peakMb = Math.max(imported.peakMb, residentMb(Number(command.pid)) || 0)),
      200,
    );
    await command.finally(() => clearInterval(sampling));
  });
  await addPosts(site, ranks(accounts));
  return { site, imported };
}

const millions = (accounts: number): string => `${(accounts * FOLLOWS_EACH) / 1e6} million follows`;

/** The same rows in the same order, with their ids already known, into the same two tables. */
export async function bareCopy({ rig, report, size, imported }: Scene): Promise<void> {
  const [site, path] = [await rig.site('bare_copy'), join(rig.root, 'rows.tsv')];
  function* rows(): Generator<string> {
    for (const [follower, followed] of followsOf(size.accounts))
      yield followed.map((other) => `${follower}\t${other}\t2020-01-01\t1\t2\n`).join('');
  }
  await pipeline(rows(), createWriteStream(path));
  const copySeconds = await secondsOf(() =>
    withConnection(site.config, async (client) => {
      for (const target of ['relationships (user_id, other_id', 'followers (follower_id, user_id']) {
        await pipeline(
          createReadStream(path),
          client.query(copyFrom(`COPY ${target}, since, version, state) FROM STDIN`)),
        );
      }
    }),
  );
  await site.sql('TRUNCATE relationships, followers');
  report.within(
    `Importing ${millions(size.accounts)}, beside a bare COPY`,
    's',
    imported.seconds,
    copySeconds,
    3,
  );
}

export async function tenTimes({ rig, fanline, tokens, report, size, imported }: Scene): Promise<void> {
  const large = await generatedSite(rig, 'ten_times', 10 * size.accounts);
  report.add(`Importing ${millions(10 * size.accounts)}`, '# s: #× as long; # MB at most, against # MB', [
    large.imported.seconds,
    large.imported.seconds / imported.seconds,
    large.imported.peakMb,
    imported.peakMb,
  ]);
  const server = await large.site.fanline();
  const readers = await large.site.tokens(tokens.map((_token, index) => 10 * index));
  await warm(server, readers);
  await warm(fanline, tokens);
  const costs = await inTurns(
    { large: asking(server, readers), base: asking(fanline, tokens) },
    size.seconds,
  );
  report.within(
    'Feed page at ten times the data, beside itself',
    'CPU ms',
    costs.large.cpuMs,
    costs.base.cpuMs,
    1.3,
  );
  await server.stop();
}
