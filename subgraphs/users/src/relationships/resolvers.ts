import type { Account } from '../accounts/account.ts';
import { ofCaller, viewerOf } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { isMuted } from '../visibility/rules.ts';
import { FOLLOWING, REQUESTED } from '../visibility/states.ts';
import { listenToRelationships } from './live.ts';
import { loadRelationship } from './standing.ts';

export const resolvers: Resolvers = {
  Subscription: {
    relationshipChanged: { subscribe: ofCaller(listenToRelationships), resolve: (other: Account) => other },
  },
  User: {
    async relationship(user, _args, context) {
      const { id } = await viewerOf(context);
      if (id === null) return null;
      const [mine, theirs] = await Promise.all([
        loadRelationship(context, id, user.id),
        user.isMasked ? null : loadRelationship(context, user.id, id),
      ]);
      const muting = isMuted(mine, Date.now());
      return {
        id: `r${id}_${user.id}`,
        following: mine.state === FOLLOWING,
        requested: mine.state === REQUESTED,
        followedBy: theirs?.state === FOLLOWING,
        requestedBy: theirs?.state === REQUESTED,
        blocking: mine.blockedAt !== null,
        muting,
        mutedUntil: muting ? mine.mutedUntil : null,
        closeFriend: mine.closeFriendAt !== null,
        showsReposts: mine.showsReposts,
        notifiesOfPosts: mine.notifiesOfPosts,
      };
    },
  },
};
