import { filterMap } from '@fanline/platform';
import { checkFilter, type PostEdge } from '@fanline/posts';
import { requireAccount } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { homeOf } from '../home/home.ts';
import { edgeForListener } from './audience.ts';
import { listenersOf } from './listeners.ts';

export const resolvers: Resolvers = {
  Subscription: {
    postAdded: {
      async subscribe(_root, args, context) {
        const { platform } = context;
        const { id } = await requireAccount(context);
        const listener = { readerId: id, home: homeOf(id, checkFilter(args)) };
        return filterMap(await listenersOf(platform).open(id), (post) =>
          edgeForListener(platform, listener, post),
        );
      },
      resolve: (edge: PostEdge) => edge,
    },
  },
};
