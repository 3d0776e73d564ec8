import type { Resolvers } from '../generated/resolvers.ts';
import { feedEdgeOf, feedPage, headCursor, newPostCount } from './feed.ts';

export const resolvers: Resolvers = {
  Query: {
    feed: (_root, args, context) => feedPage(context, args),
    newPostCount: (_root, { since }, context) => newPostCount(context, since),
  },
  FeedConnection: { headCursor: (page, _args, context) => page.head ?? headCursor(context) },
  Post: { feedEdge: (post, _args, context) => feedEdgeOf(context, post) },
};
