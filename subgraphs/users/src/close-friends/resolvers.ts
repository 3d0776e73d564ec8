import type { PageArgs } from '@fanline/platform';
import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineOwnSource, pageByTime } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { addCloseFriend, removeCloseFriend } from './set.ts';

const closeFriendsOf = defineOwnSource(
  'list-close-friends',
  'close_friend_at',
  'close_friend_at IS NOT NULL',
);

export const resolvers: Resolvers = {
  Query: {
    closeFriends: ofCaller((context, id, args: PageArgs) =>
      pageByTime(context, args, { source: closeFriendsOf(context, id) }),
    ),
  },
  Mutation: {
    setCloseFriend: onAnyAccount((context, parties, { close }: { close: boolean }) =>
      (close ? addCloseFriend : removeCloseFriend)(context, parties),
    ),
  },
};
