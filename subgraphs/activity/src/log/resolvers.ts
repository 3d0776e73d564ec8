import { findPost } from '@fanline/posts';
import type { Resolvers } from '../generated/resolvers.ts';
import { pushOf, reachOf } from './present.ts';
import { listEvents, listRecentEvents } from './read.ts';

export const resolvers: Resolvers = {
  Query: {
    changeEvents: (_root, args, context) => listEvents(context, args),
    recentChangeEvents: (_root, args, context) => listRecentEvents(context, args),
  },
  ChangeEvent: {
    post: ({ postId }, _args, context) => (postId === null ? null : findPost(context, postId)),
    postKind: async ({ stored }, _args, context) => (await reachOf(context, stored))?.kind ?? null,
    postAudience: async ({ stored }, _args, context) => (await reachOf(context, stored))?.audience ?? null,
    push: async ({ stored }, _args, context) => (await pushOf(context, stored)).push,
    message: async ({ stored }, _args, context) => (await pushOf(context, stored)).message,
  },
};
