import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { closeFriendsTransfer } from './transfer.ts';

export const closeFriends: Feature = {
  name: 'close-friends',
  settings,
  sdl,
  resolvers,
  transfers: [closeFriendsTransfer],
};
