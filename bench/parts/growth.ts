import { keepBusy } from '../load.ts';
import { asking, warm, WARM_UP, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';
import { generatedSite, millions, type Imported } from './import.ts';
import { bytesEach, following, reacting } from './writes.ts';

/** The smallest size is this share of the usual data, so that a hundred times as much loads in a quarter of an hour. */
const SMALLEST = 0.15;
/** Each account must find 200 others to follow. */
const FEWEST = 400;
const TIMES = [1, 10, 100];

interface Size extends Side {
  accounts: number;
  imported: Imported;
}

/** Up to the usual number of accounts read and write, evenly spread over the ranks. */
async function load({ rig, size }: Scene, times: number): Promise<Size> {
  const accounts = Math.max(size.accounts * SMALLEST, FEWEST) * times;
  const { site, imported } = await generatedSite(rig, `growth_${times}`, accounts);
  const callers = Math.min(accounts, size.accounts);
  const tokens = await site.tokens(
    Array.from({ length: callers }, (_, index) => Math.floor((index * accounts) / callers)),
  );
  const fanline = await site.fanline();
  await site.drain();
  await warm(fanline, tokens);
  await keepBusy(asking(fanline, tokens).operation, (turn) => turn < WARM_UP);
  return { site, fanline, tokens, accounts, imported };
}

// Pages go first, since a follow makes its reader's timeline miss.
const WORK: Record<string, (size: Size) => Contender | Promise<Contender>> = {
  'A feed page': ({ fanline, tokens }) => asking(fanline, tokens),
  '`follow`': (size) => following(size, size.accounts),
  '`react`': async (size) =>
    reacting(
      size,
      await size.site.sql(
        `SELECT 'p' || id || '_' || author_id AS id FROM posts ORDER BY md5(id::text) LIMIT 50000`,
      ),
    ),
};

export async function growth(scene: Scene): Promise<void> {
  const { report } = scene;
  const sizes: Size[] = [];
  for (const times of TIMES) sizes.push(await load(scene, times));
  const [, second, last] = sizes as [Size, Size, Size];
  report.add(
    `Importing ${millions(last.accounts)}, beside ${millions(second.accounts)}`,
    '# s: #× as long; # MB at most, against # MB',
    [
      last.imported.seconds,
      last.imported.seconds / second.imported.seconds,
      last.imported.peakMb,
      second.imported.peakMb,
    ],
  );
  const gigabytes = await Promise.all(
    sizes.map(async ({ site }) => {
      const [row] = await site.sql<{ bytes: bigint }>('SELECT pg_database_size(current_database()) AS bytes');
      return Number(row?.bytes) / 1e9;
    }),
  );
  const accounts = sizes.map((size) => size.accounts.toLocaleString('en')).join(', ');
  report.add(`The three sizes: ${accounts} accounts`, '#, # and # GB', gigabytes);
  for (const [name, work] of Object.entries(WORK)) {
    const [small, middle, large] = (await Promise.all(sizes.map(async (size) => work(size)))) as [
      Contender,
      Contender,
      Contender,
    ];
    const costs = await inTurns({ small, middle, large }, scene.size.seconds, 5);
    const [base, tenfold] = [costs.small.cpuMs, costs.middle.cpuMs];
    report.add(`${name} at 10 times the data, beside the smallest`, '# against # CPU ms: #×', [
      tenfold,
      base,
      tenfold / base,
    ]);
    report.within('The same at 100 times', 'CPU ms', costs.large.cpuMs, base, 1.3);
  }
  const { site } = last;
  report.add(
    'What those writes stored, indexes included',
    '# bytes a reaction, # an inbox item, # a notification, # an event',
    [
      await bytesEach(site, 'marks', 'markers', 'marker_counts', 'marker_days'),
      await bytesEach(site, 'inbox_items', 'inboxes'),
      await bytesEach(site, 'inbox_rings'),
      await bytesEach(site, 'change_events'),
    ],
  );
  await Promise.all(sizes.map(({ fanline }) => fanline.stop()));
}
