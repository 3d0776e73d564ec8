// Sends an inbox event to its owner's browsers, through their push services.
import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { generateRequestDetails, setVapidDetails, type PushSubscription } from 'web-push';
import { settings } from './settings.ts';
import { awaiting, markSent, MOST_BROWSERS, unsubscribe } from './store.ts';
import { payloadOf, type InboxEvent } from './wording.ts';

/** An older event is not news any more. It is not sent, and a push service drops it too. */
const FRESH_SECONDS = 86_400;
const TIMEOUT_MS = 8000;
/** A webhook waits only this long for a push, since Fanline has few in flight. The push goes on, and is not sent again if it succeeds. */
const PATIENCE_MS = 1500;

/** The pushes that have not ended, by event and endpoint. */
const inFlight = new Map<string, { endpoint: string; origin: string; since: number }>();
const lastAnswerAt = new Map<string, number>();

/** Whether more browsers than one account can have are overdue at the service, with no answer from it meanwhile. */
function isHanging(service: string): boolean {
  const [after, before] = [lastAnswerAt.get(service) ?? 0, Date.now() - PATIENCE_MS];
  const overdue = [...inFlight.values()].filter(
    ({ origin, since }) => origin === service && since >= after && since <= before,
  );
  return new Set(overdue.map(({ endpoint }) => endpoint)).size > MOST_BROWSERS;
}

setVapidDetails(settings.vapid.subject, settings.vapid.publicKey, settings.vapid.privateKey);

async function sendTo(subscription: PushSubscription, event: InboxEvent, oldest: Date): Promise<void> {
  const { endpoint, headers, body } = generateRequestDetails(subscription, payloadOf(event), {
    TTL: Math.floor((Date.parse(event.occurredAt) - oldest.getTime()) / 1000),
    // A message that still waits at the push service gives way to a later one of its topic.
    topic: hash('sha256', event.message.itemId, 'base64url').slice(0, 32),
  });
  // The rest of an endpoint is a secret.
  const { origin } = new URL(endpoint);
  // The library's own `sendNotification` has no limit on a request's whole time.
  const response = await fetch(endpoint, {
    method: 'POST',
    headers,
    body: new Uint8Array(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  lastAnswerAt.set(origin, Date.now());
  await response.body?.cancel();
  if (response.ok) await markSent(endpoint, event, oldest);
  else if ([404, 410].includes(response.status)) await unsubscribe(event.userId, endpoint);
  else {
    const failure = new Error(`${origin} answered ${response.status}`);
    throw Object.assign(failure, { retryAfter: response.headers.get('retry-after') });
  }
}

export type Failure = Error & { retryAfter?: string | null };

/** Gives a failure for each browser that is still to be sent the event. */
export async function push(event: InboxEvent): Promise<Failure[]> {
  const oldest = new Date(Date.now() - 1000 * FRESH_SECONDS);
  if (new Date(event.occurredAt) < oldest) return [];
  // A push may succeed while the store is being read.
  const wereInFlight = new Set(inFlight.keys());
  const subscriptions = await awaiting(event.userId, event.id);
  async function sendOnce(subscription: PushSubscription): Promise<void> {
    const { endpoint } = subscription;
    const [key, { origin }] = [`${event.id} ${endpoint}`, new URL(endpoint)];
    if (wereInFlight.has(key) || isHanging(origin)) throw new Error(`${origin} has not answered yet`);
    inFlight.set(key, { endpoint, origin, since: Date.now() });
    await sendTo(subscription, event, oldest).finally(() => inFlight.delete(key));
  }
  const late = async (): Promise<never> =>
    Promise.reject(await setTimeout(PATIENCE_MS, new Error('The push service is slow'), { ref: false }));
  const results = await Promise.allSettled(
    subscriptions.map((each) => Promise.race([sendOnce(each), late()])),
  );
  return results.flatMap((result) => (result.status === 'rejected' ? (result.reason as Failure) : []));
}
