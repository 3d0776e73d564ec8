import type { Feature } from '@fanline/platform';
import { CREATE_IMPORTED_ACCOUNTS } from './bulk-create.ts';
import * as events from './events.ts';
import { LOCK_ALL_PRIVACY } from './privacy-lock.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { usersTransfer } from './transfer.ts';
import { CREATE_SKIPPED_ACCOUNTS, FORGET_SKIPPED } from './withheld.ts';

export const accounts: Feature = {
  name: 'accounts',
  settings,
  sdl,
  resolvers,
  models: { User: 'account.ts#Account', Media: 'entities.ts#Media' },
  prices: {
    'Query.usersBySubject': { forEachOf: 'subjects' },
  },
  sameForAll: [
    ...[
      'id',
      'handle',
      'displayName',
      'bio',
      'avatar',
      'isPrivate',
      'createdAt',
      'data',
      'labels',
      'serverData',
    ].map((field) => `User.${field}`),
    'Media.mediaId',
    'Media.url',
  ],
  tables: {
    users: { owner: 'id', keptAfterErasure: 'The emptied row tells late events that the account is gone.' },
    user_keys: { shardBy: 'key' },
    withheld_subjects: { shardBy: 'digest' },
    kept_blocks: {
      shardBy: 'digest',
      expiry: { key: ['digest', 'blocker_id'], column: 'kept_until', before: () => new Date() },
    },
  },
  events: Object.values(events),
  transfers: [usersTransfer],
  async beforeImportStarts(session, { forgetSkipped }) {
    await session.run(`${CREATE_IMPORTED_ACCOUNTS}; ${CREATE_SKIPPED_ACCOUNTS}`);
    if (forgetSkipped) await session.run(FORGET_SKIPPED);
  },
  async beforeImportCommits(session) {
    await session.mapIds('user', `SELECT subject, NULL, 'u' || id FROM imported_accounts WHERE is_new`);
    await session.run(LOCK_ALL_PRIVACY);
  },
};
