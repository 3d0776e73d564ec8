import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineOwnSource, pageByTime, type ListOfAccount } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { loadRelationship } from '../relationships/relationship.ts';
import { isMuted } from '../visibility/rules.ts';
import { mute, unmute } from './mute.ts';

const everMutedBy = defineOwnSource('list-muted', 'muted_at', 'muted_at IS NOT NULL');

const listMuted: ListOfAccount = (context, userId, args) =>
  pageByTime(context, args, {
    source: everMutedBy(context, userId),
    holds: async ({ id }) => isMuted(await loadRelationship(context, userId, id), Date.now()),
  });

export const resolvers: Resolvers = {
  Query: { mutedUsers: ofCaller(listMuted) },
  Mutation: { mute: onAnyAccount(mute), unmute: onAnyAccount(unmute) },
};
