import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';
import { isOutage } from './outage.ts';

export const ERROR_CODES = [
  'UNAUTHENTICATED',
  'ACCOUNT_REQUIRED',
  'FORBIDDEN',
  'NOT_FOUND',
  'BAD_USER_INPUT',
  'CONFLICT',
  'LIMIT_EXCEEDED',
  'RATE_LIMITED',
  'UNAVAILABLE',
  'EXPIRED_CURSOR',
] as const;

/** A refusal whose message is written for the client. */
export class Refusal extends GraphQLError {
  constructor(
    readonly code: (typeof ERROR_CODES)[number],
    message: string,
    details: Record<string, unknown> = {},
  ) {
    super(message, { extensions: { code, ...details } });
  }
}

/** A mistake on the command line or in a setting, printed as one line. */
export class UsageError extends Error {}

export const badInput = (field: string, fault: string): Refusal =>
  new Refusal('BAD_USER_INPUT', `${field} ${fault}`, { field });

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message || String((error as NodeJS.ErrnoException).code) : String(error);

/** What a client may see of an error. Anything not written for clients goes to the log alone. */
export function publicError(
  error: GraphQLFormattedError,
  cause: unknown,
  log: Logger,
): GraphQLFormattedError {
  const { message, path, locations, extensions } = error;
  if (cause === undefined || cause instanceof GraphQLError) return { message, path, locations, extensions };
  if (isOutage(cause)) {
    log.warn({ err: cause }, 'a store did not answer');
    return {
      message: 'A store is unavailable; send the request again',
      path,
      extensions: { code: 'UNAVAILABLE' },
    };
  }
  log.error({ err: cause }, 'unexpected error');
  return { message: 'Internal error', path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
}
