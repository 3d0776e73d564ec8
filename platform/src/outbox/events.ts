import type { Platform } from '../platform.ts';
import type { Transaction } from '../stores/postgres.ts';

/** Each lane has its own consumer, so that a big fan-out never holds up a follow or a small post. */
export const LANES = ['graph', 'posts', 'large'] as const;
export type Lane = (typeof LANES)[number];

type Payload = Record<string, string | number | null>;

/** The name and the payload's shape are stored in the outbox, so they are a data format. */
export interface EventKind<Data extends Payload> {
  name: string;
  /** Carries the payload type; never set. */
  data?: Data;
}

export interface Event<Data> {
  userId: bigint;
  data: Data;
  lane: Lane;
  ageMs: number;
}

/** Must be idempotent and take events in any order. */
export interface Handler<Data extends Payload = never> {
  kind: { name: string };
  handle(platform: Platform, events: Event<Data>[]): Promise<void>;
  /** Runs at most once for an event, in the worker that deleted its row. */
  onDone?(platform: Platform, events: Event<Data>[]): void;
}

export type Emit = <Data extends Payload>(
  kind: EventKind<Data>,
  userId: bigint,
  data: Data,
  lane?: Lane,
) => void;

export interface OutboxKey {
  userId: bigint;
  id: bigint;
}

/** A message only points at its row; the consumer reads the row itself. */
export function publish(
  { bus }: Platform,
  row: OutboxKey & { lane: string; attempts: number },
): Promise<void> {
  return bus.enqueue(row.lane, `${row.id}.${row.attempts}`, `${row.userId}:${row.id}`);
}

/** Commits a change together with the events that it emits. */
export async function write<Result>(
  platform: Platform,
  change: (tx: Transaction, emit: Emit) => Promise<Result>,
): Promise<Result> {
  const { result, rows } = await platform.db.transaction(async (tx) => {
    const events: { kind: string; userId: bigint; payload: Payload; lane: Lane; dueAt: Date }[] = [];
    const dueAt = new Date(Date.now() + platform.config.OUTBOX_RETRY_MS);
    const changed = await change(tx, (kind, userId, payload, lane = 'graph') => {
      events.push({ kind: kind.name, userId, payload, lane, dueAt });
    });
    const select = { userId: true, id: true, lane: true, attempts: true };
    return {
      result: changed,
      rows: events.length > 0 ? await tx.outbox.createManyAndReturn({ data: events, select }) : [],
    };
  });
  // The writer does not wait: the relay publishes whatever is lost here.
  for (const row of rows) publish(platform, row).catch(() => {});
  return result;
}

/** Further work, such as the next batch of a sweep. */
export function emitAlone<Data extends Payload>(
  platform: Platform,
  kind: EventKind<Data>,
  userId: bigint,
  data: Data,
): Promise<void> {
  return write(platform, (_tx, emit) => Promise.resolve(emit(kind, userId, data)));
}
