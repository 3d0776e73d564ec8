import { canReadSpace, whenReadable } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { PLACES, placesOf } from '../policy/placement.ts';
import { countPostsIn } from './read.ts';
import { removeFromSpace } from './take-out.ts';

export const resolvers: Resolvers = {
  Mutation: { removeFromSpace: (_root, args, context) => removeFromSpace(context, args) },
  Post: {
    spaces: fromFacts([PLACES], (post, viewer) =>
      placesOf(post)
        .filter((access) => canReadSpace(viewer, access))
        .map(({ space }) => space),
    ),
  },
  Space: { postCount: whenReadable(countPostsIn) },
};
