import { pino, type Logger } from 'pino';
import { Registry } from 'prom-client';
import type { Config } from '../settings/config.ts';
import { messageOf } from '../errors/errors.ts';
import type { Tracer } from './tracer.ts';

/** What every role has, with or without stores. */
export interface Runtime {
  config: Config;
  log: Logger;
  metrics: Registry;
  /** Set only in a process that serves, while tracing is on. */
  tracer?: Tracer;
}

/** A driver's error may quote a row or carry a password in its fields, so only its last line and frames are kept. */
export function describeError(error: unknown): { message: string; code?: string; at?: string[] } {
  const { code, stack } =
    error instanceof Error ? (error as NodeJS.ErrnoException) : ({} as Partial<NodeJS.ErrnoException>);
  return {
    message: messageOf(error).trim().split('\n').at(-1)?.slice(0, 300) ?? '',
    code,
    at: stack?.match(/(?<=^ {4}at ).*$/gm)?.slice(0, 5),
  };
}

export function createRuntime(config: Config): Runtime {
  const log = pino({ level: config.LOG_LEVEL, serializers: { err: describeError } }, process.stderr);
  return { config, log, metrics: new Registry() };
}
