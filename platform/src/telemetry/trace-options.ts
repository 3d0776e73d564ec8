// Reads OpenTelemetry's standard settings. They may have been set for another program in the same environment, so a value
// that Fanline cannot use gives a warning and never stops the start.
import type { Config } from '../settings/config.ts';

const SAMPLERS = /^(parentbased_)?(always_on|always_off|traceidratio)$/;

export interface TraceSettings {
  url: string;
  protocol: 'http/protobuf' | 'http/json';
  headers: Record<string, string>;
  resource: Record<string, string>;
  /** The share of traces to sample, and whether a parent's decision comes first. */
  sampler: { ratio: number; followsParent: boolean };
  trustsClients: boolean;
  batch: { scheduledDelayMillis?: number; maxQueueSize?: number; maxExportBatchSize?: number };
}

type Warn = (message: string) => void;

const wordOf = (value = ''): string => value.trim().toLowerCase();
const wordsOf = (value = ''): string[] => value.split(',').map(wordOf).filter(Boolean);

/** Reads `key=value,…` with percent-encoded parts. The warning quotes nothing, since a header may hold a key. */
function pairsOf(config: Config, name: keyof Config & `OTEL_${string}`, warn: Warn): Record<string, string> {
  const pairs = (config[name] ?? '').split(',').filter((pair) => pair.trim());
  try {
    return Object.fromEntries(
      pairs.map((pair) => {
        const [, key, value = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
        if (!key?.trim()) throw new URIError('A pair has no key');
        return [decodeURIComponent(key.trim()), decodeURIComponent(value.trim())];
      }),
    );
  } catch {
    warn(`${name} is ignored: it must be percent-encoded key=value pairs, separated by commas`);
    return {};
  }
}

function countOf(config: Config, name: keyof Config & `OTEL_BSP_${string}`, warn: Warn): number | undefined {
  const value = config[name]?.trim();
  if (!value) return undefined;
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  warn(`${name} is ignored: it must be a whole number from 1`);
  return undefined;
}

function samplerOf(config: Config, warn: Warn): TraceSettings['sampler'] {
  const match = SAMPLERS.exec(wordOf(config.OTEL_TRACES_SAMPLER) || 'parentbased_always_on');
  if (!match) {
    warn('OTEL_TRACES_SAMPLER names a sampler that Fanline does not have, so parentbased_always_on is used');
    return { ratio: 1, followsParent: true };
  }
  const followsParent = match[1] !== undefined;
  if (match[2] !== 'traceidratio') return { ratio: match[2] === 'always_on' ? 1 : 0, followsParent };
  const ratio = Number(wordOf(config.OTEL_TRACES_SAMPLER_ARG) || 1);
  if (ratio >= 0 && ratio <= 1) return { ratio, followsParent };
  warn('OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1, so 1 is used');
  return { ratio: 1, followsParent };
}

/** Null if tracing is off. */
export function readTraceSettings(config: Config, warn: Warn): TraceSettings | null {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: base, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: whole } = config;
  const exporters = wordsOf(config.OTEL_TRACES_EXPORTER);
  if (wordOf(config.OTEL_SDK_DISABLED) === 'true' || exporters.includes('none')) return null;
  if (exporters.length === 0 && !base && !whole) return null;

  const offBecause = (reason: string): null => {
    warn(`Serving without traces: ${reason}`);
    return null;
  };
  if (exporters.length > 0 && !exporters.includes('otlp'))
    return offBecause('OTEL_TRACES_EXPORTER must be otlp, the only exporter that Fanline has');
  const protocolName = config.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL
    ? 'OTEL_EXPORTER_OTLP_TRACES_PROTOCOL'
    : 'OTEL_EXPORTER_OTLP_PROTOCOL';
  const protocol = wordOf(config[protocolName]) || 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json')
    return offBecause(`${protocolName} must be http/protobuf or http/json; Fanline has no gRPC exporter`);
  const url = whole?.trim() ?? `${(base ?? 'http://localhost:4318').trim().replace(/\/$/, '')}/v1/traces`;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return offBecause(
      `OTEL_EXPORTER_OTLP_${whole ? 'TRACES_' : ''}ENDPOINT must be a URL that starts with http:// or https://`,
    );

  const propagators = wordsOf(config.OTEL_PROPAGATORS);
  return {
    url,
    protocol,
    headers: {
      ...pairsOf(config, 'OTEL_EXPORTER_OTLP_HEADERS', warn),
      ...pairsOf(config, 'OTEL_EXPORTER_OTLP_TRACES_HEADERS', warn),
    },
    resource: {
      'service.name': 'fanline',
      ...pairsOf(config, 'OTEL_RESOURCE_ATTRIBUTES', warn),
      ...(config.OTEL_SERVICE_NAME && { 'service.name': config.OTEL_SERVICE_NAME }),
    },
    sampler: samplerOf(config, warn),
    trustsClients: propagators.length === 0 || propagators.includes('tracecontext'),
    batch: {
      scheduledDelayMillis: countOf(config, 'OTEL_BSP_SCHEDULE_DELAY', warn),
      maxQueueSize: countOf(config, 'OTEL_BSP_MAX_QUEUE_SIZE', warn),
      maxExportBatchSize: countOf(config, 'OTEL_BSP_MAX_EXPORT_BATCH_SIZE', warn),
    },
  };
}
