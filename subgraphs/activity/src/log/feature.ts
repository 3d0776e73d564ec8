import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { appendToLog } from './append.ts';
import { importFinished } from './events.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const log: Feature = {
  name: 'log',
  sdl,
  resolvers,
  models: { ChangeEvent: 'stored.ts#PublicEvent' },
  prices: { 'Query.changeEvents': LONG_READ_PRICE },
  tables: { change_events: { unsharded: 'coordinator' }, change_log: { unsharded: 'coordinator' } },
  events: [importFinished],
  subscribers: [appendToLog],
  // A row's own time would be that of the import's start, from which its lane would seem to be late.
  beforeImportCommits: (session) =>
    session.run(`INSERT INTO outbox (user_id, kind, lane, payload, created_at, due_at)
      VALUES (0, '${importFinished.name}', '${importFinished.lane}', '{}', statement_timestamp(), now())`),
};
