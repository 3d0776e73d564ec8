import { setTimeout } from 'node:timers/promises';

/** Waits for the time or the signal, whichever comes first. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => {});
