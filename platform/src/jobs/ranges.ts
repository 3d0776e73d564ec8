// The rows of `jobs` through which workers share a pass over the accounts.
//   `NAME/pass` says how far the accounts have been handed out. Its cursor is null between passes.
//   `NAME/range/NUMBER` is one range that is handed out and not finished. It is due when its lease has run out.
// One statement moves the pass on and adds the range, and only finishing a range removes it, so none is skipped.
import { MAX_ID } from '../postgres/ids.ts';
import type { Statement } from '../postgres/statement.ts';
import { inMs, isDue } from './job.ts';

/** The accounts with an id above `after` and up to `last`. `name` and `lease` are those of its row. */
export interface LeasedRange {
  name: string;
  lease: bigint;
  after: bigint;
  last: bigint;
}

interface Pass {
  /** Rises with each change of the row. A change names the version that it has read, and fails if that has moved. */
  version: bigint;
  /** MAX_ID once every account has been handed out. */
  handedOutTo: bigint;
}

const IS_RANGE = `name ^@ ($1 || '/range/')`;
const RANGE = `name, lease, split_part(cursor, ':', 1)::bigint AS after, split_part(cursor, ':', 2)::bigint AS last`;

/** The pass that is under way or may start now, if there is one. */
export const readDuePass: Statement<Pass> = {
  name: 'read-job-pass',
  text: `SELECT lease AS version, coalesce(cursor, '0')::bigint AS "handedOutTo" FROM jobs WHERE name = $1 || '/pass' AND ${isDue('$2')}`,
};

/** Leases the accounts above $3 and up to $4. Gives nothing if another worker has moved the pass from the version $2 first. */
export const leaseNextRange: Statement<LeasedRange> = {
  name: 'lease-next-job-range',
  text: `WITH pass AS (UPDATE jobs SET cursor = $4::text, lease = lease + 1, due_at = 'epoch'
      WHERE name = $1 || '/pass' AND lease = $2 RETURNING lease)
    INSERT INTO jobs (name, cursor, due_at) SELECT $1 || '/range/' || lease, $3::text || ':' || $4::text, ${inMs('$5')} FROM pass
    RETURNING ${RANGE}`,
};

/** Leases a range whose last lease has run out. One whose worker is inside `lease.transaction` is locked, and left for a later look. */
export const takeOverRange: Statement<LeasedRange> = {
  name: 'take-over-job-range',
  text: `UPDATE jobs SET lease = lease + 1, due_at = ${inMs('$2')} WHERE name = (
      SELECT name FROM jobs WHERE ${IS_RANGE} AND ${isDue('$2')} ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING ${RANGE}`,
};

export const renewRange: Statement<never> = {
  name: 'renew-job-range',
  text: `UPDATE jobs SET due_at = ${inMs('$3')} WHERE name = $1 AND lease = $2`,
};

export const finishRange: Statement<never> = {
  name: 'finish-job-range',
  text: 'DELETE FROM jobs WHERE name = $1 AND lease = $2',
};

/** Ends the pass if every account has been handed out and every range is finished. */
export const endPassIfDone: Statement<never> = {
  name: 'end-job-pass',
  text: `UPDATE jobs SET cursor = NULL, lease = lease + 1, due_at = ${inMs('$2')}
    WHERE name = $1 || '/pass' AND cursor = '${MAX_ID}' AND NOT EXISTS (SELECT FROM jobs WHERE ${IS_RANGE})`,
};
