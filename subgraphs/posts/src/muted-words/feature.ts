import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { mutedWordsTransfer } from './transfer.ts';
import { auditKeys, mutedWordsInstalled, renewAllKeys } from './upkeep.ts';
import { eraseWords } from './words.ts';

/** It is here and not in the feed subgraph because a tag's page applies its rule too. */
export const mutedWords: Feature = {
  name: 'muted-words',
  sdl,
  resolvers,
  prices: { 'Query.mutedWords': 100 },
  tables: { muted_words: { owner: 'user_id' } },
  events: [mutedWordsInstalled],
  subscribers: [renewAllKeys],
  audits: [auditKeys],
  erasure: [eraseWords],
  transfers: [mutedWordsTransfer],
};
