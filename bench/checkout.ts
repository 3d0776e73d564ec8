import { deepStrictEqual } from 'node:assert';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ranks } from './data.ts';
import { keepBusy, send } from './load.ts';
import { generatedSite } from './parts/import.ts';
import { asking, pick, warm, WARM_UP, type Scene, type Side } from './scene.ts';
import { inTurns } from './turns.ts';

// Ids and times differ between two loads of the same data.
const TEXTS = JSON.stringify({
  query: '{ feed(first: 20) { edges { node { text author { handle } } } } }',
});

/** Why the folder cannot serve as another side, or null if it can. */
export async function checkoutFault(folder: string): Promise<string | null> {
  if (!existsSync(join(folder, '.git')))
    return `${folder} is not a git checkout; make one with: git worktree add ${folder} COMMIT`;
  const head = await execa('git', ['-C', folder, 'rev-parse', 'HEAD'], { reject: false });
  if (head.failed) return `git cannot read ${folder}: ${head.stderr.split('\n')[0]}`;
  if (!['node_modules', 'cli/dist/main.js'].every((path) => existsSync(join(folder, path))))
    return `${folder} is not built; run \`npm run build\` there`;
  return null;
}

/** Starts another checkout on a copy of the base data, and requires the same pages from both. */
export async function startCheckout(scene: Scene, checkout: string): Promise<Side> {
  console.error(`Loading the same for ${checkout}`);
  const { site } = await generatedSite(scene.rig, 'earlier', scene.size.accounts, checkout);
  const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(ranks(scene.size.accounts))]);
  const side = { site, fanline, tokens };
  await warm(fanline, tokens);
  const pageOf = async (from: Side, turn: number): Promise<unknown> =>
    JSON.parse(await send(from.fanline.port, pick(from.tokens, turn), TEXTS)) as unknown;
  for (let turn = 0; turn < 100; turn++) deepStrictEqual(await pageOf(side, turn), await pageOf(scene, turn));
  return side;
}

/** Shows what a change has cost the plain feed page. */
export async function compareFeedPages(scene: Scene, side: Side): Promise<void> {
  const contenders = {
    ours: asking(scene.fanline, scene.tokens),
    earlier: asking(side.fanline, side.tokens),
  };
  for (const { operation } of Object.values(contenders)) await keepBusy(operation, (turn) => turn < WARM_UP);
  const { ours, earlier } = await inTurns(contenders, scene.size.seconds, 7);
  scene.report.within('Feed page, beside the earlier commit', 'CPU ms', ours.cpuMs, earlier.cpuMs, 1.1);
}
