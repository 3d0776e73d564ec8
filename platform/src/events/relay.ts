import type { Job } from '../jobs/job.ts';
import type { Platform } from '../platform.ts';
import type { Statement } from '../postgres/statement.ts';
import { LANES, type Lane } from './event.ts';
import { keyArrays, MATCHES_KEYS, ofRowsSql } from './outbox.ts';
import { publish, type Pointer } from './publish.ts';

const BATCH = 500;
const MAX_BACK_OFF_MS = 30_000;

// Rows are found by due time, never by id: an id below the last one seen may belong to a late commit.
// A due time beyond the longest back-off was written by a clock that is ahead of this one.
const readDue: Statement<Pointer> = {
  name: 'read-due-outbox',
  text: `(SELECT user_id AS "userId", id, lane, attempts + 1 AS attempts FROM outbox
      WHERE lane = $1 AND due_at <= $2 ORDER BY due_at LIMIT ${BATCH})
    UNION ALL (SELECT user_id, id, lane, attempts + 1 FROM outbox WHERE lane = $1 AND due_at > $3 LIMIT ${BATCH})`,
};

// The sum is made without a zone, which Citus requires of an expression that reads a column.
const POSTPONE = `UPDATE outbox SET attempts = attempts + 1, due_at = (($3::timestamptz AT TIME ZONE 'UTC')
  + least($4::float8 * 2 ^ least(attempts, 20), ${MAX_BACK_OFF_MS}) * interval '1 ms') AT TIME ZONE 'UTC'`;

const postpone: Statement<never> = {
  name: 'postpone-outbox',
  // Skipping locked rows keeps this from deadlocking with a consumer that deletes them in another order.
  text: `${POSTPONE} ${ofRowsSql(`SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS sent (sent_user_id, sent_id),
    LATERAL (SELECT user_id, id FROM outbox WHERE user_id = sent_user_id AND id = sent_id FOR UPDATE SKIP LOCKED) found`)}`,
  sharded: `${POSTPONE} WHERE ${MATCHES_KEYS}`,
};

// On Citus each half of `readDue` is planned for every shard. This one read spares a quiet cluster all eight of them.
const readAnyDue: Statement<object> = {
  name: 'find-due-outbox',
  text: 'SELECT 1 FROM outbox WHERE lane = ANY($1::text[]) AND (due_at <= $2 OR due_at > $3) LIMIT 1',
};

const tooFarFrom = (now: Date): Date => new Date(now.getTime() + 2 * MAX_BACK_OFF_MS);

/** True if the lane has more rows that are due. */
async function relayLane(platform: Platform, lane: Lane): Promise<boolean> {
  const now = new Date();
  const rows = await platform.db.query(readDue, lane, now, tooFarFrom(now));
  // Behind a long queue, rows are overdue because they wait, and copies would only lengthen it.
  if (rows.length === 0 || (await platform.bus.declare(lane)) > BATCH) return false;
  await publish(platform, rows);
  await platform.db.query(postpone, ...keyArrays(rows), now, platform.config.OUTBOX_RETRY_MS);
  return rows.length >= BATCH;
}

/** Publishes each outbox row again when it is due. This one job covers a lost message or stream, a dead worker and a failed event. */
export const relay: Job = {
  name: 'relay',
  everyMs: (config) => config.OUTBOX_RETRY_MS / 4,
  leaseMs: 3000,
  restMs: 0,
  async step(platform) {
    if (!platform.bus.isConnected) return null;
    const [{ db }, now] = [platform, new Date()];
    if (!db.isPlain && (await db.query(readAnyDue, LANES, now, tooFarFrom(now))).length === 0) return null;
    const more = await Promise.all(LANES.map((lane) => relayLane(platform, lane)));
    return more.includes(true) ? 'more' : null;
  },
};
