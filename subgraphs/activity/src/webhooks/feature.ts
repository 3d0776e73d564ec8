import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { deliverWebhooks } from './deliver.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { checkSettings, settings } from './settings.ts';
import { troubledReceivers } from './status.ts';

export const webhooks: Feature = {
  name: 'webhooks',
  settings,
  checkSettings,
  sdl,
  resolvers,
  prices: { 'Query.webhookReceivers': LONG_READ_PRICE },
  tables: {
    webhook_receivers: { unsharded: 'coordinator' },
    webhook_deliveries: { unsharded: 'coordinator' },
  },
  work: deliverWebhooks,
  status: troubledReceivers,
};
