import { BATCH_SAMPLING, LIVE_SAMPLING, popularAccounts, walkTwoHops, followedIds } from '@fanline/users';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { addPosts } from '../data.ts';
import type { Site } from '../site.ts';
import type { Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';
import { withContenders } from './feed.ts';

const UNSAMPLED = { firstHop: 1e6, secondHop: 1e6, probes: 1e9 };

/** Hides a tenth of each account's follows, and counts how many come back among ten suggestions. */
async function recallAtTen(site: Site, userIds: bigint[]): Promise<number[]> {
  const { platform } = site;
  const random = seededRandom(3);
  const hiddenOf = new Map<bigint, bigint[]>();
  for (const userId of userIds) {
    const shuffled = (await followedIds(platform, userId))
      .toSorted((a, b) => Number(a - b))
      .map((id) => ({ id, order: random() }))
      .toSorted((a, b) => a.order - b.order);
    const hidden = shuffled.slice(0, Math.round(shuffled.length / 10)).map(({ id }) => id);
    hiddenOf.set(userId, hidden);
    await platform.db.prisma.relationship.deleteMany({ where: { userId, otherId: { in: hidden } } });
    await platform.db.prisma.follower.deleteMany({ where: { followerId: userId, userId: { in: hidden } } });
  }
  const mostFollowed = async (userId: bigint): Promise<{ id: bigint }[]> => {
    const known = new Set([userId, ...(await followedIds(platform, userId))]);
    return (await popularAccounts(platform)).filter(({ id }) => !known.has(id));
  };
  const walks = [BATCH_SAMPLING, LIVE_SAMPLING, UNSAMPLED].map(
    (sampling) => async (userId: bigint) => (await walkTwoHops(platform, userId, sampling)).candidates,
  );
  const recalls: number[] = [];
  for (const suggest of [...walks, mostFollowed]) {
    let sum = 0;
    for (const [userId, hidden] of hiddenOf)
      sum +=
        (await suggest(userId)).slice(0, 10).filter(({ id }) => hidden.includes(id)).length / hidden.length;
    recalls.push((100 * sum) / hiddenOf.size);
  }
  return recalls;
}

/** The readers are the accounts that follow at least ten others. */
export async function realGraph(
  { rig, report, size }: Pick<Scene, 'rig' | 'report' | 'size'>,
  path: string,
): Promise<void> {
  const site = await rig.site('real_graph');
  await importFiles(site.config, [{ kind: 'follows', path }]);
  const accounts = await site.sql<{ id: bigint; subject: string; following: number | null }>(
    'SELECT id, subject, following FROM users LEFT JOIN following_counts ON user_id = id ORDER BY md5(subject)',
  );
  await addPosts(
    site,
    accounts.map(({ subject }) => subject),
    5 * accounts.length,
  );
  const readers = accounts.filter(({ following }) => (following ?? 0) >= 10).slice(0, size.accounts / 5);
  const fanline = await site.fanline();
  const costs = await withContenders(
    site,
    fanline,
    await site.tokens(readers.map(({ subject }) => subject)),
    ({ stock, single, fanline: ours }) => inTurns({ stock, single, ours }, size.seconds),
  );
  await fanline.stop();
  report.ahead(
    'Feed page on the real graph, beside stock federation',
    'CPU ms',
    costs.ours.cpuMs,
    costs.stock.cpuMs,
  );
  report.ahead(
    'The same, beside one Apollo Server and one SQL pull query',
    'CPU ms',
    costs.ours.cpuMs,
    costs.single.cpuMs,
    1.7,
  );
  const sampled = readers.slice(0, 1000).map(({ id }) => id);
  report.add(
    `Suggestions on the real graph, recall at 10 for ${sampled.length.toLocaleString('en')} accounts`,
    'batch #%, live #%, unsampled walk #%, most followed #%',
    await recallAtTen(site, sampled),
  );
}
