// Takes events for sending. A receiver has a position in the log, and a row for each event up to there that it has not
// accepted. Taking an event sets when its row is due again, so the events of a worker that dies are sent by another.
import type { ChangeEvent, Platform, Statement } from '@fanline/platform';
import { NOW_POSITION_SQL } from '../log/position.ts';
import { EVENT_COLUMNS } from '../log/stored.ts';
import { receiverLock, type Receiver } from './receivers.ts';

export interface Delivery extends ChangeEvent {
  /** How often the receiver has not accepted it; null for a probe. */
  failures: number | null;
}

const insertReceiver: Statement<never> = {
  name: 'add-receiver',
  text: `INSERT INTO webhook_receivers (digest, position) VALUES ($1, ${NOW_POSITION_SQL} - $2::bigint * 1000) ON CONFLICT DO NOTHING`,
};

/** A new receiver gets what has been logged since this worker started, and none of the history. */
export const register = ({ db }: Platform, { digest }: Receiver, runningForMs: number): Promise<unknown> =>
  db.query(insertReceiver, digest, Math.ceil(runningForMs));

const MAY_BE_ASKED = 'digest = $1 AND coalesce(not_before <= now(), true)';
const FIRST_DUE = 'SELECT position FROM webhook_deliveries WHERE digest = $1 AND num_nulls(due_at) = 0';
const DUE_AGAIN = `now() + $4::int * interval '1 ms'`;

const takeEvents: Statement<Delivery> = {
  name: 'claim-deliveries',
  text: `WITH receiver AS (SELECT position FROM webhook_receivers WHERE ${MAY_BE_ASKED} AND down_since IS NULL),
    again AS (
      UPDATE webhook_deliveries SET due_at = ${DUE_AGAIN} WHERE digest = $1 AND position = ANY(array(
        ${FIRST_DUE} AND due_at <= now() AND EXISTS (SELECT FROM receiver) ORDER BY due_at LIMIT $3::int))
      RETURNING position, failures),
    fresh AS (
      INSERT INTO webhook_deliveries (digest, position, due_at) SELECT $1, position, ${DUE_AGAIN} FROM change_events
      WHERE position > (SELECT position FROM receiver) ORDER BY position LIMIT $2::int - (SELECT count(*) FROM again)
      RETURNING position, failures),
    moved AS (
      UPDATE webhook_receivers SET position = (SELECT max(position) FROM fresh) WHERE digest = $1 AND EXISTS (SELECT FROM fresh))
    SELECT ${EVENT_COLUMNS}, failures FROM (TABLE again UNION ALL TABLE fresh) AS taken,
      LATERAL (SELECT * FROM change_events WHERE position = taken.position OFFSET 0) AS change_events`,
};

/** Up to `room` events, of which up to `retries` have been tried before. None while the receiver is down or has asked for a pause. */
export function claim(
  { db, config }: Platform,
  { digest }: Receiver,
  { room, retries }: { room: number; retries: number },
): Promise<Delivery[]> {
  const leaseMs = 2 * config.WEBHOOK_TIMEOUT_MS + 2000;
  return db.commitAfter([receiverLock(digest)], [takeEvents, digest, room, Math.min(room, retries), leaseMs]);
}

// Probes come 2 to 10 seconds apart, give or take a quarter. They take turns between the newest event and one that has
// failed, so that events which the receiver always refuses cannot keep it down.
const takeProbe: Statement<Delivery> = {
  name: 'claim-probe',
  text: `WITH receiver AS (
      UPDATE webhook_receivers SET failures = failures + 1,
        probe_at = now() + least(greatest((now() - down_since) / 4, '2 s'), '10 s') * (0.75 + random() / 2)
      WHERE ${MAY_BE_ASKED} AND down_since IS NOT NULL AND probe_at <= now() RETURNING position, failures)
    SELECT ${EVENT_COLUMNS}, NULL AS failures FROM change_events WHERE position = (
      SELECT choice.position FROM receiver, LATERAL (
        (SELECT position, 0 AS turn FROM change_events WHERE position > receiver.position ORDER BY position DESC LIMIT 1)
        UNION ALL (SELECT position, 1 FROM (${FIRST_DUE} ORDER BY due_at LIMIT 100) AS failed ORDER BY random() LIMIT 1)
      ) AS choice ORDER BY (turn + receiver.failures) % 2 LIMIT 1)`,
};

/** One event, if the receiver is down and a probe is due. It stays to be sent in its own turn too. */
export const claimProbe = ({ db }: Platform, { digest }: Receiver): Promise<Delivery[]> =>
  db.query(takeProbe, digest);
