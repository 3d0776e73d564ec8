import { canReadSpace, isSelfOrStaff, whenReadable } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { listingsOf, MODERATION_STATES, PLACES } from '../policy/placement.ts';
import { moderatesItsSpace, ROOT } from '../policy/seeing.ts';
import { countPostsIn } from './read.ts';
import { removeFromSpace } from './take-out.ts';

export const resolvers: Resolvers = {
  Mutation: { removeFromSpace: (_root, args, context) => removeFromSpace(context, args) },
  Post: {
    spaces: fromFacts([PLACES], (post, viewer) =>
      listingsOf(post)
        .filter((access) => canReadSpace(viewer, access))
        .map(({ space }) => space),
    ),
    moderation: fromFacts([ROOT, PLACES], (post, viewer) =>
      isSelfOrStaff(viewer, post.author) || moderatesItsSpace(post)
        ? { state: MODERATION_STATES[post.moderation] ?? 'REMOVED' }
        : null,
    ),
  },
  Space: { postCount: whenReadable(countPostsIn) },
};
