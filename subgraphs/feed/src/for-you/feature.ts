import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { eraseSeen } from './seen.ts';
import { settings } from './settings.ts';

/**
 * Scores candidates from the home feed, from what followed and similar accounts reacted to, and from popular posts. One ranking for one
 * reader is a scroll. Redis keeps only its ids, which expire, and each page checks its posts again.
 */
export const forYou: Feature = {
  name: 'for-you',
  settings,
  sdl,
  resolvers,
  models: { ForYouEdge: 'page.ts#ForYouEdge' },
  erasure: [eraseSeen],
  prices: { 'Query.forYou': 10 * LONG_READ_PRICE },
};
