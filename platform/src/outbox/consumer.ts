import { Counter } from 'prom-client';
import { isOutage } from '../outage.ts';
import type { Platform } from '../platform.ts';
import { byPairs, type Statement } from '../stores/postgres.ts';
import { oncePer } from '../once-per.ts';
import { describeError } from '../telemetry.ts';
import type { Event, Handler, Lane, OutboxKey } from './events.ts';

type Row = OutboxKey & Event<never> & { kind: string };

const readRows = byPairs<Row>(
  'read-outbox',
  `user_id AS "userId", id, kind, lane, payload AS data,
    (extract(epoch FROM now() - created_at) * 1000)::float8 AS "ageMs"`,
  'outbox',
  ['user_id', 'id'],
);

// Row ids come from one sequence, so the two lists of the Citus form match no other row.
const MATCH_BOTH = 'user_id = ANY($1::bigint[]) AND id = ANY($2::bigint[])';

const deleteRows: Statement<{ id: bigint }> = {
  name: 'delete-outbox',
  text: `DELETE FROM outbox USING unnest($1::bigint[], $2::bigint[]) AS done (a, b)
    WHERE user_id = a AND id = b RETURNING id`,
  sharded: `DELETE FROM outbox WHERE ${MATCH_BOTH} RETURNING id`,
};

const storeError: Statement<never> = {
  name: 'store-outbox-error',
  text: `UPDATE outbox SET last_error = $3 WHERE ${MATCH_BOTH}`,
};

const keysOf = (rows: OutboxKey[]): bigint[][] => [rows.map((row) => row.userId), rows.map((row) => row.id)];

const handled = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_events_total',
      help: 'Events that a consumer finished or failed.',
      labelNames: ['lane', 'result'],
      registers: [metrics],
    }),
);

async function handle(
  platform: Platform,
  lane: Lane,
  handler: Handler | undefined,
  rows: Row[],
): Promise<void> {
  try {
    if (!handler) throw new Error('This worker has no handler for the event; is it an older release?');
    await handler.handle(platform, rows);
  } catch (err) {
    if (rows.length > 1 && !isOutage(err)) {
      // One bad event must not fail its neighbours.
      for (const row of rows) await handle(platform, lane, handler, [row]);
      return;
    }
    handled(platform).inc({ lane, result: 'failed' }, rows.length);
    platform.log.warn({ err, kind: rows[0]?.kind, events: rows.length }, 'events failed and will be retried');
    await platform.db.query(storeError, ...keysOf(rows), describeError(err).message);
    return;
  }
  const deleted = new Set((await platform.db.query(deleteRows, ...keysOf(rows))).map((row) => row.id));
  handled(platform).inc({ lane, result: 'done' }, deleted.size);
  handler.onDone?.(
    platform,
    rows.filter((row) => deleted.has(row.id)),
  );
}

/** Does the work of the rows that still exist and deletes them. A failed row stays, for the relay to send again. */
export async function workOn(
  platform: Platform,
  lane: Lane,
  handlers: Handler[],
  keys: OutboxKey[],
): Promise<void> {
  const found = await platform.db.query(readRows, ...keysOf(keys));
  const rows = [...new Map(found.map((row) => [row.id, row])).values()];
  for (const kind of new Set(rows.map((row) => row.kind))) {
    const handler = handlers.find((candidate) => candidate.kind.name === kind);
    await handle(
      platform,
      lane,
      handler,
      rows.filter((row) => row.kind === kind),
    );
  }
}

export function consumeLane(
  platform: Platform,
  lane: Lane,
  handlers: Handler[],
  signal: AbortSignal,
): Promise<void> {
  return platform.bus.consume(lane, signal, async (messages) => {
    const keys = messages.flatMap((message) => {
      const [, userId, id] = /^(\d{1,19}):(\d{1,19})$/.exec(message) ?? [];
      return userId && id ? [{ userId: BigInt(userId), id: BigInt(id) }] : [];
    });
    await workOn(platform, lane, handlers, keys).catch((err: unknown) =>
      platform.log.warn({ err, lane }, 'could not reach the outbox; the relay will send the events again'),
    );
  });
}
