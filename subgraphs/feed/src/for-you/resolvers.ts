import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { forYouPage } from './page.ts';
import { markSeen } from './seen.ts';

export const resolvers: Resolvers = {
  Query: { forYou: ofCaller(forYouPage) },
  Mutation: {
    markSeen: async (_root, { postIds }, context) => ({ accepted: await markSeen(context, postIds) }),
  },
};
