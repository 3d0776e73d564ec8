import type { Feature } from '@fanline/platform';
import { OF_A_SPACE } from '@fanline/users';
import { scoreImportedReactions } from './bulk-scores.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { auditScores, eraseScores, scorePosts } from './scores.ts';

/** A space's own feed, in its three orders. */
export const spaceFeeds: Feature = {
  name: 'space-feeds',
  sdl,
  resolvers,
  tables: { space_scores: OF_A_SPACE },
  subscribers: [scorePosts],
  audits: [auditScores],
  erasure: [eraseScores],
  beforeImportCommits: scoreImportedReactions,
};
