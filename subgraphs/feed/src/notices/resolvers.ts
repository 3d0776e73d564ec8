import { filterMap } from '@fanline/platform';
import type { PostEdge } from '@fanline/posts';
import { requireAccount } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { edgeForListener } from './audience.ts';
import { listenersOf } from './listeners.ts';

export const resolvers: Resolvers = {
  Subscription: {
    postAdded: {
      async subscribe(_root, _args, context) {
        const { platform } = context;
        const { id } = await requireAccount(context);
        return filterMap(await listenersOf(platform).open(id), (post) => edgeForListener(platform, id, post));
      },
      resolve: (edge: PostEdge) => edge,
    },
  },
};
