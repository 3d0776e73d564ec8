import type { Platform } from '../platform.ts';
import { forEvent } from '../telemetry/spans.ts';
import { requireNoImport } from '../transfer/bulk.ts';
import type { Deferral, Event, EventKind, Payload, Subscriber } from './event.ts';

/** Rows for one batch of a step that needs a transaction for each row. */
export const SWEEP_BATCH = 50;

/** One part of a sweep, such as an account's posts or its followers. */
export interface SweepStep<Data extends Payload = Payload> {
  /** Stored in the outbox as part of a position, so it is a data format. It holds no colon. */
  name: string;
  /** Does one batch, and returns where the next one starts, or null if there is none. A batch may run twice. */
  run(platform: Platform, event: Event<Data>, after: string | null): Promise<string | null>;
}

/** Goes on from the event's position, and returns the next one; null at the end of the last step. */
async function runBatch<Data extends Payload>(
  platform: Platform,
  steps: SweepStep<Data>[],
  event: Event<Data>,
): Promise<string | null> {
  const [, name, after = null] = /^(.*?):(.*)$/s.exec(event.position ?? '') ?? [];
  // Steps are safe to repeat, so a position that names a step of another release starts the sweep again.
  const first = Math.max(
    0,
    steps.findIndex((step) => step.name === name),
  );
  for (const step of steps.slice(first)) {
    const next = await step.run(platform, event, step.name === name ? after : null);
    if (next !== null) return `${step.name}:${next}`;
  }
  return null;
}

/**
 * A subscriber for work that can be any size. It runs in the sweep lane, one batch for each event, and the next
 * event replaces the last in one transaction. So a sweep resumes after a crash, and a repeated event never forks it.
 */
export function defineSweep<Data extends Payload>(
  name: string,
  kind: EventKind<Data>,
  steps: SweepStep<Data>[],
): Subscriber<Data> {
  return {
    name,
    kinds: [kind],
    async handle(platform, events) {
      const deferrals: Deferral[] = [];
      for (const event of events) {
        if (event.lane !== 'sweep') {
          deferrals.push({ event, lane: 'sweep' });
          continue;
        }
        await requireNoImport(platform);
        const position = await forEvent(platform, event, () => runBatch(platform, steps, event));
        if (position !== null) deferrals.push({ event, lane: 'sweep', position });
      }
      return deferrals;
    },
  };
}
