import type { Feature } from '@fanline/platform';
import { accountDeleted, accountOpened } from './events.ts';
import { LOCK_ALL_PRIVACY } from './privacy-lock.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { usersTransfer } from './transfer.ts';

export const accounts: Feature = {
  name: 'accounts',
  sdl,
  resolvers,
  models: { User: 'account.ts#Account', Media: 'entities.ts#Media' },
  tables: {
    users: { owner: 'id', keptAfterErasure: 'The emptied row tells late events that the account is gone.' },
    user_keys: { shardBy: 'key' },
  },
  events: [accountOpened, accountDeleted],
  transfers: [usersTransfer],
  beforeImportCommits: () => LOCK_ALL_PRIVACY,
};
