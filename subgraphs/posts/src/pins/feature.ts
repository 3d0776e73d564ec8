import type { Feature } from '@fanline/platform';
import { erasePins, sweepPins } from './erase.ts';
import { MOST_PINS } from './read.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { pinsTransfer } from './transfer.ts';

const PRICE = { usualItems: 2, mostItems: MOST_PINS };

export const pins: Feature = {
  name: 'pins',
  sdl,
  resolvers,
  prices: { 'Space.pinnedPosts': PRICE, 'User.pinnedPosts': PRICE },
  tables: { pins: { owner: 'owner_id' } },
  subscribers: [sweepPins],
  erasure: [erasePins],
  transfers: [pinsTransfer],
};
