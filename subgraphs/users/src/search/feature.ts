import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import {
  auditTerms,
  eraseTerms,
  indexAllNames,
  indexImportedNames,
  indexNames,
  searchInstalled,
} from './indexing.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const search: Feature = {
  name: 'search',
  sdl,
  resolvers,
  prices: { 'Query.findUsers': LONG_READ_PRICE },
  tables: { search_terms: { owner: 'user_id' } },
  events: [searchInstalled],
  subscribers: [indexNames, indexAllNames],
  audits: [auditTerms],
  erasure: [eraseTerms],
  beforeImportCommits: indexImportedNames,
};
