import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { indexTerms } from './indexing.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { auditTerms, eraseTerms, indexAllTerms, indexTermsOfAccount, termsInstalled } from './upkeep.ts';

export const search: Feature = {
  name: 'search',
  sdl,
  resolvers,
  prices: { 'Query.searchPosts': 10 * LONG_READ_PRICE },
  tables: { post_terms: { owner: 'author_id' } },
  events: [termsInstalled],
  subscribers: [indexTerms, indexAllTerms, indexTermsOfAccount],
  audits: [auditTerms],
  erasure: [eraseTerms],
};
