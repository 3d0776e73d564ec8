import { resolve } from 'node:path';
import { Option, program } from 'commander';
import { loadScene } from './base.ts';
import { checkoutFault } from './checkout.ts';
import { appends } from './parts/appends.ts';
import { audit, auditRealGraph } from './parts/audit.ts';
import { bells } from './parts/bells.ts';
import { burst } from './parts/burst.ts';
import { bystander } from './parts/bystander.ts';
import { campaign } from './parts/campaign.ts';
import { celebrity } from './parts/celebrity.ts';
import { changes } from './parts/changes.ts';
import { citus, citusSoak } from './parts/citus.ts';
import { crowd } from './parts/crowd.ts';
import { echoes } from './parts/echoes.ts';
import { executors } from './parts/executors.ts';
import { fairShare } from './parts/fair-share.ts';
import { fanOut } from './parts/fan-out.ts';
import { flush } from './parts/flush.ts';
import { forYou } from './parts/for-you.ts';
import { forYouQuality } from './parts/for-you-quality.ts';
import { growth } from './parts/growth.ts';
import { hot } from './parts/hot.ts';
import { bareCopy } from './parts/import.ts';
import { hiddenItems } from './parts/hidden-items.ts';
import { inbox } from './parts/inbox.ts';
import { mixed, overload } from './parts/mixed.ts';
import { moderation } from './parts/moderation.ts';
import { moreInAPost } from './parts/more-in-a-post.ts';
import { jsonArrays, move, smallImports } from './parts/move.ts';
import { notices } from './parts/notices.ts';
import { otherPages } from './parts/other-pages.ts';
import { plainPage } from './parts/plain-page.ts';
import { reactions } from './parts/reactions.ts';
import { quietWrites } from './parts/quiet-writes.ts';
import { heavyReader, reads } from './parts/reads.ts';
import { realGraph } from './parts/real-graph.ts';
import { realPage } from './parts/real-page.ts';
import { replica } from './parts/replica.ts';
import { search } from './parts/search.ts';
import { soak } from './parts/soak.ts';
import { spaces } from './parts/spaces.ts';
import { stalls } from './parts/stalls.ts';
import { suggestions } from './parts/suggestions.ts';
import { topReplies } from './parts/top-replies.ts';
import { underWrites } from './parts/under-writes.ts';
import { viral } from './parts/viral.ts';
import { webhooks } from './parts/webhooks.ts';
import { writes } from './parts/writes.ts';
import { Report } from './report.ts';
import { Rig } from './rig.ts';
import { SIZES } from './scene.ts';

// The parts that read come before those that add posts or follows to the base data.
// The writes are compared with the earlier commit's before any part adds those to one side alone.
const PARTS = {
  import: bareCopy,
  move,
  'json-arrays': jsonArrays,
  'small-imports': smallImports,
  'real-page': realPage,
  'plain-page': plainPage,
  'other-pages': otherPages,
  'for-you': forYou,
  'more-in-a-post': moreInAPost,
  'under-writes': underWrites,
  echoes,
  executors,
  reads,
  audit,
  overload,
  growth,
  replica,
  hot,
  citus,
  spaces,
  'top-replies': topReplies,
  'fan-out': fanOut,
  writes,
  search,
  reactions,
  'quiet-writes': quietWrites,
  flush,
  webhooks,
  bystander,
  appends,
  moderation,
  burst,
  notices,
  changes,
  crowd,
  mixed,
  soak,
  'citus-soak': citusSoak,
  'fair-share': fairShare,
  stalls,
  'heavy-reader': heavyReader,
  celebrity,
  bells,
  viral,
  inbox,
  'hidden-items': hiddenItems,
  campaign,
};

/** The parts behind the targets that matter most. */
const MAIN_PARTS: (keyof typeof PARTS)[] = [
  'real-page',
  'plain-page',
  'other-pages',
  'under-writes',
  'echoes',
  'citus',
  'quiet-writes',
  'flush',
  'crowd',
  'stalls',
  'hidden-items',
];
/** Their targets need no earlier commit, so `--main` saves the time of measuring it. */
const ALONE_IN_MAIN = new Set(['flush', 'stalls']);

const NAMES = [...Object.keys(PARTS), 'graph', 'shares', 'suggestions'];

program
  .name('npm run bench --')
  .argument('[graph]', 'an edge list, to measure feeds, suggestions and the audit on a real graph too')
  .option('--quick', 'a tenth of the data and short rounds: a check, not a measurement')
  .addOption(
    new Option('--main', `run these parts alone: ${MAIN_PARTS.join(', ')}`).implies({ only: MAIN_PARTS }),
  )
  .addOption(new Option('--only <parts...>', 'run these parts alone').choices(NAMES))
  .addOption(new Option('--skip <parts...>', 'leave these parts out').choices(NAMES))
  .option('--earlier <dir>', 'a built checkout of release 2 or a later commit, to compare with')
  .option('--shares <file>', 'a gzipped CSV of user, item and second, to measure how well For you ranks')
  .option('--follows <file>', 'a CSV of follower, followee and period, to measure how well suggestions rank')
  .option('--out <dir>', 'where the table, the JSON and the charts go', 'bench/out')
  .parse();
const { quick, main, only, skip, earlier, shares, follows, out } = program.opts<{
  quick?: boolean;
  main?: boolean;
  only?: string[];
  skip?: string[];
  earlier?: string;
  shares?: string;
  follows?: string;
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
    const scene = await loadScene({ rig, report, size }, earlier && fromCaller(earlier));
    for (const [name, part] of parts) {
      console.error(`${name}, after ${Math.round(process.uptime())} s`);
      const isAlone = main && ALONE_IN_MAIN.has(name);
      await part(isAlone ? { ...scene, earlier: undefined } : scene).catch((error: unknown) => {
        console.error(error);
        report.add(`The part ${name}`, 'failed', [], { words: 'no error', isMet: false });
        process.exitCode = 1;
      });
    }
    await Promise.all([scene.fanline.stop(), scene.earlier?.fanline.stop()]);
  }
  if (follows && isWanted('suggestions'))
    await suggestions({ rig, report }, fromCaller(follows), earlier && fromCaller(earlier));
  if (graph && isWanted('audit'))
    await auditRealGraph({ rig, report }, fromCaller(graph), earlier && fromCaller(earlier));
  if (graph && isWanted('graph')) await realGraph({ rig, report, size }, fromCaller(graph));
  if (shares && isWanted('shares'))
    await forYouQuality({ rig, report }, fromCaller(shares), earlier && fromCaller(earlier));
  console.log(`\n${report.table()}`);
} finally {
  await rig.stop();
}
