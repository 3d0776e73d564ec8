import type { Context, PageArgs } from '@fanline/platform';
import { ofCaller, viewerOf } from '../accounts/caller.ts';
import { findAccountByPublicId } from '../accounts/find.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { whenContentVisible, whenSelfOrStaff } from '../relationships/content.ts';
import { onAnyAccount, onVisibleAccount } from '../relationships/parties.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { FOLLOWING } from '../visibility/states.ts';
import { updateFollow } from './choices.ts';
import { loadFollowerCount, loadFollowingCount } from './counts.ts';
import { acceptFollowRequest, follow, removeFollower, unfollow } from './follow.ts';
import { listKnownFollowers } from './known.ts';
import { listFollowers, listFollowing, listRequests } from './lists.ts';

/** Agrees with the `following` list: an account that is hidden from the caller is not in it. */
async function follows(
  context: Context,
  followerId: bigint,
  { userId }: { userId: string },
): Promise<boolean> {
  const other = await findAccountByPublicId(context, userId);
  return other !== null && (await loadRelationship(context, followerId, other.id)).state === FOLLOWING;
}

export const resolvers: Resolvers = {
  Query: { followRequests: ofCaller(listRequests) },
  Mutation: {
    follow: onVisibleAccount(follow),
    acceptFollowRequest: onVisibleAccount(acceptFollowRequest),
    updateFollow: onAnyAccount(updateFollow),
    unfollow: onAnyAccount(unfollow),
    removeFollower: onAnyAccount(removeFollower),
  },
  User: {
    followerCount: (user, _args, context) => loadFollowerCount(context, user.id),
    followingCount: (user, _args, context) => loadFollowingCount(context, user.id),
    follows: whenContentVisible(follows),
    followers: whenContentVisible(listFollowers),
    following: whenContentVisible(listFollowing),
    followRequests: whenSelfOrStaff(listRequests),
    friends: whenContentVisible((context, id, args: PageArgs) => listKnownFollowers(context, id, id, args)),
    followersYouKnow: whenContentVisible(async (context, id, args: PageArgs) =>
      listKnownFollowers(context, id, (await viewerOf(context)).id, args),
    ),
  },
};
