// The relay waits up to half a minute between attempts. So that the end of an outage is not waited out too, a worker keeps
// trying the last batch that the outage has failed. When that works, it makes all failed events due at once.
import { oncePer } from '../process/once-per.ts';
import { isOutage } from '../errors/outage.ts';
import { pause } from '../process/pause.ts';
import type { Platform } from '../platform.ts';
import type { Statement } from '../postgres/statement.ts';
import type { Event, Subscriber } from './event.ts';
import { ofRowsSql } from './outbox.ts';

const PROBE_EVERY_MS = 500;
const BATCH = 5000;

const WAITS = 'last_error IS NOT NULL AND due_at > $1';

const makeDue: Statement<object> = {
  name: 'make-failed-events-due',
  // Skipping locked rows keeps this from deadlocking with a consumer that deletes them in another order.
  text: `UPDATE outbox SET due_at = $1
    ${ofRowsSql(`SELECT user_id, id FROM outbox WHERE ${WAITS} LIMIT ${BATCH} FOR UPDATE SKIP LOCKED`)} RETURNING id`,
  sharded: `UPDATE outbox SET due_at = $1 WHERE ${WAITS} RETURNING id`,
};

const probed = oncePer((_platform: Platform) => new Map<Subscriber, Event[]>());

export function noteOutage(platform: Platform, subscriber: Subscriber, events: Event[]): void {
  probed(platform).set(subscriber, events);
}

async function probe(platform: Platform, subscriber: Subscriber, events: Event[]): Promise<void> {
  // A subscriber must bear any event twice, so the result of this attempt need not be recorded.
  await subscriber.handle(platform, events);
  const now = new Date();
  while ((await platform.db.query(makeDue, now)).length === BATCH);
  probed(platform).delete(subscriber);
}

export async function retryAfterOutages(platform: Platform, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    for (const [subscriber, events] of probed(platform))
      await probe(platform, subscriber, events).catch(
        (error: unknown) => isOutage(error) || probed(platform).delete(subscriber),
      );
    await pause(PROBE_EVERY_MS, signal);
  }
}
