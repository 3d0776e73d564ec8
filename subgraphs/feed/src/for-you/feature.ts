import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';

/** It has no table. An erased account's scrolls hold only ids, and expire. */
export const forYou: Feature = {
  name: 'for-you',
  settings,
  sdl,
  resolvers,
  models: { ForYouEdge: 'page.ts#ForYouEdge' },
  prices: { 'Query.forYou': 10 * LONG_READ_PRICE },
};
