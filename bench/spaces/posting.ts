// What a post in a large space costs, and whether other posts wait for it.
import { slicesOf } from '@fanline/platform';
import { ranks } from '../data.ts';
import { percentile } from '../load.ts';
import { THRESHOLD } from '../rig.ts';
import { asking, CREATE_POST, warm, warmUp, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';
import { BURST_PER_SECOND, duringBurst, timesToVisible } from '../visible.ts';
import { AT_THRESHOLD, FEW, LARGE, spaceId, WRITERS } from './large-data.ts';

/** The same accounts write in each case. */
export async function posting({ report, size }: Scene, { site, fanline }: Side): Promise<void> {
  const writers = await site.tokens(ranks(WRITERS));
  const writing = (body: string): Contender => ({
    ...asking(fanline, writers, body),
    settle: () => site.drain(),
  });
  const writingIn = (space: number): Contender =>
    writing(CREATE_POST.replace('text:', `spaceIds: [\\"s${spaceId(space)}\\"], audience: SPACE, text:`));
  const contenders = {
    large: writingIn(LARGE),
    smaller: writingIn(AT_THRESHOLD),
    pulled: writing(CREATE_POST),
  };
  await warmUp(Object.values(contenders), size.accounts / 5);
  await site.drain();
  const { large, smaller, pulled } = await inTurns(contenders, size.seconds / 6, 12);
  const work = `A post in a space of ${size.followers.toLocaleString('en')} members, with its background work`;
  report.noDearer(`${work}, beside one by an author at the threshold`, 'CPU ms', large.cpuMs, pulled.cpuMs);
  report.within(
    `The same, beside one in a space of ${THRESHOLD.toLocaleString('en')}`,
    'CPU ms',
    large.cpuMs,
    smaller.cpuMs,
    1.1,
  );

  const authors = await site.tokens(ranks(size.samples, FEW));
  const readers = await site.tokens(ranks(size.samples, FEW + THRESHOLD));
  await warm(fanline, readers);
  const ties = authors.map((author, at) => ({ author, reader: String(readers[at]) }));
  const times = { calm: [] as number[], large: [] as number[] };
  for (const some of slicesOf(ties, size.samples / 3)) {
    const timeThem = (): Promise<number[]> => timesToVisible(fanline.port, some);
    times.calm.push(...(await timeThem()));
    times.large.push(...(await duringBurst(contenders.large.operation, timeThem)));
    await site.drain();
  }
  for (const [name, share, most] of [
    ['p50', 0.5, 1.2],
    ['p99', 0.99, 3],
  ] as const)
    report.within(
      `Another post to visible, ${name}, while that space gets ${BURST_PER_SECOND} posts a second, beside none`,
      'ms',
      percentile(times.large, share),
      percentile(times.calm, share),
      most,
    );
}
