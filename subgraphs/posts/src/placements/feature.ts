import {
  defineCountAudit,
  defineIndexAudit,
  defineIndexSubscriber,
  indexInBulk,
  type Feature,
} from '@fanline/platform';
import { OF_A_SPACE } from '@fanline/users';
import { postTakenOut } from '../posts/events.ts';
import { MOST_PLACES } from '../writing/placing.ts';
import { PLACEMENTS, placementsSql } from './association.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { erasePlacements, sweepSpacePosts } from './sweeps.ts';

/** Which posts each space lists. */
export const placements: Feature = {
  name: 'placements',
  sdl,
  resolvers,
  prices: { 'Post.spaces': { usualItems: 1, mostItems: MOST_PLACES } },
  tables: { space_posts: OF_A_SPACE, space_post_counts: OF_A_SPACE },
  events: [postTakenOut],
  subscribers: [defineIndexSubscriber(PLACEMENTS), sweepSpacePosts],
  audits: [defineIndexAudit(PLACEMENTS), defineCountAudit(PLACEMENTS)],
  erasure: [erasePlacements],
  beforeImportCommits: (session) => indexInBulk(PLACEMENTS, session, placementsSql('imported_placements')),
};
