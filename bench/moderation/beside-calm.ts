import { percentileMs, refusals, type Outcome } from '../load.ts';
import type { Report } from '../report.ts';

/** The same requests, with some other load and without. */
export interface Stretches {
  busy: Outcome[];
  calm: Outcome[];
}

export function reportBesideCalm(
  report: Report,
  work: string,
  { busy, calm }: Stretches,
  most: number,
): void {
  const [during, without] = [percentileMs(busy, 0.95), percentileMs(calm, 0.95)];
  const refused = refusals([...busy, ...calm]).length;
  report.add(
    work,
    `p50 # against # ms; p95 # against # ms: #×; ${refused} refused`,
    [percentileMs(busy, 0.5), percentileMs(calm, 0.5), during, without, during / without],
    { words: `p95 within ${most}×, none refused`, isMet: during <= most * without && refused === 0 },
  );
}
