import { pause } from '@fanline/platform';
import { onEachSide, pairInTurns } from '../compare.ts';
import { AUTHORS, Crowd, type Delivery } from '../crowd.ts';
import { atRate, latencies, percentile } from '../load.ts';
import type { Scene } from '../scene.ts';
import type { Contender } from '../turns.ts';

const POSTS_OUTSTANDING = 5;
const POSTS_PER_SECOND = 5;
const MOST_WAIT_SECONDS = 45;

async function comesInTime(arrival: Promise<unknown>): Promise<boolean> {
  const over = new AbortController();
  const tooLate = pause(MOST_WAIT_SECONDS * 1000, over.signal).then(() => false);
  return Promise.race([arrival.then(() => true), tooLate]).finally(() => over.abort());
}

/** One operation is a post and all of its notices. */
const posting = (audience: Crowd): Contender => ({
  pids: audience.server.pids,
  atOnce: POSTS_OUTSTANDING,
  async operation() {
    const { whole, delaysMs } = await audience.post();
    if (!(await comesInTime(whole)))
      throw new Error(
        `Only ${delaysMs.length} notices of a post came; ${audience.closed} sockets are closed`,
      );
  },
  // Nothing is left to wait for, but a post takes too long for short turns.
  settle: () => Promise.resolve(),
});

async function steadily(
  { report, size }: Scene,
  audience: Crowd,
  work: string,
  hasTarget: boolean,
): Promise<void> {
  const deliveries: Delivery[] = [];
  const post = async (_turn: number, dueAt: number): Promise<number> =>
    deliveries.push(await audience.post(dueAt));
  latencies(await atRate(post, POSTS_PER_SECOND, size.steadySeconds));
  await comesInTime(Promise.all(deliveries.map(({ whole }) => whole)));
  const delays = deliveries.flatMap(({ delaysMs }) => delaysMs);
  const { closed } = audience;
  await audience.disperse();
  const missing = deliveries.length * size.listeners - delays.length;
  const p99 = percentile(delays, 0.99);
  report.add(
    work,
    `p50 # ms, p99 # ms; ${missing.toLocaleString('en')} missing; ${closed.toLocaleString('en')} sockets closed`,
    [percentile(delays, 0.5), p99],
    hasTarget ? { words: 'p99 under 1 s, none missing', isMet: p99 < 1000 && missing === 0 } : undefined,
  );
}

export async function crowd(scene: Scene): Promise<void> {
  const { rig, report, size } = scene;
  const { ours, earlier } = await onEachSide(scene, ({ site }) =>
    Crowd.gather(rig, size.listeners, site.checkout),
  );
  const costs = await pairInTurns(
    { ours: posting(ours), earlier: earlier && posting(earlier) },
    size.seconds,
  );
  const peak = costs.ours.perSecond * size.listeners;
  report.add(
    `Notices at their peak, to ${size.listeners.toLocaleString('en')} listeners who follow the same ${AUTHORS} authors`,
    '# CPU µs; # a second',
    [(1000 * costs.ours.cpuMs) / size.listeners, peak],
  );
  if (costs.earlier) {
    const theirs = costs.earlier.perSecond * size.listeners;
    report.add(
      'The same, beside the earlier commit',
      '# against # a second: #×',
      [peak, theirs, peak / theirs],
      {
        words: '2× as many',
        isMet: peak >= 2 * theirs,
      },
    );
  }
  await steadily(scene, ours, `The delay of those notices at ${POSTS_PER_SECOND} posts a second`, true);
  if (earlier) await steadily(scene, earlier, 'The same at the earlier commit', false);
}
