import { DAY_MS, type Context } from '@fanline/platform';
import { MOST_MARKERS, timesOfLatestMarkers } from '@fanline/posts';
import type { Offer } from './offer.ts';
import { HOUR_MS } from './settings.ts';

const RISING_MS = 6 * HOUR_MS;
const LATELY_MS = 2 * DAY_MS;

/** How many different accounts have marked a post in the last six hours, and in the last two days. */
export interface Pace {
  rising: number;
  lately: number;
}

/** For a post whose markers have not been read. All of a new post's marks are recent. */
export const paceByAge = (ageMs: number, accounts: number): Pace => ({
  rising: ageMs < RISING_MS ? accounts : 0,
  lately: ageMs < LATELY_MS ? accounts : 0,
});

/** Only a post's latest markers are read. If all of those lie within the span, their rate stands for the whole of it. */
function countWithin(spanMs: number, timesMs: number[], accounts: number, now: number): number {
  const recent = timesMs.filter((ms) => ms > now - spanMs);
  const oldestMs = recent[MOST_MARKERS - 1];
  const byRate = oldestMs ? (MOST_MARKERS * spanMs) / Math.max(1, now - oldestMs) : 0;
  return Math.max(recent.length, Math.min(Math.round(byRate), accounts));
}

/** By name, for those of the posts that have marks. */
export async function readPaces(context: Context, offers: Offer[]): Promise<Map<string, Pace>> {
  const marked = offers.filter(({ counts }) => counts?.accounts);
  const lists = await timesOfLatestMarkers(
    context,
    marked.map(({ name }) => name),
  );
  const now = Date.now();
  return new Map(
    marked.map(({ name, counts }, at) => {
      const within = (spanMs: number): number =>
        countWithin(spanMs, lists[at] ?? [], counts?.accounts ?? 0, now);
      return [name, { rising: within(RISING_MS), lately: within(LATELY_MS) }];
    }),
  );
}
