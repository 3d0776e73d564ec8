import type { Resolvers } from '../generated/resolvers.ts';
import { searchPosts } from './list.ts';

export const resolvers: Resolvers = {
  Query: { searchPosts: (_root, args, context) => searchPosts(context, args) },
};
