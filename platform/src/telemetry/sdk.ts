// The only module that knows OpenTelemetry, and it is loaded only when tracing is on. It registers nothing globally, so
// Apollo Gateway's own spans, which can hold a query's text, stay off. It runs no resource detector, since some of
// those call cloud metadata addresses.
import { AsyncLocalStorage } from 'node:async_hooks';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, TraceFlags, type Context } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources-2';
import {
  AlwaysOnSampler,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
  type Sampler,
  type SpanExporter,
} from '@opentelemetry/sdk-trace';
import type { Logger } from 'pino';
import { pause } from '../process/pause.ts';
import type { TraceSettings } from './trace-options.ts';
import type { Scope, SpanStart, Tracer } from './tracer.ts';

const LONGEST_FLUSH_MS = 2000;

const KINDS: Record<SpanStart['kind'], SpanKind> = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  consumer: SpanKind.CONSUMER,
  internal: SpanKind.INTERNAL,
};

/** Version, trace id, span id and flags. A version after 00 may add fields, and ff is no version. */
const TRACEPARENT = /^(?!ff|00.{54})[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:-|$)/;

/** The SDK itself passes over a parent whose ids are all zeros. */
function contextOf(traceparent = ''): Context {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent) ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  const traceFlags = Number.parseInt(flags, 16) & TraceFlags.SAMPLED;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags, isRemote: true });
}

function createSampler({ ratio, followsParent }: TraceSettings['sampler']): Sampler {
  const root = ratio === 1 ? new AlwaysOnSampler() : new TraceIdRatioBasedSampler(ratio);
  return followsParent ? new ParentBasedSampler({ root }) : root;
}

/** The SDK drops spans in silence, so this logs when the collector starts to fail and when it is back. */
function createExporter({ protocol, url, headers }: TraceSettings, log: Logger): SpanExporter {
  // The exporter reads its timeout, compression and certificates from the environment itself.
  const exporter = new (protocol === 'http/json' ? JsonExporter : ProtobufExporter)({ url, headers });
  let isFailing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && !isFailing)
          log.warn({ err: result.error }, 'the trace collector takes no spans, so they are dropped');
        if (!result.error && isFailing) log.warn('the trace collector takes spans again');
        isFailing = result.error !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

export function createTracer(settings: TraceSettings, log: Logger): Tracer {
  const provider = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(settings.resource)),
    sampler: createSampler(settings.sampler),
    spanProcessors: [new BatchSpanProcessor({ exporter: createExporter(settings, log), ...settings.batch })],
  });
  const tracer = provider.getTracer('fanline');
  const scopes = new AsyncLocalStorage<Scope>();
  return {
    trustsClients: settings.trustsClients,
    scopes,

    start({ name, kind, attributes }, parent) {
      const span = tracer.startSpan(name, { kind: KINDS[kind], attributes }, contextOf(parent));
      const { traceId, spanId } = span.spanContext();
      const isSampled = span.isRecording();
      return {
        traceparent: `00-${traceId}-${spanId}-${isSampled ? '01' : '00'}`,
        isSampled,
        end({ attributes: more = {}, errorType } = {}) {
          span.setAttributes(more);
          if (errorType) span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },

    async stop() {
      scopes.disable();
      const flushed = new AbortController();
      // The exporter has logged a failure already.
      void provider
        .shutdown()
        .catch(() => {})
        .finally(() => flushed.abort());
      await pause(LONGEST_FLUSH_MS, flushed.signal);
      if (!flushed.signal.aborted) log.warn('the trace collector did not take the last spans in time');
    },
  };
}
