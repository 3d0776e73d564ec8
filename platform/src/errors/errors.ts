import { GraphQLError } from 'graphql';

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

/** A refusal for lack of room. `reason` is for the operator's log. */
export class Busy extends Refusal {
  constructor(readonly reason: string) {
    super('UNAVAILABLE', 'The server is busy; send the request again');
  }
}

/** A mistake on the command line or in a setting, printed as one line. */
export class UsageError extends Error {}

export const badInput = (field: string, fault: string): Refusal =>
  new Refusal('BAD_USER_INPUT', `${field} ${fault}`, { field });

/** For the error of one part of an argument, such as `accounts.3`. A refusal that names a field gets the whole path to it. */
export const within = (path: string, error: unknown): unknown =>
  error instanceof Refusal && typeof error.extensions.field === 'string'
    ? new Refusal(error.code, `${path}.${error.message}`, { field: `${path}.${error.extensions.field}` })
    : error;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message || String((error as NodeJS.ErrnoException).code) : String(error);
