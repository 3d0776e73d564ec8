import { ofCaller, viewerOf } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { targetOf } from '../marks/association.ts';
import { countMarks, listMarkers, loadMarks } from '../marks/read.ts';
import { checkReactionKind } from './kinds.ts';
import { react, unreact } from './react.ts';
import { listReacted } from './reacted.ts';

export const resolvers: Resolvers = {
  Query: { reactedPosts: ofCaller(listReacted) },
  Mutation: {
    react: async (_root, args, context) => ({ post: await react(context, args) }),
    unreact: (_root, args, context) => unreact(context, args),
  },
  Post: {
    async reactionCounts(post, _args, context) {
      const kinds = context.platform.config.REACTION_KINDS;
      const counts = await countMarks(context, post, kinds);
      return kinds
        .map((kind, index) => ({ kind, count: counts[index] ?? 0 }))
        .filter(({ count }) => count > 0);
    },
    async myReactions(post, _args, context) {
      const marks = await loadMarks(context, (await viewerOf(context)).id, post);
      return context.platform.config.REACTION_KINDS.filter((kind) =>
        marks.some((mark) => mark.kind === kind),
      );
    },
    reactors: (post, args, context) =>
      listMarkers(context, targetOf(post, checkReactionKind(context.platform.config, args.kind)), args),
  },
};
