import { besideEarlier, reportPair } from '../compare.ts';
import type { Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';
import { oldestPosts, reacting } from './writes.ts';

export async function reactions(scene: Scene): Promise<void> {
  const { report, size } = scene;
  const posts = await oldestPosts(scene, 2 * size.accounts);
  const costs = await inTurns(
    {
      one: reacting(scene, posts.slice(0, size.accounts), true),
      many: reacting(scene, posts.slice(size.accounts)),
    },
    size.seconds,
  );
  const accounts = size.accounts.toLocaleString('en');
  const work = `\`react\` with its background work, ${accounts} accounts on one post, beside on ${accounts} posts`;
  report.noDearer(work, 'CPU ms', costs.one.cpuMs, costs.many.cpuMs);
  const spread = await besideEarlier(scene, async (side) =>
    reacting(side, (await oldestPosts(side, 3 * size.accounts)).slice(2 * size.accounts)),
  );
  reportPair(report, '`react` on many posts, with its background work', spread);
}
