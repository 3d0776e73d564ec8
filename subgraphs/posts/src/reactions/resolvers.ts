import { toConnection } from '@fanline/platform';
import { ofCaller, viewerOf } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { targetOf } from '../marks/association.ts';
import { isMarkedByViewer, listMarkers, MARK_COUNTS, markCountOf, OWN_MARKS } from '../marks/read.ts';
import { kindsOf } from '../marks/settings.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { mayReadItsSpace } from '../policy/seeing.ts';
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
    reactionCounts: fromFacts([MARK_COUNTS], (post, _viewer, { platform }) =>
      platform.config.REACTION_KINDS.map((kind) => ({ kind, count: markCountOf(post, kind) })).filter(
        ({ count }) => count > 0,
      ),
    ),
    myReactions: fromFacts([OWN_MARKS], (post, _viewer, { platform }) =>
      platform.config.REACTION_KINDS.filter((kind) => isMarkedByViewer(post, kind)),
    ),
    async reactors(post, args, context) {
      const { config } = context.platform;
      const [kind, viewer] = [checkReactionKind(config, args.kind), await viewerOf(context)];
      return mayReadItsSpace(post, viewer) && kindsOf(config).loud.includes(kind)
        ? listMarkers(context, targetOf(post, kind), args)
        : toConnection([], 0, args, null);
    },
  },
};
