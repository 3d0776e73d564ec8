import type { Context, Relationship } from '@fanline/platform';
import { changeBothRows, NOT_FOLLOWING, type Change } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import { NO_FORMER_AUDIENCE } from '../relationships/relationship.ts';
import { narrowestAudienceOf } from '../visibility/audiences.ts';
import { isBlockedEitherWay } from '../visibility/rules.ts';
import { FOLLOWING } from '../visibility/states.ts';

const ALL_ENDED = { ...NOT_FOLLOWING, closeFriendAt: null, closeFriendOf: false };

/** What else changes in a row when one of its two blocks starts or ends. */
function withBlock(row: Relationship, block: Change, now: Date): Change {
  if (!isBlockedEitherWay({ ...row, ...block })) return { ...NO_FORMER_AUDIENCE, ...block };
  const former = row.state === FOLLOWING && {
    audienceBeforeBlock: narrowestAudienceOf(row),
    audienceUntil: now,
  };
  return { ...former, ...ALL_ENDED, ...block };
}

/** Holds both accounts' locks, so that no follow slips past. */
export function setBlocked({ platform }: Context, { me, user }: Parties, blocked: boolean): Promise<void> {
  return changeBothRows(platform, me.id, user.id, (mine, theirs) => {
    const now = new Date();
    return [
      withBlock(mine, { blockedAt: blocked ? (mine.blockedAt ?? now) : null }, now),
      withBlock(theirs, { blockedBy: blocked }, now),
    ];
  });
}
