import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { feedReads } from './feed.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const home: Feature = {
  name: 'home',
  sdl,
  resolvers,
  models: { FeedConnection: 'page.ts#FeedPage', FeedEdge: 'page.ts#FeedEdge' },
  prices: { 'Query.feed': LONG_READ_PRICE, 'Query.newPostCount': LONG_READ_PRICE },
  sameForAll: ['FeedEdge.cursor', 'FeedEdge.node', 'FeedEdge.repostedBy', 'FeedEdge.enteredAt'],
  prepare: feedReads,
};
