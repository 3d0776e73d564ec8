// How recent a follow is, measured against other follows. So the same numbers suit an app of any pace.
import type { Link, LinksById } from './links.ts';

const LEAST_AGE_MS = 3_600_000;

/** Each link of a list that is latest first, with a weight that falls from 1 by its place. Links of one time share a place. */
export function byPlace(links: Link[], steepness: number): [id: string, weight: number][] {
  let weight = 1;
  return links.map(({ id, sinceMs }, place) => {
    if (sinceMs !== links[place - 1]?.sinceMs) weight = (1 + place / 5) ** -steepness;
    return [id, weight];
  });
}

/** The median age of all the links, and at least an hour. */
export function usualAgeMs(lists: LinksById, now: number): number {
  const ages = Float64Array.from([...lists.values()].flat(), ({ sinceMs }) => now - sinceMs).toSorted();
  return Math.max(LEAST_AGE_MS, ages[ages.length >> 1] ?? 0);
}

/** A count of the links in which a new one is 1, and one that is `halfMs` old is a half. */
export const fadedCount = (links: Link[], halfMs: number, now: number): number =>
  links.reduce((sum, { sinceMs }) => sum + halfMs / (halfMs + Math.max(0, now - sinceMs)), 0);
