// Spans for background work. A batch holds events of many traces, so the same work gets a span in each of those.
import { isOutage } from '../errors/outage.ts';
import type { Runtime } from './runtime.ts';
import type { Scope, Span, SpanEnd, SpanStart, Traced } from './tracer.ts';

/** The `traceparent` to store with something that the running code writes, or that it writes because of `cause`. */
export function traceparentIn(scope: Scope | undefined, cause?: Traced): string | null | undefined {
  const span = cause ? cause.traceparent && scope?.byEvent?.get(cause.traceparent) : scope?.span;
  if (!span) return cause?.traceparent;
  return span.isSampled ? span.traceparent : undefined;
}

export const currentScope = ({ tracer }: Runtime): Scope | undefined => tracer?.scopes.getStore();

/** For a subscriber that goes through its batch one event at a time: what `work` emits joins that event's trace. */
export function forEvent<Result>({ tracer }: Runtime, event: Traced, work: () => Result): Result {
  if (!tracer) return work();
  const byEvent = tracer.scopes.getStore()?.byEvent;
  return tracer.scopes.run({ span: byEvent?.get(event.traceparent ?? ''), byEvent }, work);
}

/** Describes the span of one event, as it starts and as it ends. */
export interface EventSpans<Event, Result> {
  start(event: Event): SpanStart;
  end?(result: Result, event: Event): SpanEnd;
}

/** Runs `work` once, inside a span for each of the events that has a trace. */
export function inSpans<Event extends Traced, Result>(
  { tracer }: Runtime,
  events: Event[],
  describe: EventSpans<Event, Result>,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!tracer) return work();
  const outer = tracer.scopes.getStore();
  const spans = new Map<Event, Span>();
  const byEvent = new Map<string, Span>();
  for (const event of events) {
    const parent = traceparentIn(outer, event);
    if (!event.traceparent || !parent) continue;
    const span = tracer.start(describe.start(event), parent);
    spans.set(event, span);
    byEvent.set(event.traceparent, span);
  }
  const scope: Scope = { span: events.length === 1 ? [...spans.values()][0] : undefined, byEvent };
  return tracer.scopes.run(scope, async () => {
    try {
      const result = await work();
      for (const [event, span] of spans) span.end(describe.end?.(result, event));
      return result;
    } catch (error) {
      const errorType = isOutage(error) ? 'UNAVAILABLE' : 'INTERNAL_SERVER_ERROR';
      for (const span of spans.values()) span.end({ errorType });
      throw error;
    }
  });
}
