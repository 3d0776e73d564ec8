import type { Feature } from '@fanline/platform';
import { OF_A_SPACE } from '@fanline/users';
import { OF_OTHERS_REPLIES } from '../replies/feature.ts';
import { scoreImportedReactions } from './bulk-scores.ts';
import sdl from './schema.graphql';
import { eraseScores, scorePosts } from './scores.ts';
import { auditScores, scoreAll, scoresInstalled } from './upkeep.ts';

/** The order TOP, and the scores that it goes by. */
export const top: Feature = {
  name: 'top',
  sdl,
  tables: { space_scores: OF_A_SPACE, reply_scores: OF_OTHERS_REPLIES },
  events: [scoresInstalled],
  subscribers: [scorePosts, scoreAll],
  audits: [auditScores],
  erasure: [eraseScores],
  beforeImportCommits: scoreImportedReactions,
};
