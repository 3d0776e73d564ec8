import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { BOOKMARK, listBookmarked } from './read.ts';
import { bookmark, unbookmark } from './write.ts';

export const resolvers: Resolvers = {
  Query: { bookmarkedPosts: ofCaller(listBookmarked) },
  Mutation: {
    bookmark: async (_root, { postId }, context) => ({ post: await bookmark(context, postId) }),
    unbookmark: (_root, { postId }, context) => unbookmark(context, postId),
  },
  Post: { bookmarkedByMe: fromFacts([BOOKMARK], (post) => BOOKMARK.of(post) !== null) },
};
