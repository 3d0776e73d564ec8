// A message on a lane only points at outbox rows; the consumer reads the rows themselves.
import { hash } from 'node:crypto';
import { slicesOf } from '../process/batch.ts';
import { oncePer } from '../process/once-per.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';
import type { Lane } from './event.ts';

export interface OutboxKey {
  userId: bigint;
  id: bigint;
}

export interface Pointer extends OutboxKey {
  lane: Lane;
  attempts: number;
}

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

/** A lane is listed while it rests, with the pointers that wait for the end of that. */
const restingLanes = oncePer((_platform: Platform) => new Map<Lane, Pointer[]>());

async function publishUntilQuiet(platform: Platform, lane: Lane, waiting: Pointer[]): Promise<void> {
  while (waiting.length > 0) {
    publish(platform, waiting.splice(0)).catch(() => {});
    await pause(REST_MS);
  }
  restingLanes(platform).delete(lane);
}

/** For rows that have just been committed. The writer does not wait: the relay publishes whatever is lost here. */
export function publishSoon(platform: Platform, pointers: Pointer[]): void {
  const resting = restingLanes(platform);
  for (const lane of new Set(pointers.map((pointer) => pointer.lane))) {
    const own = pointers.filter((pointer) => pointer.lane === lane);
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
