import type { Platform } from '../platform.ts';
import type { Traced } from '../telemetry/tracer.ts';

/** A lane is a queue with its own consumer, so that a large fan-out, a long sweep or a campaign holds up no follow or small post. */
export const LANES = ['graph', 'posts', 'large', 'sweep', 'bulk'] as const;
export type Lane = (typeof LANES)[number];

export type Payload = Record<string, string | number | null | undefined>;

/** A kind of fact. Its name and the shape of its payload are stored in the outbox, so they are a data format. */
export interface EventKind<Data extends Payload = Payload> {
  name: string;
  /** The lane in which its events start. */
  lane: Lane;
  /** Carries the payload type; never set. */
  data?: Data;
}

export const namesOf = (kinds: EventKind[]): string[] => kinds.map(({ name }) => name);

export interface Event<Data extends Payload = Payload> extends Traced {
  /** The name of its kind, as stored. */
  kind: string;
  /** The account on whose shard the event is stored. */
  userId: bigint;
  data: Data;
  lane: Lane;
  /** On the database's clock. */
  createdAt: Date;
  ageMs: number;
  /** Where this subscriber left off when it last deferred the event; at first, null. */
  position: string | null;
}

/** Asks for an event to come to the same subscriber again, in this lane. */
export interface Deferral {
  event: Event;
  lane: Lane;
  position?: string;
}

/**
 * Does one job for each event of some kinds. Events may come twice and in any order. If `handle` throws, this
 * subscriber alone gets the events again later.
 */
export interface Subscriber<Data extends Payload = Payload> {
  /** Stored in the outbox, so it is a data format. */
  name: string;
  kinds: EventKind<Data>[];
  /** Takes a batch. Every event that it does not defer is finished. */
  handle(platform: Platform, events: Event<Data>[]): Promise<Deferral[] | void>;
  /** Runs at most once for an event, after Postgres has recorded that this subscriber finished it. */
  afterFinish?(platform: Platform, events: Event<Data>[]): void;
}
