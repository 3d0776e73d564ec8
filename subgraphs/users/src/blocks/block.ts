import type { Context, Relationship } from '@fanline/platform';
import { changeBothRows, NOT_FOLLOWING, type Change } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import { isBlockedEitherWay } from '../visibility/rules.ts';
import { FOLLOWING } from '../visibility/states.ts';

const ALL_ENDED = { ...NOT_FOLLOWING, closeFriendAt: null, closeFriendOf: false };

/** What else changes in a row when one of its two blocks starts or ends. */
function withBlock(row: Relationship, block: Change): Change {
  if (!isBlockedEitherWay({ ...row, ...block })) return { audienceBeforeBlock: 0, ...block };
  const audience = row.state !== FOLLOWING ? 0 : row.closeFriendOf ? 2 : 1;
  const audienceBeforeBlock = isBlockedEitherWay(row) ? row.audienceBeforeBlock : audience;
  return { audienceBeforeBlock, ...ALL_ENDED, ...block };
}

/** Holds both accounts' locks, so that no follow slips past. */
export function setBlocked({ platform }: Context, { me, user }: Parties, blocked: boolean): Promise<void> {
  return changeBothRows(platform, me.id, user.id, (mine, theirs) => [
    withBlock(mine, { blockedAt: blocked ? (mine.blockedAt ?? new Date()) : null }),
    withBlock(theirs, { blockedBy: blocked }),
  ]);
}
