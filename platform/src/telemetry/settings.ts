import { z } from 'zod';

const anyText = z.string().optional();

/** Any value passes here; `trace-options.ts` checks them, and only warns. */
export const TRACE_SETTINGS = {
  OTEL_SDK_DISABLED: anyText,
  OTEL_TRACES_EXPORTER: anyText,
  OTEL_EXPORTER_OTLP_ENDPOINT: anyText,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: anyText,
  OTEL_EXPORTER_OTLP_PROTOCOL: anyText,
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: anyText,
  OTEL_EXPORTER_OTLP_HEADERS: anyText,
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: anyText,
  OTEL_SERVICE_NAME: anyText,
  OTEL_RESOURCE_ATTRIBUTES: anyText,
  OTEL_TRACES_SAMPLER: anyText,
  OTEL_TRACES_SAMPLER_ARG: anyText,
  OTEL_PROPAGATORS: anyText,
  OTEL_BSP_SCHEDULE_DELAY: anyText,
  OTEL_BSP_MAX_QUEUE_SIZE: anyText,
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: anyText,
};
