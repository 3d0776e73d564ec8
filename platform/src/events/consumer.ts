// An event is one outbox row for all of its subscribers, so the usual case costs one read and one delete. If some of
// them fail or defer it, the row is replaced by one row for each of those, and from then on they go their own ways.
import { Counter } from 'prom-client';
import { oncePer } from '../process/once-per.ts';
import { isNodeDown, isOutage } from '../errors/outage.ts';
import type { Platform } from '../platform.ts';
import { byKeys, deleteByKeys, type Sql, type Statement } from '../postgres/statement.ts';
import { describeError } from '../telemetry/runtime.ts';
import { noteOutage } from './after-outage.ts';
import type { Event, Lane, Subscriber } from './event.ts';
import { commitWithRows, keyArrays, MATCHES_KEYS, type NewRow } from './outbox.ts';
import { EVENTS_IN_A_BATCH, nextOwnRows, parseMessage, ROW_COLUMNS, takeWaitingRows } from './publish.ts';
import type { OutboxKey, OutboxRow } from './publish.ts';
import type { SubscribersByKind } from './subscribers.ts';
import { handleInSpans } from './trace-subscriber.ts';

type Row = OutboxRow & Event;

/** One row, and what has become of it in this attempt. */
interface Work {
  row: Row;
  subscribers: Subscriber[];
  /** A new row for each subscriber that has not finished. */
  left: NewRow[];
}

/** Once a worker has handled this many of its own rows, it records them before it takes more. */
const MOST_UNRECORDED = 4;

const UNKNOWN = 'This worker has no handler for the event; is it an older release?';

const readRows = byKeys<Row>(
  'read-outbox',
  `${ROW_COLUMNS}, (extract(epoch FROM now() - created_at) * 1000)::float8 AS "ageMs"`,
  'outbox',
  { user_id: 'bigint', id: 'bigint' },
);

const deleteRows: Statement<{ id: bigint }> = {
  ...deleteByKeys('delete-outbox', 'id', 'outbox', { user_id: 'bigint', id: 'bigint' }),
  sharded: `DELETE FROM outbox WHERE ${MATCHES_KEYS} RETURNING id`,
};

const storeError: Statement<never> = {
  name: 'store-outbox-error',
  text: `UPDATE outbox SET last_error = $3 WHERE ${MATCHES_KEYS}`,
};

const eventCounter = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_events_total',
      help: 'Events that a consumer finished or failed.',
      labelNames: ['lane', 'result'],
      registers: [metrics],
    }),
);

const rowsIn = (batch: Work[]): Row[] => batch.map(({ row }) => row);

async function runSubscriber(platform: Platform, subscriber: Subscriber, batch: Work[]): Promise<void> {
  const { name } = subscriber;
  try {
    const deferrals = await handleInSpans(platform, subscriber, rowsIn(batch));
    for (const { event, lane, position } of deferrals ?? []) {
      const work = batch.find(({ row }) => row === event);
      // Each batch of a sweep is new work. An event that only changes lanes keeps its age.
      const progress = position === undefined ? {} : { position, createdAt: undefined };
      work?.left.push({ ...work.row, subscriber: name, lane, ...progress });
    }
  } catch (err) {
    if (batch.length > 1 && (!isOutage(err) || isNodeDown(err))) {
      // One bad event must not fail its neighbours.
      for (const work of batch) await runSubscriber(platform, subscriber, [work]);
      return;
    }
    platform.log.warn({ err, subscriber: name, events: batch.length }, 'events failed and will be retried');
    if (isOutage(err)) noteOutage(platform, subscriber, rowsIn(batch));
    const lastError = describeError(err).message.toWellFormed();
    for (const { row, left } of batch) left.push({ ...row, subscriber: name, lastError });
  }
}

/** Returns the work whose rows were still there. Of two workers that have the same row, only one gets it back. */
async function removeRows(sql: Sql, batch: Work[]): Promise<Work[]> {
  const removed = await sql.query(deleteRows, ...keyArrays(rowsIn(batch)));
  const ids = new Set(removed.map(({ id }) => id));
  return batch.filter(({ row }) => ids.has(row.id));
}

function replaceRows(platform: Platform, batch: Work[]): Promise<Work[]> {
  if (batch.length === 0) return Promise.resolve([]);
  if (batch.every(({ left }) => left.length === 0)) return removeRows(platform.db, batch);
  return commitWithRows(platform, async (tx, rows) => {
    const replaced = await removeRows(tx, batch);
    rows.push(...replaced.flatMap(({ left }) => left));
    return replaced;
  });
}

