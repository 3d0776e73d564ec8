import type { Report } from './report.ts';
import type { Scene, Side } from './scene.ts';
import { inTurns, type Contender, type Cost } from './turns.ts';

export interface Pair<Value> {
  ours: Value;
  release1?: Value;
}

/** Does the work for this checkout, and then for release 1 if it was given. */
export async function onEachSide<Value>(
  scene: Scene,
  work: (side: Side) => Value | Promise<Value>,
): Promise<Pair<Value>> {
  return { ours: await work(scene), release1: scene.release1 && (await work(scene.release1)) };
}

export const pairInTurns = ({ ours, release1 }: Pair<Contender>, seconds: number): Promise<Pair<Cost>> =>
  release1 ? inTurns({ ours, release1 }, seconds) : inTurns({ ours }, seconds);

/** Measures the same work on each side, in turns. */
export const besideRelease1 = async (
  scene: Scene,
  contenderOf: (side: Side) => Contender | Promise<Contender>,
): Promise<Pair<Cost>> => pairInTurns(await onEachSide(scene, contenderOf), scene.size.seconds);

/** Our cost should be at least `least` times smaller. Without release 1 it stands alone, with no target. */
export function reportPair(
  report: Report,
  work: string,
  { ours, release1 }: Pair<Cost>,
  least?: number,
): void {
  report.add(work, '# CPU ms; # a second', [ours.cpuMs, ours.perSecond]);
  if (release1) report.ahead('The same, beside release 1', 'CPU ms', ours.cpuMs, release1.cpuMs, least);
}
