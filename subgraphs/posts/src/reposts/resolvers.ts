import { canSeeContent } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { REPOST, targetOf } from '../marks/association.ts';
import { isMarkedByViewer, listMarkers, MARK_COUNTS, markCountOf, OWN_MARKS } from '../marks/read.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { repostHolds } from '../policy/seeing.ts';
import { repost, undoRepost } from './repost.ts';

export const resolvers: Resolvers = {
  Mutation: {
    repost: async (_root, { postId }, context) => ({ post: await repost(context, postId) }),
    undoRepost: (_root, { postId }, context) => undoRepost(context, postId),
  },
  Post: {
    repostCount: fromFacts([MARK_COUNTS], (post) => markCountOf(post, REPOST)),
    repostedByMe: fromFacts([OWN_MARKS], (post) => isMarkedByViewer(post, REPOST)),
    reposters: (post, args, context) =>
      listMarkers(
        context,
        targetOf(post, REPOST),
        args,
        async (viewer, account, relationship) =>
          (viewer.id === post.authorId || canSeeContent(viewer, account, relationship)) &&
          repostHolds(context, post, account.id),
      ),
  },
};
