import type { Context } from '@fanline/platform';
import { MOST_MARKERS, timesOfLatestMarkers } from '@fanline/posts';
import type { Offer } from './offer.ts';
import { HOUR_MS } from './settings.ts';

export const RISING_MS = 6 * HOUR_MS;

/**
 * By post, how many different accounts have marked it in the last six hours. Only its latest markers are read, and if all
 * of those are so recent, their pace stands for the six hours.
 */
export async function countRising(context: Context, offers: Offer[]): Promise<Map<string, number>> {
  const marked = offers.filter(({ counts }) => counts?.accounts);
  const lists = await timesOfLatestMarkers(
    context,
    marked.map(({ name }) => name),
  );
  const [rising, now] = [new Map<string, number>(), Date.now()];
  for (const [at, { name, counts }] of marked.entries()) {
    const recent = lists[at]?.filter((ms) => ms > now - RISING_MS) ?? [];
    const oldestMs = recent[MOST_MARKERS - 1];
    const byPace = oldestMs ? (MOST_MARKERS * RISING_MS) / Math.max(1, now - oldestMs) : 0;
    const count = Math.max(recent.length, Math.min(Math.round(byPace), counts?.accounts ?? 0));
    if (count > 0) rising.set(name, count);
  }
  return rising;
}
