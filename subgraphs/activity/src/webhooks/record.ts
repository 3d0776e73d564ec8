// Stores what a receiver has answered: about each event, and about the receiver itself.
import { END_OF_TIME, type Platform, type Statement } from '@fanline/platform';
import type { Delivery } from './claim.ts';
import { GONE, receiverLock, type Receiver } from './receivers.ts';
import type { Answer } from './send.ts';

export interface Attempt extends Pick<Delivery, 'position' | 'failures'>, Answer {
  /** The receiver has accepted a request that was sent after this one, and so is not down. */
  isOvertaken: boolean;
}

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 3_600_000;
/** A refusal counts once and another failure 40 times, so it takes 200 of the first in a row, or 5 of the second. */
const [FAILURES_UNTIL_DOWN, WEIGHT_OF_A_FAILURE] = [200, 40];

/** The receiver has read the event and found fault with it. Only a long run of these says anything of the receiver. */
const REFUSALS: Answer['status'][] = [400, 409, 413, 422];
/** These say nothing of the event, so their Retry-After holds for all events. */
const OUTAGES: Answer['status'][] = ['unreachable', 429, 502, 503, 504];

/** A failure that may be the event's own counts against the receiver only the first time that the event is sent. */
function weightOf({ status, failures, isOvertaken }: Attempt): number {
  if (isOvertaken || status === GONE || (failures !== 0 && !OUTAGES.includes(status))) return 0;
  return REFUSALS.includes(status) ? 1 : WEIGHT_OF_A_FAILURE;
}

function waitAfter({ failures, retryAfterMs }: Attempt): number {
  const backOff = Math.min(FIRST_WAIT_MS * 2 ** (failures ?? 0), LONGEST_WAIT_MS);
  return Math.max(retryAfterMs, backOff * (0.5 + Math.random() / 2));
}

const [IS_UP, FAILURES, PAUSE_MS, ERROR, STOPPED_UNTIL] = [
  '$5::boolean',
  '$6::int',
  '$7::float8',
  '$8::text',
  '$9::timestamptz',
];

const save: Statement<{ isDown: boolean }> = {
  name: 'record-attempts',
  text: `WITH accepted AS (DELETE FROM webhook_deliveries WHERE digest = $1 AND position = ANY($2::bigint[])),
    failed AS (
      UPDATE webhook_deliveries SET failures = failures + 1,
        due_at = now() + ($4::float8[])[array_position($3::bigint[], position)] * interval '1 ms'
      WHERE digest = $1 AND position = ANY($3::bigint[]))
    UPDATE webhook_receivers SET
      failures = CASE WHEN ${IS_UP} THEN 0 ELSE least(failures + ${FAILURES}, ${FAILURES_UNTIL_DOWN}) END,
      down_since = CASE WHEN NOT ${IS_UP} AND failures + ${FAILURES} >= ${FAILURES_UNTIL_DOWN} THEN coalesce(down_since, now()) END,
      probe_at = CASE WHEN down_since IS NULL THEN now() + interval '${FIRST_WAIT_MS} ms' ELSE probe_at END,
      not_before = greatest(not_before, now() + nullif(${PAUSE_MS}, 0) * interval '1 ms', ${STOPPED_UNTIL}),
      last_error = coalesce(${ERROR}, last_error)
    WHERE digest = $1 RETURNING down_since IS NOT NULL AS "isDown"`,
};

/** Says whether the receiver now counts as down. */
export async function record({ db }: Platform, { digest }: Receiver, attempts: Attempt[]): Promise<boolean> {
  const accepted = attempts.filter(({ error }) => error === null);
  const unaccepted = attempts.filter(({ error }) => error !== null);
  // A failed probe is not held against its event, which would otherwise wait long after the outage.
  const failed = unaccepted.filter(({ failures }) => failures !== null);
  const pauses = unaccepted.map(({ status, retryAfterMs }) => (OUTAGES.includes(status) ? retryAfterMs : 0));
  const [row] = await db.commitAfter(
    [receiverLock(digest)],
    [
      save,
      digest,
      accepted.map(({ position }) => position),
      failed.map(({ position }) => position),
      failed.map(waitAfter),
      accepted.length > 0,
      failed.reduce((sum, attempt) => sum + weightOf(attempt), 0),
      Math.max(0, ...pauses),
      unaccepted.at(-1)?.error,
      attempts.some(({ status }) => status === GONE) ? new Date(END_OF_TIME) : null,
    ],
  );
  return row?.isDown ?? false;
}
