import type { Caller, Credentials } from '@fanline/platform';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** From HTTP headers, or from connection params, whose names clients write in any letter case. */
export function credentialsIn(fields: Readonly<Record<string, unknown>>): Credentials {
  const credentials: Credentials = {};
  for (const [key, value] of Object.entries(fields)) {
    const name = key.toLowerCase();
    if ((name === 'authorization' || name === 'fanline-subject') && typeof value === 'string')
      credentials[name] = value;
  }
  return credentials;
}

/** A stream whose token outlives the longest timer, 24 days, ends then too, and its client connects again. */
export const whenExpired = ({ expiresAt }: Caller, end: () => void): NodeJS.Timeout | undefined =>
  expiresAt === Infinity ? undefined : setTimeout(end, Math.min(expiresAt - Date.now(), LONGEST_TIMER_MS));
