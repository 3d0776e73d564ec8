import type { Resolvers } from '../generated/resolvers.ts';
import { explainFeed } from './explain.ts';

export const resolvers: Resolvers = {
  Query: { explainFeed: (_root, args, context) => explainFeed(context, args) },
};
