import type { Report } from './report.ts';
import type { Scene, Side } from './scene.ts';
import { inTurns, type Contender, type Cost } from './turns.ts';

export interface Pair<Value> {
  ours: Value;
  earlier?: Value;
}

/** Does the work for this checkout, and then for the earlier commit if it was given. */
export async function onEachSide<Value>(
  scene: Scene,
  work: (side: Side) => Value | Promise<Value>,
): Promise<Pair<Value>> {
  return { ours: await work(scene), earlier: scene.earlier && (await work(scene.earlier)) };
}

export const pairInTurns = ({ ours, earlier }: Pair<Contender>, seconds: number): Promise<Pair<Cost>> =>
  earlier ? inTurns({ ours, earlier }, seconds) : inTurns({ ours }, seconds);

/** Measures the same work on each side, in turns. */
export const besideEarlier = async (
  scene: Scene,
  contenderOf: (side: Side) => Contender | Promise<Contender>,
): Promise<Pair<Cost>> => pairInTurns(await onEachSide(scene, contenderOf), scene.size.seconds);

/** Without an earlier commit the cost stands alone, with no target. */
export function reportPair(report: Report, work: string, { ours, earlier }: Pair<Cost>): void {
  report.add(work, '# CPU ms; # a second', [ours.cpuMs, ours.perSecond]);
  if (earlier) report.within('The same, beside the earlier commit', 'CPU ms', ours.cpuMs, earlier.cpuMs, 1.1);
}
