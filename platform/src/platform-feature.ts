import { relay } from './events/relay.ts';
import type { Feature } from './feature.ts';

/** The tables and the job of the platform itself, described like any other feature. */
export const platformFeature: Feature = {
  name: 'platform',
  tables: {
    outbox: { owner: 'user_id' },
    id_leases: { unsharded: 'coordinator' },
    jobs: { unsharded: 'coordinator' },
  },
  jobs: [relay],
};
