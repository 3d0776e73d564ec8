import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { repostsTransfer } from './transfer.ts';

export const reposts: Feature = {
  name: 'reposts',
  settings,
  sdl,
  resolvers,
  sameForAll: ['Post.repostCount'],
  transfers: [repostsTransfer],
};
