import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** Shows staff the platform's outbox, since the platform has no schema of its own. */
export const backlog: Feature = {
  name: 'backlog',
  sdl,
  resolvers,
  prices: { 'Query.backlog': LONG_READ_PRICE },
};
