import { findPost } from '@fanline/posts';
import type { Resolvers } from '../generated/resolvers.ts';
import { listEvents, listRecentEvents } from './read.ts';

export const resolvers: Resolvers = {
  Query: {
    changeEvents: (_root, args, context) => listEvents(context, args),
    recentChangeEvents: (_root, args, context) => listRecentEvents(context, args),
  },
  ChangeEvent: { post: ({ postId }, _args, context) => (postId === null ? null : findPost(context, postId)) },
};
