import type { Feature } from '@fanline/platform';
import { listenersOf } from './listeners.ts';
import { announceFollows } from './new-follows.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const notices: Feature = {
  name: 'notices',
  sdl,
  resolvers,
  sameForAll: ['Subscription.postAdded'],
  prepare: listenersOf,
  subscribers: [announceFollows],
};
