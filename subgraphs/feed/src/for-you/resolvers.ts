import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { forYouPage } from './page.ts';
import { markSeen } from './seen.ts';

export const resolvers: Resolvers = {
  Query: { forYou: ofCaller(forYouPage) },
  Mutation: {
    markSeen: ofCaller(async (context, readerId, { postIds }) => ({
      accepted: await markSeen(context, readerId, postIds),
    })),
  },
};
