import type { ShownRow } from '../hydration/post.ts';

/** It goes by the clock, and so does not wait for the worker that sets `isExpired`. */
export const hasExpired = (
  { expiresAt, isExpired }: Pick<ShownRow, 'expiresAt'> & { isExpired?: boolean },
  now?: number,
): boolean => isExpired || (expiresAt !== null && expiresAt.getTime() <= (now ?? Date.now()));
