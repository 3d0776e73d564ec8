// The rows of `jobs` through which workers share a pass over the accounts.
//   `NAME/pass` says how far the accounts have been handed out. Its cursor is null between passes.
//   `NAME/range/NUMBER` is one range that is handed out and not finished. It is due when its lease has run out.
// One statement moves the pass on and adds the range, and only finishing a range removes it, so none is skipped.
import { MAX_ID } from '../postgres/ids.ts';
import type { Platform } from '../platform.ts';
import type { Statement } from '../postgres/statement.ts';

/** The accounts with an id above `after` and up to `last`. `name` and `lease` are those of its row. */
export interface LeasedRange {
  name: string;
  lease: bigint;
  after: bigint;
  last: bigint;
}

export interface Pass {
  name: string;
  /** Rises with each change of the row. A change names the version that it has read, and fails if that has moved. */
  version: bigint;
  /** MAX_ID once every account has been handed out. */
  handedOutTo: bigint;
}

export const passName = (job: string): string => `${job}/pass`;
const rangePrefix = (job: string): string => `${job}/range/`;

const inMs = (parameter: string): string => `now() + ${parameter}::float8 * interval '1 ms'`;

const RANGE = `name, lease, split_part(cursor, ':', 1)::bigint AS after, split_part(cursor, ':', 2)::bigint AS last`;

// As for any job, a due time further off than the job would set comes from an older setting or clock.
const isDue = (longestMs: string): string =>
  `(due_at <= now() OR due_at > ${inMs(longestMs)} + interval '1 s')`;

const selectPass: Statement<Pass> = {
  name: 'read-job-pass',
  text: `SELECT name, lease AS version, coalesce(cursor, '0')::bigint AS "handedOutTo" FROM jobs WHERE name = $1 AND ${isDue('$2')}`,
};

/** The pass that is under way or may start now, if there is one. */
export const readDuePass = async (
  { db }: Platform,
  job: string,
  everyMs: number,
): Promise<Pass | undefined> => (await db.coordinator.query(selectPass, passName(job), everyMs))[0];

const insertRange: Statement<LeasedRange> = {
  name: 'lease-next-job-range',
  text: `WITH pass AS (UPDATE jobs SET cursor = $4::text, lease = lease + 1, due_at = 'epoch'
      WHERE name = $1 AND lease = $2 RETURNING lease)
    INSERT INTO jobs (name, cursor, due_at) SELECT $5::text || lease, $3::text || ':' || $4::text, ${inMs('$6')} FROM pass
    RETURNING ${RANGE}`,
};

/** Leases the accounts from where the pass stands up to `last`. Gives nothing if another worker has moved the pass first. */
export const leaseNextRange = async (
  { db }: Platform,
  { name, leaseMs }: { name: string; leaseMs: number },
  pass: Pass,
  last: bigint,
): Promise<LeasedRange | undefined> =>
  (
    await db.coordinator.query(
      insertRange,
      pass.name,
      pass.version,
      pass.handedOutTo,
      last,
      rangePrefix(name),
      leaseMs,
    )
  )[0];

// A row is locked while its worker is inside `lease.transaction`, and is then left for a later look.
const updateAbandoned: Statement<LeasedRange> = {
  name: 'take-over-job-range',
  text: `UPDATE jobs SET lease = lease + 1, due_at = ${inMs('$2')} WHERE name = (
      SELECT name FROM jobs WHERE name ^@ $1 AND ${isDue('$2')} ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING ${RANGE}`,
};

/** Leases a range whose last lease has run out, if there is one. */
export const takeOverRange = async (
  { db }: Platform,
  { name, leaseMs }: { name: string; leaseMs: number },
): Promise<LeasedRange | undefined> =>
  (await db.coordinator.query(updateAbandoned, rangePrefix(name), leaseMs))[0];

const updateDueTime: Statement<never> = {
  name: 'renew-job-range',
  text: `UPDATE jobs SET due_at = ${inMs('$3')} WHERE name = $1 AND lease = $2`,
};

export const renewRange = (
  { db }: Platform,
  { name, lease }: LeasedRange,
  leaseMs: number,
): Promise<unknown> => db.coordinator.query(updateDueTime, name, lease, leaseMs);

const deleteRange: Statement<never> = {
  name: 'finish-job-range',
  text: 'DELETE FROM jobs WHERE name = $1 AND lease = $2',
};

export const finishRange = ({ db }: Platform, { name, lease }: LeasedRange): Promise<unknown> =>
  db.coordinator.query(deleteRange, name, lease);

const updateEnded: Statement<never> = {
  name: 'end-job-pass',
  text: `UPDATE jobs SET cursor = NULL, lease = lease + 1, due_at = ${inMs('$3')}
    WHERE name = $1 AND cursor = '${MAX_ID}' AND NOT EXISTS (SELECT FROM jobs WHERE name ^@ $2)`,
};

/** Ends the pass if every account has been handed out and every range is finished. */
export const endPassIfDone = ({ db }: Platform, job: string, everyMs: number): Promise<unknown> =>
  db.coordinator.query(updateEnded, passName(job), rangePrefix(job), everyMs);
