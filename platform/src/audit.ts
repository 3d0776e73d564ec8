import { Counter } from 'prom-client';
import type { Platform } from './platform.ts';
import { oncePer } from './once-per.ts';

export interface Difference {
  kind: 'follower-index' | 'follower-count' | 'following-count' | 'post-count' | 'timeline';
  userId: bigint;
  detail: string;
}

/** Compares what is derived from the given users' rows with the truth. Work still in the outbox is no difference. */
export type Audit = (platform: Platform, userIds: bigint[], repair: boolean) => Promise<Difference[]>;

export const differencesFound = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_audit_differences_total',
      help: 'Differences from the truth that the scheduled audit found and mended.',
      labelNames: ['kind'],
      registers: [metrics],
    }),
);
