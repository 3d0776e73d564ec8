import { whenContentVisible, whenReadable } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { onProfile, pinnedInSpace, pinnedOn } from './read.ts';
import { setPinned } from './write.ts';

export const resolvers: Resolvers = {
  Mutation: { setPinned: (_root, args, context) => setPinned(context, args) },
  Space: { pinnedPosts: whenReadable(pinnedInSpace) },
  User: { pinnedPosts: whenContentVisible((context, userId) => pinnedOn(context, onProfile(userId))) },
};
