import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** Making accounts. It follows the blocks, because an account that comes back gets those again. */
export const signUp: Feature = {
  name: 'sign-up',
  sdl,
  resolvers,
  prices: { 'Mutation.upsertAccounts': { forEachOf: 'accounts' } },
};
