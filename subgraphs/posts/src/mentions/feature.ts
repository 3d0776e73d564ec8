import type { Feature } from '@fanline/platform';
import { MOST_MENTIONS } from '../text/mentions.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const mentions: Feature = {
  name: 'mentions',
  sdl,
  resolvers,
  models: { Mention: '../text/mentions.ts#Mention' },
  prices: { 'Post.mentions': { usualItems: 5, mostItems: MOST_MENTIONS } },
};
