import type { Feature } from '@fanline/platform';
import { CREATE_IMPORTED_STATUSES } from './bulk.ts';
import { eraseOwned } from './erase.ts';
import { decisionMade } from './events.ts';

/**
 * The record of moderation: which cases are open, and what has been decided. The features that own posts, accounts and spaces
 * write it in their own transactions. The activity subgraph has its API.
 */
export const cases: Feature = {
  name: 'cases',
  tables: { cases: { owner: 'owner_id' }, decisions: { owner: 'owner_id' } },
  events: [decisionMade],
  erasure: [eraseOwned('cases', 'space_id'), eraseOwned('decisions', 'number')],
  beforeImportStarts: (session) => session.run(CREATE_IMPORTED_STATUSES),
};
