import { resolve } from 'node:path';
import { Option, program } from 'commander';
import { checkoutFault, compareFeedPages, startCheckout } from './checkout.ts';
import { ranks } from './data.ts';
import { audit, auditRealGraph } from './parts/audit.ts';
import { burst } from './parts/burst.ts';
import { celebrity } from './parts/celebrity.ts';
import { citus } from './parts/citus.ts';
import { conversations } from './parts/conversations.ts';
import { crowd } from './parts/crowd.ts';
import { executors } from './parts/executors.ts';
import { fairShare } from './parts/fair-share.ts';
import { fanOut } from './parts/fan-out.ts';
import { feed } from './parts/feed.ts';
import { flush } from './parts/flush.ts';
import { growth } from './parts/growth.ts';
import { hot } from './parts/hot.ts';
import { bareCopy, generatedSite } from './parts/import.ts';
import { inbox } from './parts/inbox.ts';
import { mixed, overload } from './parts/mixed.ts';
import { moreFeeds } from './parts/more-feeds.ts';
import { jsonArrays, move, smallImports } from './parts/move.ts';
import { notices } from './parts/notices.ts';
import { heavyReader, reads } from './parts/reads.ts';
import { realGraph } from './parts/real-graph.ts';
import { replica } from './parts/replica.ts';
import { soak } from './parts/soak.ts';
import { stalls } from './parts/stalls.ts';
import { viral } from './parts/viral.ts';
import { webhooks } from './parts/webhooks.ts';
import { writes } from './parts/writes.ts';
import { Report } from './report.ts';
import { Rig } from './rig.ts';
import { SIZES, warm, type Scene } from './scene.ts';

// The parts that only read come before those that change the base data.
// The writes are compared with the earlier commit's before any part changes the data of one side alone.
const PARTS = {
  import: bareCopy,
  move,
  'json-arrays': jsonArrays,
  'small-imports': smallImports,
  feed,
  executors,
  reads,
  audit,
  conversations,
  'more-feeds': moreFeeds,
  overload,
  flush,
  growth,
  replica,
  hot,
  citus,
  'fan-out': fanOut,
  writes,
  webhooks,
  burst,
  notices,
  crowd,
  mixed,
  soak,
  'fair-share': fairShare,
  stalls,
  'heavy-reader': heavyReader,
  celebrity,
  viral,
  inbox,
};

const NAMES = [...Object.keys(PARTS), 'graph'];

program
  .name('npm run bench --')
  .argument('[graph]', 'an edge list, to measure feeds, suggestions and the audit on a real graph too')
  .option('--quick', 'a tenth of the data and short rounds: a check, not a measurement')
  .addOption(new Option('--only <parts...>', 'run these parts alone').choices(NAMES))
  .addOption(new Option('--skip <parts...>', 'leave these parts out').choices(NAMES))
  .option('--earlier <dir>', 'a built checkout of release 2 or a later commit, to compare with')
  .option('--out <dir>', 'where the table, the JSON and the charts go', 'bench/out')
  .parse();
const { quick, only, skip, earlier, out } = program.opts<{
  quick?: boolean;
  only?: string[];
  skip?: string[];
  earlier?: string;
  out: string;
}>();
const [graph] = program.args;
// npm runs a script in the package's folder, wherever it was called from.
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
const fault = earlier && (await checkoutFault(fromCaller(earlier)));
if (fault) program.error(`error: --earlier: ${fault}`);

const isWanted = (name: string): boolean => (only?.includes(name) ?? true) && !skip?.includes(name);
const parts = Object.entries(PARTS).filter(([name]) => isWanted(name));
const [rig, report, size] = [new Rig(), new Report(out), SIZES[quick ? 'quick' : 'full']];

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void rig.stop().finally(() => process.exit(1)));
try {
  await rig.start();
  if (parts.length > 0) {
    console.error(`Loading ${size.accounts.toLocaleString('en')} accounts`);
    const { site, imported } = await generatedSite(rig, 'base', size.accounts);
    const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(ranks(size.accounts))]);
    await warm(fanline, tokens);
    const scene: Scene = { rig, report, size, site, fanline, tokens, imported };
    if (earlier) scene.earlier = await startCheckout(scene, fromCaller(earlier));
    if (scene.earlier) await compareFeedPages(scene, scene.earlier);
    for (const [, part] of parts) await part(scene);
    await Promise.all([fanline.stop(), scene.earlier?.fanline.stop()]);
  }
  if (graph && isWanted('audit'))
    await auditRealGraph({ rig, report }, fromCaller(graph), earlier && fromCaller(earlier));
  if (graph && isWanted('graph')) await realGraph({ rig, report, size }, fromCaller(graph));
  console.log(`\n${report.table()}`);
} finally {
  await rig.stop();
}
