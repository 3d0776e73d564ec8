import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { markFeedRead, readMarker } from './marker.ts';

export const resolvers: Resolvers = {
  Query: { feedMarker: ofCaller(readMarker) },
  Mutation: {
    markFeedRead: async (_root, { upTo }, context) => ({ feedMarker: await markFeedRead(context, upTo) }),
  },
};
