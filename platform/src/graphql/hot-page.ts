// A short cache for the candidates of a page that very many callers read. It holds ids only, and every caller's rules still
// check each of them, so all that it can do is keep a new item from the page for up to a second.
import { LRUCache } from 'lru-cache';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';

const LIFE_MS = 1000;
/** A page is hot once this process has read it this often within the entry's life. */
export const HOT_READS = 100;

interface Entry {
  reads: number;
  candidates?: Promise<unknown>;
}

const entriesOf = oncePer((_platform: Platform) => new LRUCache<string, Entry>({ max: 2000, ttl: LIFE_MS }));

/** Calls `read`, unless the page is hot. Then the first caller reads it, and the others share that answer. */
export function readHotPage<Candidate>(
  platform: Platform,
  key: string,
  read: () => Promise<Candidate[]>,
): Promise<Candidate[]> {
  const entries = entriesOf(platform);
  let entry = entries.get(key);
  if (!entry) entries.set(key, (entry = { reads: 0 }));
  if (++entry.reads < HOT_READS) return read();
  entry.candidates ??= read().catch((error: unknown) => {
    entries.delete(key);
    throw error;
  });
  return entry.candidates as Promise<Candidate[]>;
}
