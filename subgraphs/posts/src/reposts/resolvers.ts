import { canSeeContent, loadRelationship, viewerOf } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { REPOST, targetOf } from '../marks/association.ts';
import { countMarks, listMarkers, loadMarks } from '../marks/read.ts';
import { allowsRepost } from '../visibility/rules.ts';
import { repost, undoRepost } from './repost.ts';

export const resolvers: Resolvers = {
  Mutation: {
    repost: async (_root, { postId }, context) => ({ post: await repost(context, postId) }),
    undoRepost: (_root, { postId }, context) => undoRepost(context, postId),
  },
  Post: {
    repostCount: async (post, _args, context) => (await countMarks(context, post, [REPOST]))[0] ?? 0,
    repostedByMe: async (post, _args, context) =>
      (await loadMarks(context, (await viewerOf(context)).id, post)).some(({ kind }) => kind === REPOST),
    reposters: (post, args, context) =>
      listMarkers(
        context,
        targetOf(post, REPOST),
        args,
        async (viewer, account, relationship) =>
          (viewer.id === post.authorId || canSeeContent(viewer, account, relationship)) &&
          allowsRepost(post, await loadRelationship(context, account.id, post.authorId)),
      ),
  },
};
