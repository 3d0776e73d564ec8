import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const changes: Feature = {
  name: 'changes',
  sdl,
  resolvers,
  prices: { 'Query.postChanges': { forEachOf: 'ids' }, 'Subscription.postChanged': { forEachOf: 'ids' } },
  sameForAll: ['Subscription.postChanged', 'PostChange.id', 'PostChange.post'],
};
