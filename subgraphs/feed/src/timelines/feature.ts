import type { Feature } from '@fanline/platform';
import { auditTimelines } from './audit.ts';
import { announceReleased, fanOut } from './fan-out.ts';
import { dropOnFollow } from './fill.ts';
import { deliverImportedPosts } from './imported.ts';
import { deliveryStatus } from './lateness.ts';
import { timelineMetrics } from './metrics.ts';
import { logIfRedisRefuses } from './probe.ts';
import { settings } from './settings.ts';
import { raiseEpoch } from './stamp.ts';

/** The ids in Redis, and the delivery of posts to them. An erased account's timeline holds only ids, and expires. */
export const timelines: Feature = {
  name: 'timelines',
  settings,
  prepare(platform) {
    timelineMetrics(platform);
    return logIfRedisRefuses(platform);
  },
  // A database that has been restored, or has failed over, may lack changes that the timelines were built on.
  onDatabaseRun: ({ db }, run) => raiseEpoch(db, run),
  tables: { pull_authors: { unsharded: 'everywhere' }, timeline_epoch: { unsharded: 'everywhere' } },
  subscribers: [fanOut, announceReleased, dropOnFollow],
  audits: [auditTimelines],
  status: deliveryStatus,
  beforeImportCommits: deliverImportedPosts,
};
