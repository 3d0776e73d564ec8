import type { Platform } from '../platform.ts';
import { inSpans } from '../telemetry/spans.ts';
import type { Deferral, Event, Subscriber } from './event.ts';

/** Hands a batch to a subscriber. Each event that has a trace gets a span for this attempt. */
export function handleInSpans(
  platform: Platform,
  subscriber: Subscriber,
  events: Event[],
): Promise<Deferral[] | void> {
  return inSpans(
    platform,
    events,
    {
      start: ({ kind, lane, ageMs }) => ({
        name: `${subscriber.name} ${kind}`,
        kind: 'consumer',
        attributes: {
          'fanline.subscriber': subscriber.name,
          'fanline.event.kind': kind,
          'fanline.event.age_ms': Math.round(ageMs),
          'fanline.lane': lane,
          'messaging.batch.message_count': events.length,
        },
      }),
      end: (deferrals, event) => ({
        attributes: { 'fanline.deferred_to': (deferrals ?? []).find((it) => it.event === event)?.lane },
      }),
    },
    () => subscriber.handle(platform, events),
  );
}
