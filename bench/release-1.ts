import { deepStrictEqual } from 'node:assert';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ranks } from './data.ts';
import { send } from './load.ts';
import { generatedSite } from './parts/import.ts';
import { pick, warm, type Scene, type Side } from './scene.ts';

const COMMIT = 'dbd4c09';
// Ids and times differ between two loads of the same data.
const TEXTS = JSON.stringify({
  query: '{ feed(first: 20) { edges { node { text author { handle } } } } }',
});

/** Why the folder cannot serve as release 1, or null if it can. */
export async function checkoutFault(folder: string): Promise<string | null> {
  if (!existsSync(join(folder, '.git')))
    return `${folder} is not a git checkout; make one with: git worktree add ${folder} ${COMMIT}`;
  const head = await execa('git', ['-C', folder, 'rev-parse', 'HEAD'], { reject: false });
  if (head.failed) return `git cannot read ${folder}: ${head.stderr.split('\n')[0]}`;
  if (!head.stdout.startsWith(COMMIT))
    return `${folder} is at commit ${head.stdout.slice(0, COMMIT.length)}, and release 1 is ${COMMIT}`;
  if (!['node_modules', 'cli/dist/main.js'].every((path) => existsSync(join(folder, path))))
    return `${folder} is not built; run \`npm run build\` there`;
  return null;
}

/** Starts release 1 on a copy of the base data, and requires the same pages from both releases. */
export async function startRelease1(scene: Scene, checkout: string): Promise<Side> {
  console.error('Loading the same for release 1');
  const { site } = await generatedSite(scene.rig, 'release_1', scene.size.accounts, checkout);
  const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(ranks(scene.size.accounts))]);
  const side = { site, fanline, tokens };
  await warm(fanline, tokens);
  const pageOf = async (from: Side, turn: number): Promise<unknown> =>
    JSON.parse(await send(from.fanline.port, pick(from.tokens, turn), TEXTS)) as unknown;
  for (let turn = 0; turn < 100; turn++) deepStrictEqual(await pageOf(side, turn), await pageOf(scene, turn));
  return side;
}
