import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const explaining: Feature = {
  name: 'explaining',
  sdl,
  resolvers,
  prices: { 'Query.explainFeed': LONG_READ_PRICE },
};
