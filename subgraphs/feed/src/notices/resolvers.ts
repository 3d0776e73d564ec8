import type { PostEdge } from '@fanline/posts';
import type { Resolvers } from '../generated/resolvers.ts';
import { subscribeToFeed } from './subscribe.ts';

export const resolvers: Resolvers = {
  Subscription: {
    postAdded: {
      subscribe: (_root, _args, context) => subscribeToFeed(context),
      resolve: (edge: PostEdge) => edge,
    },
  },
};
