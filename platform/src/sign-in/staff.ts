// Which tokens make their holder staff.
import type { JWTPayload } from 'jose';
import type { Config } from '../settings/config.ts';

export const ADMIN = 'fanline:admin';

/** The values at a dotted path. A key may itself hold dots, as a namespaced claim such as `https://app.example/roles` does. */
function valuesAt(claims: unknown, path: string): unknown[] {
  if (typeof claims !== 'object' || claims === null) return [];
  return Object.entries(claims).flatMap(([key, value]: [string, unknown]) =>
    key === path ? value : path.startsWith(`${key}.`) ? valuesAt(value, path.slice(key.length + 1)) : [],
  );
}

/**
 * Providers send a claim as a list, or as one string with spaces between its values. Some give any client any scope that
 * it asks for, so without STAFF_CLAIM the scope counts only in a token that the app has signed itself.
 */
export function isStaffToken(claims: JWTPayload, { STAFF_CLAIM }: Config, isFromProvider: boolean): boolean {
  if (STAFF_CLAIM === 'none' || (isFromProvider && !STAFF_CLAIM)) return false;
  return (STAFF_CLAIM ? [STAFF_CLAIM] : ['scope', 'scp'])
    .flatMap((path) => valuesAt(claims, path))
    .some((value) => typeof value === 'string' && value.split(' ').includes(ADMIN));
}
