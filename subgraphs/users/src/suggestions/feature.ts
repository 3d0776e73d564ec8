import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { refreshSuggestions } from './batch.ts';
import { eraseSuggestions } from './erase.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { dismissalsTransfer } from './transfer.ts';

export const suggestions: Feature = {
  name: 'suggestions',
  settings,
  sdl,
  resolvers,
  prices: { 'Query.suggestions': LONG_READ_PRICE },
  tables: { suggestions: { owner: 'user_id' } },
  sharedJobs: [refreshSuggestions],
  erasure: [eraseSuggestions],
  transfers: [dismissalsTransfer],
};
