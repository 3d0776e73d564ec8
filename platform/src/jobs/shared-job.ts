import { MAX_ID } from '../postgres/ids.ts';
import {
  endPassIfDone,
  finishRange,
  leaseNextRange,
  readDuePass,
  renewRange,
  takeOverRange,
  type LeasedRange,
} from './ranges.ts';
import { keepStepping, leaseOf, type Job, type Lease } from './job.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';

/** Recurring work that visits every account. The workers share each pass: each leases one range of accounts at a time. */
export interface SharedJob extends Pick<Job, 'name' | 'everyMs'> {
  /** How long a worker may be silent before another takes its range over. */
  leaseMs: number;
  /** After a range, a worker rests this many times as long as the range took. So slow stores slow the pass down. */
  restRatio: number;
  /** How many accounts make a range. Ids are not evenly spread, so ranges are cut by counting. */
  rangeSize: number;
  idsAfter(platform: Platform, after: bigint, take: number): Promise<bigint[]>;
  /**
   * Gets up to `rangeSize` accounts in id order. Those of a range that is taken over are visited again. When the worker stops,
   * it should soon call `signal.throwIfAborted()`, which leaves the range to another.
   */
  visit(platform: Platform, userIds: bigint[], lease: Lease, signal: AbortSignal): Promise<void>;
}

const LONGEST_REST_MS = 60_000;
const LONGEST_BACK_OFF_MS = 50;

/** An abandoned range, or else the next one of the pass. Null if there is none now. */
async function leaseRange(
  platform: Platform,
  job: SharedJob,
  signal: AbortSignal,
): Promise<LeasedRange | null> {
  const { coordinator } = platform.db;
  const { name, leaseMs, rangeSize } = job;
  const [abandoned] = await coordinator.query(takeOverRange, name, leaseMs);
  if (abandoned) return abandoned;
  const everyMs = job.everyMs(platform.config);
  while (!signal.aborted) {
    const [pass] = await coordinator.query(readDuePass, name, everyMs);
    if (!pass) break;
    if (pass.handedOutTo === MAX_ID) {
      await coordinator.query(endPassIfDone, name, everyMs);
      break;
    }
    const { version, handedOutTo } = pass;
    const last = (await job.idsAfter(platform, handedOutTo, rangeSize))[rangeSize - 1] ?? MAX_ID;
    const [range] = await coordinator.query(leaseNextRange, name, version, handedOutTo, last, leaseMs);
    if (range) return range;
    // Another worker was first. A random wait keeps the two from meeting again.
    await pause(Math.random() * LONGEST_BACK_OFF_MS, signal);
  }
  return null;
}

/**
 * One account can have millions of followers, so no fixed lease is long enough for every range. Every call to a store
 * has a time limit, so a worker that can still renew its lease is one whose work goes on.
 */
async function keepLeased(
  platform: Platform,
  job: SharedJob,
  range: LeasedRange,
  ended: AbortSignal,
): Promise<void> {
  for (;;) {
    await pause(job.leaseMs / 3, ended);
    if (ended.aborted) return;
    await platform.db.coordinator
      .query(renewRange, range.name, range.lease, job.leaseMs)
      .catch((err: unknown) =>
        platform.log.warn({ err, job: job.name }, 'could not renew the lease of a range'),
      );
  }
}

async function visitRange(
  platform: Platform,
  job: SharedJob,
  range: LeasedRange,
  signal: AbortSignal,
): Promise<void> {
  const lease = leaseOf(platform, range.name, range.lease);
  const ending = new AbortController();
  const renewing = keepLeased(platform, job, range, ending.signal);
  try {
    // The range may have gained accounts since it was cut.
    for (let after = range.after; after < range.last;) {
      const next = await job.idsAfter(platform, after, job.rangeSize);
      const userIds = next.filter((id) => id <= range.last);
      if (userIds.length > 0) await job.visit(platform, userIds, lease, signal);
      after = userIds[job.rangeSize - 1] ?? range.last;
    }
  } finally {
    ending.abort();
    await renewing;
  }
  await platform.db.coordinator.query(finishRange, range.name, range.lease);
}

export const runSharedJob = (platform: Platform, job: SharedJob, signal: AbortSignal): Promise<void> =>
  keepStepping(platform, job, `${job.name}/pass`, signal, async () => {
    try {
      const range = await leaseRange(platform, job, signal);
      if (!range) return null;
      const startedAt = performance.now();
      await visitRange(platform, job, range, signal);
      return Math.min((performance.now() - startedAt) * job.restRatio, LONGEST_REST_MS);
    } catch (error) {
      // The range keeps its row, and is taken over when its lease runs out.
      if (signal.aborted) return null;
      throw error;
    }
  });
