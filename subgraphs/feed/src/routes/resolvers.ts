import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { followTag, listTags, unfollowTag } from './tags.ts';

export const resolvers: Resolvers = {
  Query: { followedTags: ofCaller(listTags) },
  Mutation: {
    followTag: async (_root, { name }, context) => ({ followedTags: await followTag(context, name) }),
    unfollowTag: async (_root, { name }, context) => ({ followedTags: await unfollowTag(context, name) }),
  },
};
