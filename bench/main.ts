import { resolve } from 'node:path';
import { Option, program } from 'commander';
import { ranks } from './data.ts';
import { burst } from './parts/burst.ts';
import { celebrity } from './parts/celebrity.ts';
import { fanOut } from './parts/fan-out.ts';
import { feed } from './parts/feed.ts';
import { bareCopy, generatedSite, tenTimes } from './parts/import.ts';
import { mixed, overload } from './parts/mixed.ts';
import { notices } from './parts/notices.ts';
import { heavyReader, reads } from './parts/reads.ts';
import { realGraph } from './parts/real-graph.ts';
import { writes } from './parts/writes.ts';
import { Report } from './report.ts';
import { Rig } from './rig.ts';
import { SIZES, warm } from './scene.ts';

// The parts that only read come before those that change the base data.
const PARTS = {
  import: bareCopy,
  feed,
  reads,
  overload,
  'ten-times': tenTimes,
  'fan-out': fanOut,
  burst,
  notices,
  mixed,
  writes,
  'heavy-reader': heavyReader,
  celebrity,
};

program
  .name('npm run bench --')
  .argument('[graph]', 'an edge list, to measure feeds and suggestions on a real graph too')
  .option('--quick', 'a tenth of the data and short rounds: a check, not a measurement')
  .addOption(
    new Option('--only <parts...>', 'run these parts alone').choices([...Object.keys(PARTS), 'graph']),
  )
  .option('--out <dir>', 'where the table, the JSON and the charts go', 'bench/out')
  .parse();
const { quick, only, out } = program.opts<{ quick?: boolean; only?: string[]; out: string }>();
const [graph] = program.args;
const parts = Object.entries(PARTS).filter(([name]) => only?.includes(name) ?? true);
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
    for (const [, part] of parts) await part({ rig, report, size, site, fanline, tokens, imported });
    await fanline.stop();
  }
  if (graph && (only?.includes('graph') ?? true))
    await realGraph({ rig, report, size }, resolve(process.env.INIT_CWD ?? '.', graph));
  console.log(`\n${report.table()}`);
} finally {
  await rig.stop();
}
