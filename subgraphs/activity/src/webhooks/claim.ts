// Takes events for sending. A receiver has a row for each event that it has taken from its queues and not accepted. Taking
// an event sets when its row is due again, so the events of a worker that dies are sent by another.
import type { ChangeEvent, Platform, Statement } from '@fanline/platform';
import { NOW_POSITION_SQL } from '../log/position.ts';
import { EVENT_COLUMNS } from '../log/stored.ts';
import { untakenSql } from './queues.ts';
import { receiverLock, type Receiver } from './receivers.ts';

export interface Delivery extends ChangeEvent {
  /** How often the receiver has not accepted it; null if it is sent out of turn, as a probe. */
  failures: number | null;
}

const insertReceiver: Statement<never> = {
  name: 'add-receiver',
  text: `INSERT INTO webhook_receivers (digest, position, bulk_position)
    SELECT $1, start, start FROM (SELECT ${NOW_POSITION_SQL} - $2::bigint * 1000 AS start) AS given
    ON CONFLICT (digest) DO UPDATE SET replayed = false`,
};

/** A new receiver gets what has been logged since this worker started, and none of the history. */
export const register = ({ db }: Platform, { digest }: Receiver, runningForMs: number): Promise<unknown> =>
  db.coordinator.query(insertReceiver, digest, Math.ceil(runningForMs));

const MAY_BE_ASKED = 'digest = $1 AND coalesce(not_before <= now(), true)';
const FIRST_DUE = 'SELECT position FROM webhook_deliveries WHERE digest = $1 AND num_nulls(due_at) = 0';
const DUE_AGAIN = `now() + $4::int * interval '1 ms'`;

/** A claim looks at this many events of the log for each queue, however few of them are in that queue. */
const WINDOW = 10_000;
/** The share of claims in which bulk events go first, so that they move on however many others there are. */
const BULK_SHARE = 0.25;

/** A WITH list. `NAME_next` has a queue's next events, and one more than there is room for. */
const nextSql = (name: string, column: string, isInQueue: string): string => `${name}_window AS MATERIALIZED (
      SELECT position, is_bulk FROM change_events WHERE position > (SELECT ${column} FROM receiver) ORDER BY position LIMIT ${WINDOW}),
    ${name}_next AS (SELECT * FROM ${name}_window WHERE ${isInQueue} LIMIT $2::int + 1)`;

/** A queue's new position: just before the first event that stays in it, or else at the end of its window. */
const movedSql = (name: string, column: string): string => `coalesce(
      (SELECT min(position) - 1 FROM ${name}_next WHERE position NOT IN (SELECT position FROM fresh)),
      (SELECT max(position) FROM ${name}_window), ${column}) AS ${column}`;

const takeEvents: Statement<Delivery> = {
  name: 'claim-deliveries',
  text: `WITH receiver AS (SELECT position, bulk_position FROM webhook_receivers WHERE ${MAY_BE_ASKED} AND (down_since IS NULL OR $5::boolean)),
    again AS (
      UPDATE webhook_deliveries SET due_at = ${DUE_AGAIN} WHERE digest = $1 AND position = ANY(array(
        ${FIRST_DUE} AND due_at <= now() AND EXISTS (SELECT FROM receiver) ORDER BY due_at LIMIT $3::int))
      RETURNING position, failures),
    ${nextSql('usual', 'position', 'NOT is_bulk')},
    ${nextSql('bulk', 'bulk_position', 'is_bulk')},
    fresh AS (
      INSERT INTO webhook_deliveries (digest, position, due_at)
      SELECT $1, position, ${DUE_AGAIN} FROM (TABLE usual_next UNION ALL TABLE bulk_next) AS waiting
      ORDER BY is_bulk <> $6::boolean, position LIMIT $2::int - (SELECT count(*) FROM again)
      RETURNING position, failures),
    reached AS (SELECT ${movedSql('usual', 'position')}, ${movedSql('bulk', 'bulk_position')} FROM receiver),
    moved AS (
      UPDATE webhook_receivers SET (position, bulk_position) = (TABLE reached)
      WHERE digest = $1 AND (position, bulk_position) <> (TABLE reached))
    SELECT ${EVENT_COLUMNS}, failures FROM (TABLE again UNION ALL TABLE fresh) AS taken,
      LATERAL (SELECT * FROM change_events WHERE position = taken.position OFFSET 0) AS change_events`,
};

/**
 * Up to `room` events, of which up to `retries` have been tried before. None while the receiver has asked for a pause,
 * and while it is down only for a probe.
 */
export function claim(
  { db, config }: Platform,
  { digest }: Receiver,
  { room, retries, isProbe = false }: { room: number; retries: number; isProbe?: boolean },
): Promise<Delivery[]> {
  const leaseMs = 2 * config.WEBHOOK_TIMEOUT_MS + 2000;
  return db.commitAfter(
    [receiverLock(digest)],
    [takeEvents, digest, room, Math.min(room, retries), leaseMs, isProbe, Math.random() < BULK_SHARE],
  );
}

// Probes come 2 to 10 seconds apart, give or take a quarter.
const takeTurn: Statement<object> = {
  name: 'claim-probe',
  text: `UPDATE webhook_receivers
    SET probe_at = now() + least(greatest((now() - down_since) / 4, '2 s'), '10 s') * (0.75 + random() / 2)
    WHERE ${MAY_BE_ASKED} AND down_since IS NOT NULL AND probe_at <= now() RETURNING 1`,
};

const oneOf = (name: string, positions: string): Statement<Delivery> => ({
  name,
  text: `SELECT ${EVENT_COLUMNS}, NULL AS failures FROM change_events
    WHERE position = (SELECT position FROM (${positions}) AS choices ORDER BY random() LIMIT 1)`,
});
const UNSENT = `SELECT position FROM ${untakenSql('$1')} ORDER BY position`;
const readNewest = oneOf('read-newest-probe', `${UNSENT} DESC LIMIT 1`);
const readAnyUnsent = oneOf('read-unsent-probe', `${UNSENT} LIMIT 1000`);
const readAnyFailed = oneOf('read-failed-probe', `${FIRST_DUE} ORDER BY due_at LIMIT 100`);

/**
 * One event, if the receiver is down and a probe is due. Turns go to the next event, the newest, and one between them, so
 * that events which the receiver always refuses cannot keep it down. One that is sent out of turn comes again in its turn.
 */
export async function claimProbe(platform: Platform, receiver: Receiver, turn: number): Promise<Delivery[]> {
  const { db } = platform;
  const [due] = await db.coordinator.query(takeTurn, receiver.digest);
  if (!due) return [];
  const unsent = await (turn % 3 === 0
    ? claim(platform, receiver, { room: 1, retries: 0, isProbe: true })
    : db.coordinator.query(turn % 3 === 1 ? readNewest : readAnyUnsent, receiver.digest));
  return unsent.length > 0 ? unsent : db.coordinator.query(readAnyFailed, receiver.digest);
}
