import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import { eraseShownLess } from './rows.ts';
import sdl from './schema.graphql';
import { shownLessTransfer } from './transfer.ts';

/** The posts of which a reader has asked to see less. Only For you heeds these. */
export const shownLess: Feature = {
  name: 'shown-less',
  sdl,
  resolvers,
  tables: { shown_less: { owner: 'user_id' } },
  erasure: [eraseShownLess],
  transfers: [shownLessTransfer],
};
