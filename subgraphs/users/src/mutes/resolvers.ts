import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineOwnList } from '../relationships/list.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { isMuted } from '../visibility/rules.ts';
import { mute, unmute } from './mute.ts';

const listMuted = defineOwnList(
  'list-muted',
  'muted_at',
  'muted_at IS NOT NULL',
  async (context, id, other) => isMuted(await loadRelationship(context, id, other), Date.now()),
);

export const resolvers: Resolvers = {
  Query: { mutedUsers: ofCaller(listMuted) },
  Mutation: { mute: onAnyAccount(mute), unmute: onAnyAccount(unmute) },
};
