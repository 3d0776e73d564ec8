// How long a post takes to reach a follower, alone or while others post.
import { pause } from '@fanline/platform';
import { atRate, latencies, send, type Operation } from './load.ts';
import { CREATE_POST, FEED } from './scene.ts';

export const BURST_PER_SECOND = 50;

/** An author and one of their followers. */
export interface Tie {
  author: string;
  reader: string;
  /** The author's request, if not CREATE_POST. Its answer names the post to look for. */
  write?: string;
}

/** The authors post one after another. The ties hold tokens, and the times are milliseconds. */
export async function timesToVisible(port: number, ties: Tie[], read = FEED): Promise<number[]> {
  const times: number[] = [];
  for (const { author, reader, write = CREATE_POST } of ties) {
    const startedAt = performance.now();
    const id = String(/p\d+_\d+/.exec(await send(port, author, write)));
    while (!(await send(port, reader, read)).includes(id)) {
      if (performance.now() - startedAt > 30_000) throw new Error('A post did not reach its follower');
      await pause(2);
    }
    times.push(performance.now() - startedAt);
  }
  return times;
}

/** Sends the operation at a steady rate for as long as the work takes. */
export async function duringBurst<Result>(
  operation: Operation,
  work: () => Promise<Result>,
): Promise<Result> {
  const bursting = { on: true };
  async function burst(): Promise<void> {
    for (let second = 0; bursting.on; second++)
      latencies(await atRate((turn) => operation(second * BURST_PER_SECOND + turn), BURST_PER_SECOND, 1));
  }
  return (await Promise.all([work().finally(() => (bursting.on = false)), burst()]))[0];
}
