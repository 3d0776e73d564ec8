import type { PageArgs } from '@fanline/platform';
import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineOwnSource, pageByTime } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { setBlocked } from './block.ts';

const blockedBy = defineOwnSource('list-blocked', 'blocked_at', 'blocked_at IS NOT NULL');

export const resolvers: Resolvers = {
  Query: {
    blockedUsers: ofCaller((context, id, args: PageArgs) =>
      pageByTime(context, args, { source: blockedBy(context, id) }),
    ),
  },
  Mutation: {
    block: onAnyAccount((context, parties) => setBlocked(context, parties, true)),
    unblock: onAnyAccount((context, parties) => setBlocked(context, parties, false)),
  },
};
