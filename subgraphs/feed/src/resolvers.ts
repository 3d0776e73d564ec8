import { postFields, type PostEdge } from '@fanline/posts';
import { mediaFields, profileFields } from '@fanline/users';
import { feedEdgeOf, feedPage, headCursor, newPostCount } from './feed.ts';
import type { Resolvers } from './generated/resolvers.ts';
import { subscribeToFeed } from './subscribe.ts';

export const resolvers: Resolvers = {
  Query: {
    feed: (_root, args, context) => feedPage(context, args),
    newPostCount: (_root, { since }, context) => newPostCount(context, since),
  },
  Subscription: {
    postAdded: {
      subscribe: (_root, _args, context) => subscribeToFeed(context),
      resolve: (edge: PostEdge) => edge,
    },
  },
  FeedConnection: { headCursor: (page, _args, context) => page.head ?? headCursor(context) },
  Post: { ...postFields, feedEdge: (post, _args, context) => feedEdgeOf(context, post) },
  User: profileFields,
  Media: mediaFields,
};
