// A GIN index gives its matches in no order. So each post is also filed under the periods in which it was written, and a
// search asks for one window of time after another. Times here are in ticks of about 16 seconds.
import { ID_TIME_SHIFT } from '@fanline/platform';

const TICK_SHIFT = ID_TIME_SHIFT + 14n;
/** From about nine years down to one tick. */
const LENGTHS = [6, 5, 4, 3, 2, 1, 0].map((power) => 16 ** power);

export const tickOf = (id: bigint): number => Number(id >> TICK_SHIFT);
export const firstIdIn = (tick: number): bigint => BigInt(tick) << TICK_SHIFT;

const periodAt = (tick: number, length: number): string => `${Math.floor(tick / length)} of ${length}`;

export const periodsOf = (id: bigint): string[] => LENGTHS.map((length) => periodAt(tickOf(id), length));

/** The fewest periods that make up the time from `start` until just before `end`. */
export function periodsBetween(start: number, end: number): string[] {
  const periods: string[] = [];
  for (let tick = start; tick < end;) {
    const length = LENGTHS.find((each) => tick % each === 0 && tick + each <= end) ?? 1;
    periods.push(periodAt(tick, length));
    tick += length;
  }
  return periods;
}

/** The start of a window of at least `ticks` before `end`. It is a round one, so that the window takes few periods. */
export function startOfWindow(end: number, ticks: number): number {
  const length = LENGTHS.find((each) => 2 * each <= ticks) ?? 1;
  return Math.max(0, Math.floor((end - ticks) / length) * length);
}
