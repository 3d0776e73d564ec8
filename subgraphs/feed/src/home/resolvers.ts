import { timeOfId } from '@fanline/platform';
import type { Resolvers } from '../generated/resolvers.ts';
import { feedEdgeOf, feedPage, newPostCount } from './feed.ts';

export const resolvers: Resolvers = {
  Query: {
    feed: (_root, args, context) => feedPage(context, args),
    newPostCount: (_root, args, context) => newPostCount(context, args),
  },
  FeedConnection: { headCursor: (page) => page.head() },
  FeedEdge: { enteredAt: ({ key }) => timeOfId(key.id) },
  Post: { feedEdge: (post, { cursor }, context) => feedEdgeOf(context, post, cursor) },
};
