import { defineRateLimit, Refusal, type Context } from '@fanline/platform';
import { noSuchAccount } from '../accounts/find.ts';
import { changeBothRows } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import { readRelationship } from '../relationships/relationship.ts';
import { FOLLOWING } from '../visibility/states.ts';

const addedPerMinute = defineRateLimit(
  'new close friends in a minute',
  60,
  (config) => config.CLOSE_FRIENDS_PER_MINUTE,
);

export async function addCloseFriend(context: Context, { me, user }: Parties): Promise<void> {
  const { platform } = context;
  if (user.isMasked) throw noSuchAccount();
  // A repeat changes nothing, so it is not counted against the limit.
  if ((await readRelationship(platform, me.id, user.id)).closeFriendAt) return;
  await addedPerMinute(context, String(me.id));
  await changeBothRows(platform, me.id, user.id, (mine, theirs) => {
    if (theirs.state !== FOLLOWING) throw new Refusal('FORBIDDEN', 'Only a follower can be a close friend');
    return [{ closeFriendAt: mine.closeFriendAt ?? new Date() }, { closeFriendOf: true }];
  });
}

export const removeCloseFriend = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeBothRows(platform, me.id, user.id, () => [{ closeFriendAt: null }, { closeFriendOf: false }]);
