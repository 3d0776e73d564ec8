import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { acceptRequests, catchUpWithTarget } from './requests.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { followsTransfer } from './transfer.ts';

export const follows: Feature = {
  name: 'follows',
  settings,
  sdl,
  resolvers,
  prices: { 'User.friends': LONG_READ_PRICE, 'User.followersYouKnow': LONG_READ_PRICE },
  sameForAll: ['User.followerCount', 'User.followingCount'],
  subscribers: [acceptRequests, catchUpWithTarget],
  transfers: [followsTransfer],
};
