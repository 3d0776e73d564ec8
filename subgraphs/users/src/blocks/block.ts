import type { Context } from '@fanline/platform';
import { changeBothRows, NOT_FOLLOWING } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';

const ALL_ENDED = { ...NOT_FOLLOWING, closeFriendAt: null, closeFriendOf: false };

/** Holds both accounts' locks, so that no follow slips past. */
export function setBlocked({ platform }: Context, { me, user }: Parties, blocked: boolean): Promise<void> {
  const ended = blocked ? ALL_ENDED : {};
  return changeBothRows(platform, me.id, user.id, (mine) => [
    { ...ended, blockedAt: blocked ? (mine.blockedAt ?? new Date()) : null },
    { ...ended, blockedBy: blocked },
  ]);
}
