import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pause } from '@fanline/platform';
import type { ServerProcess } from '../../cli/src/local/server-process.ts';
import { createCitusDatabase, offersCitus, runOnNode, startCitusNodes } from '../../tests/support/citus.ts';
import { cpuMs } from '../cpu.ts';
import { addFollows, ranks } from '../data.ts';
import { atRate, keepBusy, percentRefused, type Operation } from '../load.ts';
import { readingCold, readingUnseen } from '../pages.ts';
import { REAL_PAGE } from '../real-page.ts';
import { addRichPosts } from '../rich-data.ts';
import { POSTGRES_FLAGS } from '../rig.ts';
import { asking, SIZES, warmUp, type Scene, type Side } from '../scene.ts';
import { runCommand, type Site } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';
import { following, oldestPosts, posting, reacting } from './writes.ts';

/** Loading Citus is slow, so these parts have the quick run's data. Every other account reads and writes. */
const ACCOUNTS = SIZES.quick.accounts;
const THRESHOLD = ACCOUNTS / 2;
const FILLS_AT_ONCE = 4;
const MOST_MB = 150;
const SOAK = { perSecond: 40, samples: 10, readsInARound: 15 };

const readingReal = ({ fanline, tokens }: Side): Contender => asking(fanline, tokens, REAL_PAGE);

type Work = (side: Side) => Contender | Promise<Contender>;

const OTHER_WORK: Record<string, Work> = {
  'A cold page': async (side) => ({ ...(await readingCold(side)), atOnce: FILLS_AT_ONCE }),
  '`createPost`': posting,
  '`follow`': (side) => following(side, ACCOUNTS),
  '`react`': async (side) => reacting(side, await oldestPosts(side, side.tokens.length)),
};

async function serve(site: Site, settings = {}): Promise<Side> {
  await addFollows(site, ACCOUNTS);
  await addRichPosts(site, ACCOUNTS, THRESHOLD);
  const fanline = await site.fanline({ FANOUT_THRESHOLD: String(THRESHOLD), ...settings });
  await site.drain();
  const tokens = await site.tokens(ranks(ACCOUNTS).filter((_rank, index) => index % 2 === 0));
  const side = { site, fanline, tokens };
  // Sixteen fills at once would be refused for waiting too long.
  await keepBusy(readingReal(side).operation, (turn) => turn < tokens.length, FILLS_AT_ONCE);
  return side;
}

/** A part that has a coordinator and two worker nodes on this machine. */
const withCluster =
  (part: (scene: Scene, nodes: ServerProcess[]) => Promise<unknown>) =>
  async (scene: Scene): Promise<void> => {
    const { rig } = scene;
    if (!(await offersCitus(rig.postgres.spec.url)))
      return console.error('Skipping Citus, which this Postgres lacks');
    const root = await mkdtemp(join(rig.root, 'citus-'));
    const nodes = await startCitusNodes({ ...rig.serverOptions, root }, POSTGRES_FLAGS);
    const stop = (): Promise<unknown> => Promise.all(nodes.map((node) => node.stop('SIGQUIT')));
    rig.stops.push(stop);
    await part(scene, nodes);
    await stop();
  };

/** Its processes connect to the first worker node. */
async function onCitus({ rig }: Scene, nodes: ServerProcess[], name: string, shards: number): Promise<Site> {
  const { urls } = await createCitusDatabase(
    nodes.map(({ spec }) => spec.url),
    name,
    shards,
  );
  const site = await rig.siteOn(name, { url: String(urls[1]), servers: nodes });
  await runCommand(undefined, site.settings, ['migrate', '--citus']);
  return site;
}

