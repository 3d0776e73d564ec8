import { BATCH_SAMPLING, LIVE_SAMPLING, walkFollows, followedIds } from '@fanline/users';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { addPosts } from '../data.ts';
import type { Rig } from '../rig.ts';
import { runCommand, type Site } from '../site.ts';
import type { Scene } from '../scene.ts';
import { besideStock } from './plain-page.ts';
import { besideTuned } from './real-page.ts';

const UNSAMPLED = { guides: 1e6, followsOfEach: 1e6, kept: 100, probes: 1e9 };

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
  const popular = await site.sql<{ id: bigint }>(
    'SELECT user_id AS id FROM followers GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 100',
  );
  const mostFollowed = async (userId: bigint): Promise<{ id: bigint }[]> => {
    const known = new Set([userId, ...(await followedIds(platform, userId))]);
    return popular.filter(({ id }) => !known.has(id));
  };
  const walks = [BATCH_SAMPLING, LIVE_SAMPLING, UNSAMPLED].map(
    (sampling) => async (userId: bigint) => (await walkFollows(platform, userId, sampling)).candidates,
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

/** Loads the edge list, and five posts for each account. */
export async function realSite(rig: Rig, name: string, path: string, checkout?: string): Promise<Site> {
  const site = await rig.site(name, checkout);
  await runCommand(checkout, site.settings, ['import', 'follows', path]);
  const accounts = await site.sql<{ subject: string }>('SELECT subject FROM users ORDER BY md5(subject)');
  await addPosts(
    site,
    accounts.map(({ subject }) => subject),
    5 * accounts.length,
  );
  return site;
}

/** The readers are the accounts that follow at least ten others. */
export async function realGraph(
  { rig, report, size }: Pick<Scene, 'rig' | 'report' | 'size'>,
  path: string,
): Promise<void> {
  const site = await realSite(rig, 'real_graph', path);
  const accounts = await site.sql<{ id: bigint; subject: string; following: number | null }>(
    'SELECT id, subject, following FROM users LEFT JOIN following_counts ON user_id = id ORDER BY md5(subject)',
  );
  const readers = accounts.filter(({ following }) => (following ?? 0) >= 10).slice(0, size.accounts / 5);
  const tokens = await site.tokens(readers.map(({ subject }) => subject));
  const side = { site, tokens, fanline: await site.fanline() };
  const plain = await besideStock(side, size.seconds);
  report.ahead(
    'The plain page on the real graph, beside stock federation',
    'CPU ms',
    plain.ours.cpuMs,
    plain.stock.cpuMs,
  );
  const real = await besideTuned(side, {}, size.seconds);
  report.ahead(
    'The real page there, with no reposts or reactions, beside graphql-jit',
    'CPU ms',
    real.ours.cpuMs,
    real.jit.cpuMs,
  );
  await side.fanline.stop();
  const sampled = readers.slice(0, 1000).map(({ id }) => id);
  report.add(
    `Suggestions on the real graph, recall at 10 for ${sampled.length.toLocaleString('en')} accounts`,
    'batch #%, live #%, unsampled walk #%, most followed #%',
    await recallAtTen(site, sampled),
  );
}
