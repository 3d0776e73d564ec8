import { canSeeContent, viewerOf } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { REPOST, targetOf } from '../marks/association.ts';
import { countMarks, listMarkers, loadMarks } from '../marks/read.ts';
import { repost, undoRepost } from './repost.ts';

export const resolvers: Resolvers = {
  Mutation: {
    repost: async (_root, { postId }, context) => ({ post: await repost(context, postId) }),
    undoRepost: (_root, { postId }, context) => undoRepost(context, postId),
  },
  Post: {
    repostCount: (post, _args, context) => countMarks(context, post, REPOST),
    repostedByMe: async (post, _args, context) =>
      (await loadMarks(context, (await viewerOf(context)).id, post)).some(({ kind }) => kind === REPOST),
    reposters: (post, args, context) =>
      listMarkers(
        context,
        targetOf(post, REPOST),
        args,
        (viewer, account, relationship) =>
          viewer.id === post.authorId || canSeeContent(viewer, account, relationship),
      ),
  },
};
