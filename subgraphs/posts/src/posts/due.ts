// A post has up to two moments that a worker acts on: its poll closes, and it expires. `dueAt` is the next one to come.
import { closingMsOf } from '../hydration/parts.ts';
import type { ShownRow } from '../hydration/post.ts';

/** The first of those moments after `afterMs`. */
export function firstDueAt(post: Pick<ShownRow, 'poll' | 'expiresAt'>, afterMs = -1): Date | null {
  const moments = [closingMsOf(post), post.expiresAt?.getTime() ?? Infinity];
  const first = Math.min(...moments.filter((ms) => ms > afterMs));
  return first === Infinity ? null : new Date(first);
}

/** Whether the moment at which its poll closes has been dealt with. */
export const hasPollEnded = (post: ShownRow): boolean =>
  closingMsOf(post) < (post.dueAt?.getTime() ?? Infinity);
