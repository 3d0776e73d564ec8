import { emitSql, LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { appendToLog } from './append.ts';
import { importFinished } from './events.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';

export const log: Feature = {
  name: 'log',
  settings,
  sdl,
  resolvers,
  models: { ChangeEvent: 'stored.ts#ListedEvent' },
  prices: { 'Query.changeEvents': LONG_READ_PRICE, 'Query.recentChangeEvents': LONG_READ_PRICE },
  tables: { change_events: { unsharded: 'coordinator' }, change_log: { unsharded: 'coordinator' } },
  events: [importFinished],
  subscribers: [appendToLog],
  beforeImportCommits: (session) => session.run(emitSql(importFinished, '(SELECT 0 AS user_id) AS nobody')),
};
