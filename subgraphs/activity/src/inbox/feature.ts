import { DAY_MS, LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { eraseAppData } from './app/erase.ts';
import { inboxAdded } from './events.ts';
import { announceItems, listenersOf } from './notices.ts';
import { fillInboxes } from './notify.ts';
import { settingsTransfer } from './preferences-transfer.ts';
import { eraseSettings } from './preferences-change.ts';
import { oldestKept } from './rows.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { auditGroupCounts, eraseInbox } from './upkeep.ts';

export const inbox: Feature = {
  name: 'inbox',
  sdl,
  resolvers,
  models: { InboxItem: 'item.ts#Item', InboxState: 'read-marks.ts#MarkedInbox' },
  // A page loads ten actors for each of its items, whatever it selects.
  prices: {
    'Query.inbox': 10 * LONG_READ_PRICE,
    'Query.inboxEdge': LONG_READ_PRICE,
    'Query.unreadInboxCount': LONG_READ_PRICE,
    'InboxState.unreadInboxCount': LONG_READ_PRICE,
  },
  prepare: listenersOf,
  tables: {
    inboxes: { owner: 'user_id' },
    inbox_settings: { owner: 'user_id' },
    inbox_items: {
      owner: 'user_id',
      expiry: { key: ['user_id', 'key'], column: 'updated_at', before: oldestKept },
    },
    inbox_app_actions: {
      owner: 'user_id',
      // An item's actions are of one day, so none expires before the item does.
      expiry: {
        key: ['user_id', 'call_hash'],
        column: 'created_at',
        before: (config) => new Date(oldestKept(config).getTime() - DAY_MS),
      },
    },
    inbox_rings: {
      owner: 'user_id',
      expiry: { key: ['user_id', 'key', 'actor_id'], column: 'kept_until', before: () => new Date() },
    },
  },
  events: [inboxAdded],
  subscribers: [fillInboxes, announceItems],
  audits: [auditGroupCounts],
  erasure: [eraseInbox, eraseAppData, eraseSettings],
  transfers: [settingsTransfer],
};