/** The private memory in MB of each backend of the database, largest first. Some serve Fanline, and some the other nodes. */
async function backendSizes(nodes: ServerProcess[], database: string): Promise<number[]> {
  const text = `SELECT pid FROM pg_stat_activity WHERE datname = $1 AND backend_type = 'client backend'`;
  const sizes: number[] = [];
  for (const { spec } of nodes) {
    for (const { pid } of (await runOnNode<{ pid: number }>(spec.url, text, database)).rows) {
      // A backend may end after it was listed.
      const kb = /RssAnon:\s+(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8').catch(() => ''))?.[1];
      if (kb) sizes.push(Number(kb) / 1024);
    }
  }
  return sizes.toSorted((a, b) => b - a);
}

export const citus = withCluster(async (scene, nodes) => {
  const { rig, report, size } = scene;
  const [plain, sharded] = await Promise.all([
    rig.site('beside_citus').then(serve),
    onCitus(scene, nodes, 'citus', 32).then(serve),
  ]);
  await warmUp([plain, sharded].map(readingReal));
  for (const [name, work] of Object.entries<Work>({ 'The real page': readingReal, ...OTHER_WORK })) {
    const onShards = await work(sharded);
    const coordinator = { before: cpuMs([Number(nodes[0]?.pid)]), operations: 0 };
    const operation: Operation = (turn) => (coordinator.operations++, onShards.operation(turn));
    const hasTarget = work === readingReal;
    const contenders = { sharded: { ...onShards, operation }, plain: await work(plain) };
    const costs = await inTurns(contenders, size.seconds, hasTarget ? 3 : 1);
    const [ours, theirs] = [costs.sharded.cpuMs, costs.plain.cpuMs];
    const ofCoordinator = (cpuMs([Number(nodes[0]?.pid)]) - coordinator.before) / coordinator.operations;
    report.add(
      `${name} on 32 shards, beside plain Postgres`,
      "# against # CPU ms: #×; the coordinator's part is # CPU ms",
      [ours, theirs, ours / theirs, ofCoordinator],
      hasTarget ? { words: 'within 2×', isMet: ours <= 2 * theirs } : undefined,
    );
  }
  const sizes = await backendSizes(nodes, 'citus');
  // The JSON has every backend's figure.
  report.add(
    `The private memory of ${sizes.length} backends on Citus after that work`,
    'at most # MB',
    sizes,
    {
      words: `under ${MOST_MB} MB`,
      isMet: Math.max(...sizes) < MOST_MB,
    },
  );
  await Promise.all([plain.fanline.stop(), sharded.fanline.stop()]);
});

/** A round is mostly the real page. It also has a page of older posts, a cold page and each kind of write. */
async function mixedLoad(side: Side): Promise<Operation> {
  let reads = 0;
  const { operation: read } = readingReal(side);
  const round = [
    ...Array<Operation>(SOAK.readsInARound).fill(() => read(reads++)),
    readingUnseen(side).operation,
  ];
  for (const work of Object.values(OTHER_WORK)) round.push((await work(side)).operation);
  return (turn) => (round[turn % round.length] as Operation)(Math.floor(turn / round.length));
}

/** The smallest pool makes each backend run as many statements as it can. */
export const citusSoak = withCluster(async (scene, nodes) => {
  const { report, size } = scene;
  const sides = new Map<number, Side>();
  for (const shards of [32, 64])
    sides.set(
      shards,
      await serve(await onCitus(scene, nodes, `soak_${shards}`, shards), { DATABASE_POOL_SIZE: '4' }),
    );
  const soak = async ([shards, side]: [number, Side]): Promise<void> => {
    const load = atRate(await mixedLoad(side), SOAK.perSecond, size.soakSeconds);
    const largest: number[] = [];
    while (largest.length < SOAK.samples) {
      await pause((1000 * size.soakSeconds) / SOAK.samples);
      largest.push(Math.max(...(await backendSizes(nodes, `soak_${shards}`))));
    }
    const refused = percentRefused(await load);
    // A backend takes some minutes to meet every statement on every shard.
    const [whole, firstHalf] = [Math.max(...largest), Math.max(...largest.slice(0, SOAK.samples / 2))];
    report.add(
      `The largest backend's private memory on ${shards} shards, through ${size.soakSeconds.toLocaleString('en')} s of mixed load`,
      `${largest.map(() => '#').join(', ')} MB; ${SOAK.perSecond} requests a second, #% refused`,
      [...largest, refused],
      {
        words: `flat, under ${MOST_MB} MB, under 1% refused`,
        isMet: whole < Math.min(MOST_MB, 1.1 * firstHalf) && refused < 1,
      },
    );
    await side.fanline.stop();
  };
  await Promise.all([...sides].map(soak));
});
