import type { Config } from '../settings/config.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import type { Statement } from '../postgres/statement.ts';

/** A worker's right to run one step of a job. It ends when another worker takes the step over. */
export interface Lease {
  /** A transaction that commits only while the lease holds. Use it for writes that a late worker must not make. */
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
}

/** Recurring work in resumable steps. Workers compete for each step. */
export interface Job {
  name: string;
  /** From the end of one pass to the start of the next; 0 turns the job off. */
  everyMs(config: Config): number;
  /** How long a step may take before another worker takes it over. */
  leaseMs: number;
  /** Between the steps of a pass. */
  restMs: number;
  /** Returns where to go on, or null at the end of a pass. */
  step(platform: Platform, cursor: string | null, lease: Lease): Promise<string | null>;
}

const LONGEST_POLL_MS = 5000;

export const inMs = (parameter: string): string => `now() + ${parameter}::float8 * interval '1 ms'`;

/** A due time further off than any that the job sets comes from an older setting or clock. */
export const isDue = (longestMs: string): string =>
  `(due_at <= now() OR due_at > ${inMs(longestMs)} + interval '1 s')`;

// A worker may stall while another takes its step over. So each claim takes the next lease number, which the step must
// still hold to write its position.
const claim: Statement<{ cursor: string | null; lease: bigint }> = {
  name: 'claim-job',
  text: `UPDATE jobs SET lease = lease + 1, due_at = ${inMs('$2')} WHERE name = $1 AND ${isDue('$3')} RETURNING cursor, lease`,
};

const release: Statement<never> = {
  name: 'release-job',
  text: `UPDATE jobs SET cursor = $3, due_at = ${inMs('$4')} WHERE name = $1 AND lease = $2`,
};

// The row lock keeps the next claim waiting until the transaction ends.
const holdLease: Statement<object> = {
  name: 'hold-job-lease',
  text: 'SELECT FROM jobs WHERE name = $1 AND lease = $2 FOR SHARE',
};

/** The lease with this number on one row of `jobs`. */
export const leaseOf = ({ db }: Platform, name: string, number: bigint): Lease => ({
  transaction: (work) =>
    db.transaction(async (tx) => {
      const held = await tx.query(holdLease, name, number);
      if (held.length === 0)
        throw new Error('The step ran past its lease, and another worker has taken it over');
      return work(tx);
    }),
});

const register: Statement<never> = {
  text: `INSERT INTO jobs (name, due_at) VALUES ($1, 'epoch') ON CONFLICT DO NOTHING`,
};

/** Adds the job's `row`, and tries steps until the signal. A step gives the time to rest, or null if the job has no more work now. */
export async function keepStepping(
  { db, config, log }: Platform,
  job: Pick<Job, 'name' | 'everyMs'>,
  row: string,
  signal: AbortSignal,
  tryStep: (everyMs: number) => Promise<number | null>,
): Promise<void> {
  const everyMs = job.everyMs(config);
  let registered = false;
  while (everyMs > 0 && !signal.aborted) {
    let waitMs = Math.min(everyMs, LONGEST_POLL_MS);
    try {
      if (!registered) await db.coordinator.query(register, row);
      registered = true;
      waitMs = (await tryStep(everyMs)) ?? waitMs;
    } catch (err) {
      log.warn({ err, job: job.name }, 'a job step failed and will be retried');
      waitMs = Math.max(waitMs, 500);
    }
    await pause(waitMs + 1, signal);
  }
}

export const runJob = (platform: Platform, job: Job, signal: AbortSignal): Promise<void> =>
  keepStepping(platform, job, job.name, signal, async (everyMs) => {
    const { coordinator } = platform.db;
    const { name, leaseMs, restMs } = job;
    const [claimed] = await coordinator.query(claim, name, leaseMs, Math.max(everyMs, leaseMs));
    if (!claimed) return null;
    const cursor = await job.step(platform, claimed.cursor, leaseOf(platform, name, claimed.lease));
    await coordinator.query(release, name, claimed.lease, cursor, cursor === null ? everyMs : restMs);
    return cursor === null ? null : restMs;
  });
