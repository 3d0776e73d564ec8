import type { Context, PageArgs } from '@fanline/platform';
import { publicUserId, type Account } from './accounts/account.ts';
import { createAccount } from './accounts/create.ts';
import { deleteAccount } from './accounts/delete.ts';
import { mediaFields, profileFields } from './accounts/fields.ts';
import { findUser, searchUsers } from './accounts/search.ts';
import { setSuspended, updateAccount } from './accounts/update.ts';
import { callerAccount, requireAccount, viewerOf } from './accounts/viewer.ts';
import type { Resolvers } from './generated/resolvers.ts';
import { block, unblock } from './graph/block.ts';
import { loadFollowerCount, loadFollowingCount } from './graph/counts.ts';
import { acceptFollowRequest, follow, removeFollower, unfollow } from './graph/follow.ts';
import {
  listBlocked,
  listFollowers,
  listFollowersKnownTo,
  listFollowing,
  listMuted,
  listRequests,
} from './graph/lists.ts';
import { mute, unmute } from './graph/mute.ts';
import { loadParties, type Parties } from './graph/parties.ts';
import { follows, relationshipWith } from './graph/relationship.ts';
import { dismissSuggestion, listSuggestions } from './suggestions/suggest.ts';
import { isSelfOrStaff } from './visibility.ts';
import { whenContentVisible } from './visible.ts';

const ownList =
  <Page>(list: (context: Context, userId: bigint, args: PageArgs) => Promise<Page>) =>
  async (_root: unknown, args: PageArgs, context: Context): Promise<Page> =>
    list(context, (await requireAccount(context)).id, args);

const relationshipMutation =
  (change: (context: Context, parties: Parties, until: unknown) => Promise<void>) =>
  async (
    _root: unknown,
    { userId, until }: { userId: string; until?: unknown },
    context: Context,
  ): Promise<Parties> => {
    const parties = await loadParties(context, userId);
    await change(context, parties, until);
    return parties;
  };

export const resolvers: Resolvers = {
  Query: {
    me: (_root, _args, context) => callerAccount(context),
    user: (_root, args, context) => findUser(context, args),
    searchUsers: (_root, args, context) => searchUsers(context, args),
    suggestions: ownList(listSuggestions),
    followRequests: ownList(listRequests),
    blockedUsers: ownList(listBlocked),
    mutedUsers: ownList(listMuted),
  },
  Mutation: {
    createAccount: async (_root, { input }, context) => ({ user: await createAccount(context, input) }),
    updateAccount: async (_root, { input }, context) => ({ user: await updateAccount(context, input) }),
    deleteAccount: async (_root, _args, context) => ({
      deletedId: publicUserId(await deleteAccount(context)),
    }),
    setSuspended: async (_root, { userId, suspended }, context) => ({
      user: await setSuspended(context, userId, suspended),
    }),
    follow: relationshipMutation(follow),
    unfollow: relationshipMutation(unfollow),
    acceptFollowRequest: relationshipMutation(acceptFollowRequest),
    removeFollower: relationshipMutation(removeFollower),
    block: relationshipMutation(block),
    unblock: relationshipMutation(unblock),
    mute: relationshipMutation(mute),
    unmute: relationshipMutation(unmute),
    dismissSuggestion: relationshipMutation(dismissSuggestion),
  },
  User: {
    ...profileFields,
    subject: async (user, _args, context) =>
      isSelfOrStaff(await viewerOf(context), user) ? user.subject : null,
    isSuspended: (user: Account) => user.suspended,
    followerCount: (user, _args, context) => loadFollowerCount(context, user.id),
    followingCount: (user, _args, context) => loadFollowingCount(context, user.id),
    relationship: (user, _args, context) => relationshipWith(context, user.id),
    follows: whenContentVisible((context, id, { userId }: { userId: string }) =>
      follows(context, id, userId),
    ),
    followers: whenContentVisible(listFollowers),
    following: whenContentVisible(listFollowing),
    friends: whenContentVisible((context, id, args: PageArgs) => listFollowersKnownTo(context, id, id, args)),
    followersYouKnow: whenContentVisible(async (context, id, args: PageArgs) =>
      listFollowersKnownTo(context, id, (await viewerOf(context)).id, args),
    ),
  },
  Media: mediaFields,
};
