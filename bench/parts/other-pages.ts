import { onEachSide, pairInTurns } from '../compare.ts';
import * as pages from '../pages.ts';
import { requireFullPage } from '../real-page.ts';
import { SIZES, WARM_UP, warmUp, type Scene, type Side } from '../scene.ts';
import type { Contender } from '../turns.ts';

interface Page {
  work: string;
  reading: (side: Side) => Contender | Promise<Contender>;
  /** How many times less it should cost than at the earlier commit. */
  least?: number;
  /** Its share of the usual time. */
  time?: number;
  /** Requests for each side before it is measured, where its code is not that of the pages before it. */
  warmUps?: number;
}

const PAGES: Page[] = [
  { work: 'A page below the floor', reading: pages.readingBelowFloor, least: 2 },
  // It is short and comes early, so that few of its posts are read twice.
  {
    work: 'The same, of posts that the process has not served',
    reading: pages.readingUnseen,
    least: 1,
    time: 0.3,
  },
  { work: 'A cold page, with its fill', reading: pages.readingCold, least: 2 },
  { work: 'A list of 500', reading: pages.readingList, least: 2 },
  { work: 'A thread', reading: pages.readingThread, least: 2 },
  { work: 'A profile', reading: pages.readingProfile, least: 2 },
  { work: 'The inbox', reading: pages.readingInbox, least: 2, warmUps: WARM_UP },
  { work: 'The first page of For you', reading: pages.readingForYou, least: 4, warmUps: WARM_UP / 5 },
  { work: 'Its second page', reading: pages.scrollingForYou, time: 0.5 },
];

export async function otherPages(scene: Scene): Promise<void> {
  const { report, size } = scene;
  for (const { work, reading, least, time = 1, warmUps = 0 } of PAGES) {
    const contenders = await onEachSide(scene, reading);
    const sides = [contenders.ours, contenders.earlier].filter((contender) => contender !== undefined);
    for (const contender of sides) await requireFullPage(contender);
    await warmUp(sides, size.accounts < SIZES.full.accounts ? 0 : warmUps);
    const { ours, earlier } = await pairInTurns(contenders, (2 / 3) * time * size.seconds);
    if (earlier)
      report.ahead(`${work}, beside the earlier commit`, 'CPU ms', ours.cpuMs, earlier.cpuMs, least);
    else report.add(work, '# CPU ms', [ours.cpuMs]);
  }
}
