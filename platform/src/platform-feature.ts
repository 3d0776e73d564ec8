import { relay } from './events/relay.ts';
import type { Feature } from './feature.ts';
import { pruneJournal } from './memory/prune.ts';
import { READ_COMPLETED, UNFINISHED_UPGRADE } from './postgres/upgrade.ts';
import { PLATFORM_SETTINGS } from './settings/config.ts';

/** The tables and the jobs of the platform itself, described like any other feature. */
export const platformFeature: Feature = {
  name: 'platform',
  settings: PLATFORM_SETTINGS,
  tables: {
    outbox: { owner: 'user_id' },
    id_leases: { unsharded: 'coordinator' },
    journal: { unsharded: 'coordinator' },
    jobs: { unsharded: 'coordinator' },
    secret_keys: { unsharded: 'everywhere' },
    finished_upgrades: { unsharded: 'coordinator' },
  },
  jobs: [relay, pruneJournal],
  status: async (db) =>
    (await db.coordinator.query({ text: READ_COMPLETED })).length > 0 ? [] : [UNFINISHED_UPGRADE],
};
