import { ofCaller } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { changeRelationship } from '../relationships/change.ts';
import { onAnyAccount } from '../relationships/parties.ts';
import { listSuggestions } from './suggest.ts';

export const resolvers: Resolvers = {
  Query: { suggestions: ofCaller(listSuggestions) },
  Mutation: {
    dismissSuggestion: onAnyAccount(({ platform }, { me, user }) =>
      changeRelationship(platform, me.id, user.id, () => ({ dismissed: true })),
    ),
  },
};
