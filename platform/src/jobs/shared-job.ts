import type { Config } from '../settings/config.ts';
import { MAX_ID } from '../postgres/ids.ts';
import {
  endPassIfDone,
  finishRange,
  leaseNextRange,
  passName,
  readDuePass,
  renewRange,
  takeOverRange,
  type LeasedRange,
} from './ranges.ts';
import { leaseOf, LONGEST_POLL_MS, registerJob, type Lease } from './job.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';

/** Recurring work that visits every account. The workers share each pass: each leases one range of accounts at a time. */
export interface SharedJob {
  name: string;
  /** From the end of one pass to the start of the next; 0 turns the job off. */
  everyMs(config: Config): number;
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
  const abandoned = await takeOverRange(platform, job);
  if (abandoned) return abandoned;
  const everyMs = job.everyMs(platform.config);
  while (!signal.aborted) {
    const pass = await readDuePass(platform, job.name, everyMs);
    if (!pass) break;
    if (pass.handedOutTo === MAX_ID) {
      await endPassIfDone(platform, job.name, everyMs);
      break;
    }
    const ids = await job.idsAfter(platform, pass.handedOutTo, job.rangeSize);
    const range = await leaseNextRange(platform, job, pass, ids[job.rangeSize - 1] ?? MAX_ID);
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
    await renewRange(platform, range, job.leaseMs).catch((err: unknown) =>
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
  await finishRange(platform, range);
}

export async function runSharedJob(platform: Platform, job: SharedJob, signal: AbortSignal): Promise<void> {
  const everyMs = job.everyMs(platform.config);
  let registered = false;
  while (everyMs > 0 && !signal.aborted) {
    let waitMs = Math.min(everyMs, LONGEST_POLL_MS);
    try {
      if (!registered) await registerJob(platform, passName(job.name));
      registered = true;
      const range = await leaseRange(platform, job, signal);
      if (range) {
        const startedAt = performance.now();
        await visitRange(platform, job, range, signal);
        waitMs = Math.min((performance.now() - startedAt) * job.restRatio, LONGEST_REST_MS);
      }
    } catch (err) {
      // The range keeps its row, and is taken over when its lease runs out.
      if (!signal.aborted) platform.log.warn({ err, job: job.name }, 'a job step failed and will be retried');
      waitMs = Math.max(waitMs, 500);
    }
    await pause(waitMs + 1, signal);
  }
}
