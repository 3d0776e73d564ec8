// What `fanline webhooks status` prints, as the API gives it to staff.
import { longRead, perRequest, type Context, type Queries, type Statement } from '@fanline/platform';
import { requireStaff } from '@fanline/users';
import type { WebhookDelivery, WebhookReceiver } from '../generated/resolvers.ts';
import { receiversOf, type Receiver } from './receivers.ts';
import { countWaiting, stateOf } from './status.ts';

/** A screen asks every few seconds, so it counts less far than the command does. */
const MOST_COUNTED = 10_000;
const MOST_LISTED = 20;

const readFailing: Statement<WebhookDelivery> = {
  name: 'list-failing-deliveries',
  text: `SELECT id AS "eventId", type AS "eventType", occurred_at AS "occurredAt", failures, due_at AS "dueAt"
    FROM (SELECT position, failures, due_at FROM webhook_deliveries
      WHERE digest = $1 AND failures > 0 ORDER BY position LIMIT ${MOST_LISTED}) AS failing
    JOIN change_events USING (position) ORDER BY position`,
};

type Report = Omit<WebhookReceiver, 'number' | 'origin'>;

const NOT_STARTED: Report = {
  state: 'NOT_STARTED',
  waiting: 0,
  failing: 0,
  lagSeconds: 0,
  expired: 0,
  failingDeliveries: [],
};

async function reportOf(sql: Queries, receiver: Receiver): Promise<Report> {
  const state = await stateOf(sql, receiver);
  if (!state) return NOT_STARTED;
  const { downSince, isPaused, isStopped, notBefore, lagSeconds, lastError, expired } = state;
  return {
    state: isStopped ? 'STOPPED' : downSince ? 'DOWN' : isPaused ? 'PAUSED' : 'UP',
    downSince,
    pausedUntil: isPaused ? notBefore : null,
    ...(await countWaiting(sql, state, MOST_COUNTED)),
    lagSeconds,
    expired: Number(expired),
    lastError,
    failingDeliveries: await sql.query(readFailing, receiver.digest),
  };
}

export const reportReceivers = perRequest(async (context: Context): Promise<WebhookReceiver[]> => {
  const { db, config } = context.platform;
  requireStaff(context);
  return Promise.all(
    receiversOf(config).map(async (receiver, index) => ({
      number: index + 1,
      origin: new URL(receiver.url).origin,
      ...(await longRead(context, MOST_COUNTED, () => reportOf(db.coordinator, receiver))),
    })),
  );
});