/** Why the row stays as it is: this release has no subscriber for it, or its only subscriber has failed. */
function errorToKeep({ subscribers, left }: Work): string | undefined {
  return subscribers.length <= 1 ? left[0]?.lastError : undefined;
}

async function record(platform: Platform, batch: Work[]): Promise<void> {
  for (const error of new Set(batch.flatMap((work) => errorToKeep(work) ?? []))) {
    const rows = rowsIn(batch.filter((work) => errorToKeep(work) === error));
    await platform.db.query(storeError, ...keyArrays(rows), error);
  }
  const replaced = await replaceRows(
    platform,
    batch.filter((work) => errorToKeep(work) === undefined),
  );
  for (const work of batch) {
    const hasFailed = work.left.some(({ lastError }) => lastError !== undefined);
    if (hasFailed || replaced.includes(work))
      eventCounter(platform).inc({ lane: work.row.lane, result: hasFailed ? 'failed' : 'done' });
  }
  for (const subscriber of new Set(replaced.flatMap((work) => work.subscribers))) {
    const finished = replaced.filter(
      ({ subscribers, left }) =>
        subscribers.includes(subscriber) && left.every((row) => row.subscriber !== subscriber.name),
    );
    subscriber.afterFinish?.(platform, rowsIn(finished));
  }
}

function toWork(row: Row, byKind: SubscribersByKind): Work {
  const ofKind = byKind.get(row.kind);
  const subscribers = ofKind?.filter(({ name }) => row.subscriber === null || row.subscriber === name) ?? [];
  const isUnknown = !ofKind || (row.subscriber !== null && subscribers.length === 0);
  return { row, subscribers, left: isUnknown ? [{ ...row, subscriber: undefined, lastError: UNKNOWN }] : [] };
}

async function runSubscribers(platform: Platform, byKind: SubscribersByKind, rows: Row[]): Promise<Work[]> {
  const batch = rows.map((row) => toWork(row, byKind));
  await Promise.all(
    [...new Set(batch.flatMap((work) => work.subscribers))].map((subscriber) =>
      runSubscriber(
        platform,
        subscriber,
        batch.filter((work) => work.subscribers.includes(subscriber)),
      ),
    ),
  );
  return batch;
}

/** Hands the rows that still exist to their subscribers, and records what each has finished. */
export async function workOn(
  platform: Platform,
  byKind: SubscribersByKind,
  keys: OutboxKey[],
): Promise<void> {
  const found = await platform.db.lookUp(readRows, ...keyArrays(keys));
  const rows = [...new Map(found.map((row) => [row.id, row])).values()];
  await record(platform, await runSubscribers(platform, byKind, rows));
}

/** A lone event and the few that it leads to are recorded together. */
async function workOnOwnRows(
  platform: Platform,
  byKind: SubscribersByKind,
  lane: Lane,
  first: OutboxRow[],
): Promise<void> {
  const batch: Work[] = [];
  let rows = first;
  while (rows.length > 0) {
    const fresh = rows.map((row) => ({ ageMs: 0, ...row }));
    batch.push(...(await runSubscribers(platform, byKind, fresh)));
    if (batch.length >= MOST_UNRECORDED) break;
    rows = takeWaitingRows(platform, lane);
  }
  await record(platform, batch);
}

export function consumeLane(
  platform: Platform,
  lane: Lane,
  byKind: SubscribersByKind,
  signal: AbortSignal,
): Promise<unknown> {
  const warn = (err: unknown): void =>
    platform.log.warn({ err, lane }, 'could not reach the outbox; the relay will send the events again');
  async function takeOwnRows(): Promise<void> {
    while (!signal.aborted)
      await workOnOwnRows(platform, byKind, lane, await nextOwnRows(platform, lane, signal)).catch(warn);
  }
  async function takeMessages(messages: string[]): Promise<void> {
    const keys = messages.flatMap(parseMessage);
    while (keys.length > 0 && !signal.aborted)
      await workOn(platform, byKind, keys.splice(0, EVENTS_IN_A_BATCH)).catch(warn);
  }
  return Promise.all([takeOwnRows(), platform.bus.consume(lane, signal, takeMessages)]);
}
