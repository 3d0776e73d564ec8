import type { Resolvers } from '../generated/resolvers.ts';
import { tagsIn } from './find.ts';
import { listTagged } from './list.ts';

export const resolvers: Resolvers = {
  Query: { taggedPosts: (_root, args, context) => listTagged(context, args) },
  Post: { tags: ({ text }) => tagsIn(text) },
};
