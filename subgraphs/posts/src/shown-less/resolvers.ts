import type { Resolvers } from '../generated/resolvers.ts';
import { showLess } from './rows.ts';

export const resolvers: Resolvers = {
  Mutation: { showLess: (_root, { postId }, context) => showLess(context, postId) },
};
