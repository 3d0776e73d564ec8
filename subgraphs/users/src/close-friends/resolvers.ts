import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineOwnList } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { addCloseFriend, removeCloseFriend } from './set.ts';

const listFriends = defineOwnList('list-close-friends', 'close_friend_at', 'close_friend_at IS NOT NULL');

export const resolvers: Resolvers = {
  Query: { closeFriends: ofCaller(listFriends) },
  Mutation: {
    setCloseFriend: onAnyAccount((context, parties, { close }: { close: boolean }) =>
      (close ? addCloseFriend : removeCloseFriend)(context, parties),
    ),
  },
};
