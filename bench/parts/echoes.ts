import { ID_TIME_SHIFT } from '@fanline/platform';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { ranks, settle, TEXT } from '../data.ts';
import { Shed } from '../load.ts';
import { edgesOf, REAL_PAGE } from '../real-page.ts';
import { asking, warmUp, type Scene } from '../scene.ts';
import type { Site } from '../site.ts';
import { inTurns } from '../turns.ts';

const POSTS = 50;
const HOUR_MS = 3_600_000;

/** For each number of follows, how many usual pages the first page may cost. */
const MOST_TIMES = new Map([
  [200, 10],
  [500, 30],
  [2000, 30],
]);

const readerWith = (follows: number): string => `follows_${follows}`;

/** Each reader follows the first so many reposters. Gives the reposts, oldest first. */
export async function addEchoes(site: Site): Promise<{ user: string; post: string }[]> {
  await site.import({
    users: [{ subject: 'author' }],
    follows: [...MOST_TIMES.keys()].flatMap((follows) =>
      ranks(follows).map((followee) => ({ follower: readerWith(follows), followee })),
    ),
  });
  const [authorId, start, random] = [await site.idOf('author'), Date.now() - HOUR_MS, seededRandom(4)];
  const posts = ranks(POSTS, start - POSTS).map((ms) => ({
    author: 'author',
    fanline_id: `p${BigInt(ms) << ID_TIME_SHIFT}_${authorId}`,
    created_at: Number(ms),
    text: TEXT,
  }));
  const reposts = ranks(Math.max(...MOST_TIMES.keys()))
    .flatMap((user) => posts.map(({ fanline_id: post }) => ({ user, post, order: random() })))
    .toSorted((a, b) => a.order - b.order)
    .map(({ user, post }, place, all) => ({
      user,
      post,
      created_at: start + Math.floor((place * HOUR_MS) / all.length),
    }));
  await site.import({ posts, reposts });
  await settle(site);
  return reposts;
}

/** One reader asks, so both this page and the usual one are asked for one at a time. */
export async function echoes(scene: Scene): Promise<void> {
  const { rig, report, size } = scene;
  const site = await rig.site('echoes');
  const reposts = await addEchoes(site);
  const fanline = await site.fanline();
  await site.drain();
  const usual = asking(scene.fanline, scene.tokens, REAL_PAGE);
  await warmUp([usual]);
  for (const [follows, most] of MOST_TIMES) {
    const work = `All of ${follows.toLocaleString('en')} follows repost the same ${POSTS} posts in an hour: the first page, beside a usual one`;
    const [token = ''] = await site.tokens([readerWith(follows)]);
    const entered = new Set(reposts.filter(({ user }) => Number(user) < follows).map(({ post }) => post));
    const expected = [...entered].toReversed().slice(0, 20);
    const edges = await edgesOf(fanline, token).catch((error: unknown) => {
      if (error instanceof Shed) return [];
      throw error;
    });
    if (edges.map(({ node }) => node.id).join() !== expected.join()) {
      report.add(work, `a short or wrong page, of ${edges.length} posts`, [], {
        words: 'a full page',
        isMet: false,
      });
      continue;
    }
    const costs = await inTurns(
      { echoing: { ...asking(fanline, [token], REAL_PAGE), atOnce: 1 }, usual: { ...usual, atOnce: 1 } },
      size.seconds / 2,
      2,
    );
    report.within(work, 'CPU ms', costs.echoing.cpuMs, costs.usual.cpuMs, most);
  }
  await fanline.stop();
}
