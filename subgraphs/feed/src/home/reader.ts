/** One read of a home feed. */
export interface HomeRead {
  readerId: bigint;
  /** The caller's. Each statement checks that the reader's account still belongs to it. */
  subject: string;
  /** False spares the statements the reader's own posts. */
  withOwn: boolean;
  /** Set once Postgres has had to answer in place of the timeline. */
  fallback?: Fallback;
}

/** Why the timeline cannot answer. The runbook explains each, as a `source` of feed reads. */
export type Fallback = 'miss' | 'floor' | 'short' | 'late' | 'redis-down';

/** With up to this many pulled authors active, each is looked up among the reader's follows; with more, the other way round. */
export const FEW_PULLED = 256;
