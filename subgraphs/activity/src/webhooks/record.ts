// Stores what a receiver has answered: about each event, and about the receiver itself.
import { END_OF_TIME, numbered, type Platform } from '@fanline/platform';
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

const save = numbered<{ isDown: boolean }>({
  name: 'record-attempts',
  types: {
    digest: 'text',
    accepted: 'bigint[]',
    failed: 'bigint[]',
    waitsMs: 'float8[]',
    isUp: 'boolean',
    weight: 'int',
    pauseMs: 'float8',
    error: 'text',
    stoppedUntil: 'timestamptz',
  },
  text: `WITH accepted AS (DELETE FROM webhook_deliveries WHERE digest = :digest AND position = ANY(:accepted)),
    failed AS (
      UPDATE webhook_deliveries SET failures = failures + 1,
        due_at = now() + (:waitsMs)[array_position(:failed, position)] * interval '1 ms'
      WHERE digest = :digest AND position = ANY(:failed))
    UPDATE webhook_receivers SET
      failures = CASE WHEN :isUp THEN 0 ELSE least(failures + :weight, ${FAILURES_UNTIL_DOWN}) END,
      down_since = CASE WHEN NOT :isUp AND failures + :weight >= ${FAILURES_UNTIL_DOWN} THEN coalesce(down_since, now()) END,
      probe_at = CASE WHEN down_since IS NULL THEN now() + interval '${FIRST_WAIT_MS} ms' ELSE probe_at END,
      not_before = greatest(not_before, now() + nullif(:pauseMs, 0) * interval '1 ms', :stoppedUntil),
      last_error = coalesce(:error, last_error)
    WHERE digest = :digest RETURNING down_since IS NOT NULL AS "isDown"`,
});

/** Says whether the receiver now counts as down. */
export async function record({ db }: Platform, { digest }: Receiver, attempts: Attempt[]): Promise<boolean> {
  const accepted = attempts.filter(({ error }) => error === null);
  const unaccepted = attempts.filter(({ error }) => error !== null);
  // A failed probe is not held against its event, which would otherwise wait long after the outage.
  const failed = unaccepted.filter(({ failures }) => failures !== null);
  const pauses = unaccepted.map(({ status, retryAfterMs }) => (OUTAGES.includes(status) ? retryAfterMs : 0));
  const values = save.valuesIn({
    digest,
    accepted: accepted.map(({ position }) => position),
    failed: failed.map(({ position }) => position),
    waitsMs: failed.map(waitAfter),
    isUp: accepted.length > 0,
    weight: failed.reduce((sum, attempt) => sum + weightOf(attempt), 0),
    pauseMs: Math.max(0, ...pauses),
    error: unaccepted.at(-1)?.error ?? null,
    stoppedUntil: attempts.some(({ status }) => status === GONE) ? new Date(END_OF_TIME) : null,
  });
  const [row] = await db.commitAfter([receiverLock(digest)], [save.statement, ...values]);
  return row?.isDown ?? false;
}
