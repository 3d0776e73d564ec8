import type { Feature } from '@fanline/platform';
import { deliverWebhooks } from './deliver.ts';
import { troubledReceivers } from './status.ts';

export const webhooks: Feature = {
  name: 'webhooks',
  tables: {
    webhook_receivers: { unsharded: 'coordinator' },
    webhook_deliveries: { unsharded: 'coordinator' },
  },
  work: deliverWebhooks,
  status: troubledReceivers,
};
