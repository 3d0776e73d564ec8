import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { whenSelfOrStaff } from '../relationships/content.ts';
import { defineOwnList } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { setBlocked } from './block.ts';

const listBlocked = defineOwnList('list-blocked', 'blocked_at', 'blocked_at IS NOT NULL');

export const resolvers: Resolvers = {
  Query: { blockedUsers: ofCaller(listBlocked) },
  User: { blockedUsers: whenSelfOrStaff(listBlocked) },
  Mutation: {
    block: onAnyAccount((context, parties) => setBlocked(context, parties, true)),
    unblock: onAnyAccount((context, parties) => setBlocked(context, parties, false)),
  },
};
