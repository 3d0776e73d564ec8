// A message on a lane only points at outbox rows; the consumer reads the rows themselves. A process with an idle worker of
// its own hands new rows straight to that, which spares a quiet server the message and the read.
import { hash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { slicesOf } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';
import type { Event, Lane } from './event.ts';

export interface OutboxKey {
  userId: bigint;
  id: bigint;
}

export interface Pointer extends OutboxKey {
  lane: Lane;
  attempts: number;
}

export interface OutboxRow extends Pointer, Omit<Event, 'ageMs'> {
  subscriber: string | null;
}

/** The select list for an OutboxRow. */
export const ROW_COLUMNS =
  'user_id AS "userId", id, kind, lane, payload AS data, subscriber, position, traceparent, attempts, created_at AS "createdAt"';

export const EVENTS_IN_A_BATCH = 200;

const POINTERS_IN_A_MESSAGE = 50;
/** The least time between a process's messages on one lane. The busier it is, the more events share one batch. */
const REST_MS = 20;

/** Publishes pointers of one lane. */
export async function publish({ bus }: Platform, pointers: Pointer[]): Promise<void> {
  const sent = slicesOf(pointers, POINTERS_IN_A_MESSAGE).map((some) => {
    const id = hash('sha1', some.map((row) => `${row.id}.${row.attempts}`).join());
    return bus.enqueue((some[0] as Pointer).lane, id, some.map((row) => `${row.userId}:${row.id}`).join(' '));
  });
  await Promise.all(sent);
}

/** Only these lanes' rows are handed to the process's own worker. The others have long work, which is taken one batch at a time. */
const SHORT_LANES: Lane[] = ['graph', 'posts'];

const idleWorkerOf = oncePer((_platform: Platform) => new EventEmitter());

/** The next rows that this process commits in the lane; none once the signal has come. */
export const nextOwnRows = (platform: Platform, lane: Lane, signal: AbortSignal): Promise<OutboxRow[]> =>
  once(idleWorkerOf(platform), lane, { signal }).catch(() => []) as Promise<OutboxRow[]>;

/** While NATS is down the rows wait, since their notices would be lost. */
const mayHandOver = (platform: Platform, lane: Lane, rows: OutboxRow[]): boolean =>
  SHORT_LANES.includes(lane) && rows.length <= EVENTS_IN_A_BATCH && platform.bus.isConnected;

/** A lane is listed while it rests, with the rows that wait for the end of that. */
const restingLanes = oncePer((_platform: Platform) => new Map<Lane, OutboxRow[]>());

/** For a worker that has room for the rows which wait for the end of the lane's rest. */
export function takeWaitingRows(platform: Platform, lane: Lane): OutboxRow[] {
  const waiting = restingLanes(platform).get(lane) ?? [];
  return mayHandOver(platform, lane, waiting) ? waiting.splice(0) : [];
}

async function publishUntilQuiet(platform: Platform, lane: Lane, waiting: OutboxRow[]): Promise<void> {
  while (waiting.length > 0) {
    const rows = waiting.splice(0);
    const isTaken = mayHandOver(platform, lane, rows) && idleWorkerOf(platform).emit(lane, ...rows);
    if (!isTaken) publish(platform, rows).catch(() => {});
    await pause(REST_MS);
  }
  restingLanes(platform).delete(lane);
}

/** For rows that have just been committed. The writer does not wait: the relay publishes whatever is lost here. */
export function publishSoon(platform: Platform, rows: OutboxRow[]): void {
  const resting = restingLanes(platform);
  for (const lane of new Set(rows.map((row) => row.lane))) {
    const own = rows.filter((row) => row.lane === lane);
    if (resting.get(lane)?.push(...own)) continue;
    resting.set(lane, own);
    void publishUntilQuiet(platform, lane, own);
  }
}

export const parseMessage = (message: string): OutboxKey[] =>
  message.split(' ').flatMap((word) => {
    const [, userId, id] = /^(\d{1,19}):(\d{1,19})$/.exec(word) ?? [];
    return userId && id ? [{ userId: BigInt(userId), id: BigInt(id) }] : [];
  });
