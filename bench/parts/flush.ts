import { besideEarlier } from '../compare.ts';
import { atRate, percentileMs, percentRefused, refusals, type Outcome } from '../load.ts';
import { asking, sidesOf, warm, type Scene, type Side } from '../scene.ts';

const SHARE_OF_PEAK = 0.75;
const LEAST_ABNORMAL_MS = 50;

/** Reads at a fixed rate and empties the rig's Redis on the way. The outcomes are by the second in which they were due. */
async function readThroughFlush(
  { size }: Scene,
  { site, fanline, tokens }: Side,
  perSecond: number,
): Promise<{ before: Outcome[][]; after: Outcome[][] }> {
  await warm(fanline, tokens);
  const [secondsBefore, secondsAfter] = [2 * size.seconds, 10 * size.seconds];
  const { operation } = asking(fanline, tokens);
  let flushed: Promise<unknown> | undefined;
  const read = (turn: number): Promise<unknown> => {
    if (turn === secondsBefore * perSecond)
      flushed = site.platform.redis.flushall().catch((error: unknown) => error);
    return operation(turn);
  };
  const outcomes = await atRate(read, perSecond, secondsBefore + secondsAfter);
  const reply = await flushed;
  if (reply !== 'OK') throw new Error('FLUSHALL failed', { cause: reply });
  const seconds = Array.from({ length: secondsBefore + secondsAfter }, (): Outcome[] => []);
  for (const outcome of outcomes) seconds[Math.floor(outcome.turn / perSecond)]?.push(outcome);
  // The first second opens the connections, and would make a slow p95 look normal.
  return { before: seconds.slice(1, secondsBefore), after: seconds.slice(secondsBefore) };
}

async function measure(
  scene: Scene,
  side: Side,
  peak: number,
  work: string,
  hasTarget = false,
): Promise<void> {
  const perSecond = Math.round(SHARE_OF_PEAK * peak);
  const { before, after } = await readThroughFlush(scene, side, perSecond);
  const usualMs = percentileMs(before.flat(), 0.95);
  const mostMs = Math.max(3 * usualMs, LEAST_ABNORMAL_MS);
  const normalAt =
    1 + after.findLastIndex((second) => refusals(second).length > 0 || percentileMs(second, 0.95) > mostMs);
  const isNormal = normalAt < after.length;
  const refused = percentRefused(after.flat());
  const p99 = percentileMs(after.flat(), 0.99);
  scene.report.add(
    work,
    `# a second; p95 # ms before; p99 # ms after, #% refused; ${isNormal ? '' : 'not '}normal after ${normalAt} s`,
    [perSecond, usualMs, p99, refused],
    hasTarget
      ? { words: 'under 1% refused, normal within 10 s', isMet: refused < 1 && isNormal && normalAt <= 10 }
      : undefined,
  );
}

export async function flush(scene: Scene): Promise<void> {
  const peaks = await besideEarlier(scene, ({ fanline, tokens }) => asking(fanline, tokens));
  const under = `\`FLUSHALL\` under feed reads at ${100 * SHARE_OF_PEAK}% of`;
  await measure(scene, scene, peaks.ours.perSecond, `${under} the peak`, true);
  if (scene.earlier && peaks.earlier) {
    await measure(scene, scene, peaks.earlier.perSecond, `${under} the earlier commit's peak`);
    await measure(scene, scene.earlier, peaks.earlier.perSecond, 'The same at the earlier commit');
  }
  // The sides share one Redis, so each flush took the timelines of both.
  for (const { fanline, tokens } of sidesOf(scene)) await warm(fanline, tokens);
}
