import { expect, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { readTraceSettings } from '../../platform/src/telemetry/trace-options.ts';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'https://collector.example/otlp/' };

function read(environment) {
  const warnings = [];
  const settings = readTraceSettings(readConfig(environment), (message) => warnings.push(message));
  return { settings, warnings };
}

test.each([
  {},
  { OTEL_SERVICE_NAME: 'app', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { ...ON, OTEL_SDK_DISABLED: 'TRUE' },
  { ...ON, OTEL_TRACES_EXPORTER: 'none' },
])('tracing is off without a word for %j', (environment) => {
  expect(read(environment)).toEqual({ settings: null, warnings: [] });
});

test.each([
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc'],
  ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'grpc'],
  ['OTEL_TRACES_EXPORTER', 'zipkin'],
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4317'],
  ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'http://'],
])('%s=%s turns tracing off with one warning that names it', (name, value) => {
  expect(read({ ...ON, [name]: value })).toEqual({
    settings: null,
    warnings: [expect.stringContaining(name)],
  });
});

test.each([
  [ON, 'https://collector.example/otlp/v1/traces'],
  [{ ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://traces.example/in' }, 'https://traces.example/in'],
  [{ OTEL_TRACES_EXPORTER: 'console, otlp' }, 'http://localhost:4318/v1/traces'],
])('%j gives the address %s', (environment, url) => {
  expect(read(environment).settings).toMatchObject({ url, protocol: 'http/protobuf' });
});

test('the more specific of two settings wins', () => {
  const { settings } = read({
    ...ON,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'a=1, b=2',
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'b=3',
    OTEL_RESOURCE_ATTRIBUTES: 'service.name=general',
    OTEL_SERVICE_NAME: 'specific',
  });
  expect(settings).toMatchObject({
    protocol: 'http/json',
    headers: { a: '1', b: '3' },
    resource: { 'service.name': 'specific' },
  });
});

test.each([
  ['', '0.5', 1, true],
  ['always_on', '', 1, false],
  ['always_off', '', 0, false],
  ['traceidratio', '0.25', 0.25, false],
  ['parentbased_traceidratio', '0', 0, true],
  ['parentbased_traceidratio', '', 1, true],
])('the sampler "%s" with the argument "%s" takes a share of %d', (name, argument, ratio, followsParent) => {
  const { settings } = read({ ...ON, OTEL_TRACES_SAMPLER: name, OTEL_TRACES_SAMPLER_ARG: argument });
  expect(settings.sampler).toEqual({ ratio, followsParent });
});

test.each([
  ['OTEL_TRACES_SAMPLER', 'xray'],
  ['OTEL_TRACES_SAMPLER_ARG', 'half'],
  ['OTEL_EXPORTER_OTLP_HEADERS', 'key=secret%'],
  ['OTEL_RESOURCE_ATTRIBUTES', 'unnamed'],
  ['OTEL_BSP_MAX_QUEUE_SIZE', '-5'],
])('%s=%s counts as unset, with a warning that does not quote it', (name, value) => {
  const base = { ...ON, OTEL_TRACES_SAMPLER: 'parentbased_traceidratio' };
  const { settings, warnings } = read({ ...base, [name]: value });
  expect([settings, warnings]).toEqual([read(base).settings, [expect.stringContaining(name)]]);
  expect(warnings[0]).not.toContain(value);
});
