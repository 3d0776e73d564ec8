import type { Platform } from '../platform.ts';

export interface Difference {
  /** What differs, such as `post-count`. It labels a metric, so there are few kinds. */
  kind: string;
  /** The account, or the space. */
  userId: bigint;
  detail: string;
}

/**
 * Compares derived data with the truth, for a run of accounts and spaces in id order, and mends it if asked.
 *
 * A row that seems wrong may only be waiting for its event, so an audit looks twice. The first look takes no lock, and finds
 * the suspects with statements that each read a bounded number of rows. The second takes one suspect at a time, under its
 * lock or in one snapshot. Work that is still in the outbox is no difference.
 */
export type Audit = (platform: Platform, userIds: bigint[], repair: boolean) => Promise<Difference[]>;
