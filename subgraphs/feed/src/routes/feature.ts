import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { eraseFollowedTags, tagFollowed } from './tags.ts';
import { followedTagsTransfer } from './transfer.ts';

/** The spaces and the followed tags that bring posts into a home feed. */
export const routes: Feature = {
  name: 'routes',
  sdl,
  resolvers,
  tables: { followed_tags: { owner: 'user_id' } },
  events: [tagFollowed],
  erasure: [eraseFollowedTags],
  transfers: [followedTagsTransfer],
};
