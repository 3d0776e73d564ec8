import { onEachSide, pairInTurns } from '../compare.ts';
import { atRate, latencies, percentile } from '../load.ts';
import { readingForYou } from '../pages.ts';
import { WARM_UP, warmUp, type Scene } from '../scene.ts';

export async function forYou(scene: Scene): Promise<void> {
  const { report, size } = scene;
  const contenders = await onEachSide(scene, readingForYou);
  await warmUp(contenders.earlier ? [contenders.ours, contenders.earlier] : [contenders.ours], WARM_UP / 5);
  const { ours, earlier } = await pairInTurns(contenders, 2 * size.seconds);
  if (earlier)
    report.noDearer(
      'The first page of For you, beside the earlier commit',
      'CPU ms',
      ours.cpuMs,
      earlier.cpuMs,
    );
  const outcomes = await atRate(contenders.ours.operation, ours.perSecond / 2, size.steadySeconds);
  const p95 = percentile(latencies(outcomes), 0.95);
  report.add(
    'The first page of For you, at half of its peak',
    '# CPU ms; p95 # ms at # a second',
    [ours.cpuMs, p95, ours.perSecond / 2],
    { words: 'under 50 ms', isMet: p95 < 50 },
  );
}
