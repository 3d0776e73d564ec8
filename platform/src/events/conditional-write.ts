// A conditional write is one statement with its outbox row. Its caller decides beforehand, and the statement writes
// only if what that decision rests on still holds.
import { FairQueue } from '../limits/fair-queue.ts';
import type { RowName } from '../memory/journal.ts';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';
import { WRITE_QUEUE_MS } from '../postgres/database.ts';
import type { Types } from '../postgres/named.ts';
import type { Call } from '../postgres/statement.ts';
import { currentScope, traceparentIn } from '../telemetry/spans.ts';
import type { EventKind, Payload } from './event.ts';
import { defineWriteAtOnce } from './write-at-once.ts';

export interface ConditionalWrite<Data extends Payload> {
  /** Taken first. The statement sees all that was committed by those who held them before. */
  locks: Call[];
  /** The event is stored under the account `userId`. */
  values: { userId: bigint } & Record<string, unknown>;
  /** The shared rows that it changes. */
  changed?: RowName[];
  kind: EventKind<Data>;
  data: Data;
}

export const currentTraceparent = (platform: Platform): string | null =>
  traceparentIn(currentScope(platform)) ?? null;

const EVENT_TYPES = {
  userId: 'bigint',
  eventKind: 'text',
  eventLane: 'text',
  eventData: 'jsonb',
  traceparent: 'text',
};

/**
 * `steps` is a WITH list over `:userId` and the parameters in `types`. If its step `written` gives a row, the event is emitted
 * and the write answers true. The other steps must then depend on `written` too. `payload` is SQL for the event's data.
 */
export function defineConditionalWrite(
  name: string,
  types: Types,
  steps: string,
  payload = ':eventData',
): <Data extends Payload>(platform: Platform, write: ConditionalWrite<Data>) => Promise<boolean> {
  const write = defineWriteAtOnce({
    name,
    types: { ...EVENT_TYPES, ...types },
    steps,
    events: `:userId, :eventKind, :eventLane, ${payload}, :traceparent FROM written`,
  });
  return async (platform, { locks, values, changed, kind, data }) => {
    const emitted = await write(
      platform,
      locks,
      {
        eventKind: kind.name,
        eventLane: kind.lane,
        eventData: data,
        traceparent: currentTraceparent(platform),
        ...values,
      },
      changed,
    );
    return emitted > 0;
  };
}

const writersOf = oncePer(
  (_platform: Platform) =>
    new FairQueue<bigint>({
      name: 'writes of one account',
      all: Infinity,
      each: 1,
      longestWaitMs: WRITE_QUEUE_MS,
      isPatient: true,
    }),
);

/**
 * One account's conditional writes in this process take turns, from their decision to their commit. So they seldom undo each
 * other's decisions, and a burst of them waits here without holding connections.
 */
export async function inWriteQueue<Result>(
  platform: Platform,
  accountId: bigint,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await writersOf(platform).take(accountId);
  return work().finally(release);
}
