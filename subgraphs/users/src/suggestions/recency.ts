// How recent a follow is, measured against other follows. So the same numbers suit an app of any pace.
import type { Link, LinksById } from './links.ts';

const LEAST_AGE_MS = 3_600_000;

/** The median age of all the links, and at least an hour. */
export function usualAgeMs(lists: LinksById, now: number): number {
  const ages: number[] = [];
  for (const links of lists.values()) for (const { sinceMs } of links) ages.push(now - sinceMs);
  return Math.max(LEAST_AGE_MS, new Float64Array(ages).toSorted()[ages.length >> 1] ?? 0);
}

/** A count of the links in which a new one is 1, and one that is `halfMs` old is a half. */
export const fadedCount = (links: Link[], halfMs: number, now: number): number =>
  links.reduce((sum, { sinceMs }) => sum + halfMs / (halfMs + Math.max(0, now - sinceMs)), 0);
