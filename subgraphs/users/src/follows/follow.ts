import {
  defineRateLimit,
  inWriteQueue,
  Refusal,
  type Context,
  type Platform,
  type Relationship,
} from '@fanline/platform';
import { loadAccount, type Account } from '../accounts/account.ts';
import { isLiveSql, requireStillLive } from '../accounts/caller.ts';
import { noSuchAccount } from '../accounts/find.ts';
import { readOpenings } from '../accounts/openings.ts';
import { privacyLock } from '../accounts/privacy-lock.ts';
import {
  changeBothRows,
  changeRelationship,
  defineFollowWrite,
  followingNow,
  NOT_FOLLOWING,
  type FollowChange,
} from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import { readRelationship } from '../relationships/relationship.ts';
import { isBlockedEitherWay, type Standing } from '../visibility/rules.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { hasChoices } from './choices.ts';

const refollows = defineRateLimit('follows of one account', 3600, (config) => config.REFOLLOWS_PER_HOUR);
const followsPerMinute = defineRateLimit('follows in a minute', 60, (config) => config.FOLLOWS_PER_MINUTE);
const followsPerDay = defineRateLimit('follows in a day', 86_400, (config) => config.FOLLOWS_PER_DAY);

/** Null if the follow or the request is there already. */
async function decideFollow(
  platform: Platform,
  relationship: Standing,
  target: Account,
): Promise<FollowChange | null> {
  if (isBlockedEitherWay(relationship))
    throw new Refusal('FORBIDDEN', 'A block stands between the two accounts');
  if (relationship.state === FOLLOWING) return null;
  if (!target.isPrivate) return followingNow();
  return relationship.state === REQUESTED
    ? null
    : { state: REQUESTED, since: new Date(), askedAtOpening: await readOpenings(platform, target.id) };
}

// Both accounts are still there, the target's privacy is as the decision found it, and the follower has room.
const saveFollow = defineFollowWrite(
  'follow',
  `${isLiveSql(':userId')} AND EXISTS (SELECT 1 FROM users WHERE id = :otherId AND NOT deleted
      AND CASE WHEN is_private THEN times_opened END IS NOT DISTINCT FROM :askedAtOpening)
    AND (:isCounted OR (SELECT following + requested FROM following_counts WHERE user_id = :userId) < :mostFollows)`,
  { mostFollows: 'int', isCounted: 'boolean' },
);

const saveUnfollow = defineFollowWrite('unfollow');

/** After a follow was not written: refuses it if that is final, and otherwise gives the target as it is now. */
async function readTargetAgain({ platform }: Context, { userId, otherId }: Relationship): Promise<Account> {
  const [target] = await Promise.all([
    loadAccount.fresh(platform, otherId),
    requireStillLive(platform, userId),
  ]);
  if (!target || target.deleted) throw noSuchAccount();
  return target;
}

async function requireRoom({ platform }: Context, userId: bigint): Promise<void> {
  const most = platform.config.MAX_FOLLOWING;
  const counts = await platform.db.prisma.followingCount.findUnique({ where: { userId } });
  if (counts && counts.following + counts.requested >= most)
    throw new Refusal('LIMIT_EXCEEDED', `An account may follow at most ${most} accounts, requests included`);
}

export const follow = (context: Context, { me, user }: Parties): Promise<void> =>
  inWriteQueue(context.platform, me.id, async () => {
    const { platform } = context;
    for (let target = user, isFirstTry = true; ; isFirstTry = false) {
      const before = await readRelationship(platform, me.id, user.id);
      const change = await decideFollow(platform, before, target);
      // A repeat changes nothing, so it is not counted against a limit.
      if (!change) return;
      if (isFirstTry) {
        await followsPerMinute(context, String(me.id));
        await followsPerDay(context, String(me.id));
      } else if (before.state === NONE) await requireRoom(context, me.id);
      const uncount = before.version > 0 ? await refollows(context, `${me.id}:${user.id}`) : null;
      const values = { mostFollows: platform.config.MAX_FOLLOWING, isCounted: before.state !== NONE };
      if (await saveFollow(platform, before, change, { locks: [privacyLock(user.id)], values })) return;
      await uncount?.();
      target = await readTargetAgain(context, before);
    }
  });

/** A close friendship ends with the follow, and both rows tell of it. */
const endFollow = (
  platform: Platform,
  followerId: bigint,
  followedId: bigint,
  isByOther = false,
): Promise<void> =>
  changeBothRows(
    platform,
    followerId,
    followedId,
    () => [{ ...NOT_FOLLOWING, closeFriendOf: false }, { closeFriendAt: null }],
    { isByOther },
  );

export const unfollow = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  inWriteQueue(platform, me.id, async () => {
    for (;;) {
      const before = await readRelationship(platform, me.id, user.id);
      // The conditional write changes only the follow state.
      if (before.closeFriendOf || hasChoices(before)) return endFollow(platform, me.id, user.id);
      if (before.state === NONE || (await saveUnfollow(platform, before, NOT_FOLLOWING))) return;
    }
  });

export const removeFollower = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  endFollow(platform, user.id, me.id, true);

export const acceptFollowRequest = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeRelationship(
    platform,
    user.id,
    me.id,
    ({ state }) => {
      if (state === NONE) throw new Refusal('NOT_FOUND', 'That account has not asked to follow');
      return state === REQUESTED ? followingNow() : {};
    },
    { isByOther: true },
  );
