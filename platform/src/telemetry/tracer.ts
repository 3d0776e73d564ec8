// What the rest of Fanline knows of tracing. A span is named by its W3C `traceparent`, the text that also travels in
// HTTP headers and outbox rows.
import type { AsyncLocalStorage } from 'node:async_hooks';

/** Facts about a span. Never put users' text, variables, tokens, subjects, addresses or error messages here. */
export type Attributes = Record<string, string | number | undefined>;

export interface SpanStart {
  name: string;
  kind: 'server' | 'client' | 'consumer' | 'internal';
  attributes?: Attributes;
}

export interface SpanEnd {
  attributes?: Attributes;
  /** A short code, set if the work has failed. */
  errorType?: string;
}

export interface Span {
  traceparent: string;
  /** Whether the span is recorded. Only such a span is stored with events. */
  isSampled: boolean;
  end(outcome?: SpanEnd): void;
}

/** An event, or something made from one. It has a `traceparent` if a sampled trace led to it. */
export interface Traced {
  traceparent?: string | null;
}

/** The spans that the running code is in. */
export interface Scope {
  /** Set if the code works for one operation or one event alone. */
  span?: Span;
  /** The span of each event in a batch, by the event's own `traceparent`. */
  byEvent?: ReadonlyMap<string, Span>;
}

/** Exists only while tracing is on. */
export interface Tracer {
  /** Whether a client's `traceparent` header is believed. */
  trustsClients: boolean;
  scopes: AsyncLocalStorage<Scope>;
  /** With a parent that is missing or malformed, the span starts a new trace. */
  start(span: SpanStart, parent?: string): Span;
  /** Sends the spans that are waiting, and gives up after two seconds. */
  stop(): Promise<void>;
}
