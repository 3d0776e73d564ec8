import { ERROR_CODES, oncePer, publicError, type Runtime } from '@fanline/platform';
import { GraphQLError, Kind, type GraphQLFormattedError } from 'graphql';
import { gatewayMetrics } from './metrics.ts';

const INTERNAL = 'INTERNAL_SERVER_ERROR';
const COUNTED_CODES = new Set<unknown>([...ERROR_CODES, INTERNAL]);

// A variable with a default passes validation in a place that takes no null, and can still be sent as null. Execution
// then fails that one field with this message and no code.
const NULL_ARGUMENT = /^Argument "(\w+)" (of non-null type|(of type \S+ )?has invalid value)/;
const UNCODED = new Set<unknown>([INTERNAL, 'DOWNSTREAM_SERVICE_ERROR']);

/** The HTTP status of an operation that was refused before it ran. One that ran has 200, whatever its errors. */
const STATUS_OF: Record<string, number> = {
  // Clients get this code from a resolver with status 200, and should not need a second way to read it.
  FORBIDDEN: 200,
  OPERATION_RESOLUTION_FAILURE: 400,
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  UNAUTHENTICATED: 401,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

export const statusOf = (error?: GraphQLFormattedError): number =>
  STATUS_OF[String(error?.extensions?.code)] ?? 500;

/** Several reasons for refusing one operation, where only one error can be thrown. */
export class Rejection extends GraphQLError {
  readonly errors: GraphQLError[];

  constructor(code: string, errors: readonly GraphQLError[]) {
    super(String(errors[0]?.message), { extensions: { code } });
    this.errors = errors.map(
      ({ message, nodes }) => new GraphQLError(message, { nodes, extensions: { code } }),
    );
  }
}

export const errorsIn = (error: GraphQLError): GraphQLError[] =>
  error instanceof Rejection ? error.errors : [error];

/** An error of execution after `formatError`. Plugins and traces get this, so its message and extensions are safe to send. */
export class Shown extends GraphQLError {
  constructor(
    readonly formatted: GraphQLFormattedError,
    originalError?: Error,
  ) {
    super(formatted.message, { path: formatted.path, extensions: formatted.extensions, originalError });
  }
}

/** A request that holds no operation to run. `status` is its HTTP status. */
export class BadRequest extends GraphQLError {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message, { extensions: { code: 'BAD_REQUEST', http: { status } } });
  }
}

/** The last step for every error on every transport: what the client may see of it. The rest goes to `log`. */
export function formatError(runtime: Runtime, log: Runtime['log'], error: unknown): GraphQLFormattedError {
  if (error instanceof Shown) return error.formatted;
  const known = error instanceof GraphQLError ? error : undefined;
  const cause = known?.originalError ?? error;
  const safe = publicError(
    runtime,
    log,
    known?.toJSON() ?? { message: '' },
    cause instanceof Error ? cause : undefined,
  );
  const { http: _http, serviceName: _service, stacktrace: _trace, ...extensions } = safe.extensions ?? {};
  extensions.code ??= INTERNAL;
  const argument = NULL_ARGUMENT.exec(safe.message)?.[1];
  if (argument && UNCODED.has(extensions.code))
    Object.assign(extensions, { code: 'BAD_USER_INPUT', field: argument });
  const node = known?.nodes?.[0];
  if (node?.kind === Kind.VARIABLE_DEFINITION && extensions.code === 'BAD_USER_INPUT')
    extensions.field = node.variable.name.value;
  // An alert watches this count, and must not fire for what one client does. Stopped operations have a count of their own.
  if (extensions.stopped !== 'gone' && extensions.stopped !== 'crowded')
    gatewayMetrics(runtime).errors.inc({
      code: COUNTED_CODES.has(extensions.code) ? String(extensions.code) : 'OTHER',
    });
  return { ...safe, extensions };
}

/** Sorts errors by their place in the data, since each executor meets them in an order of its own. */
export function inOrderOf(data: unknown, errors: Shown[]): Shown[] {
  const keysOf = oncePer((parent: object) => Object.keys(parent));
  return errors.toSorted(({ path: a = [] }, { path: b = [] }) => {
    let parent = data;
    for (const [depth, key] of a.entries()) {
      if (typeof parent !== 'object' || parent === null) break;
      if (key !== b[depth])
        return keysOf(parent).indexOf(String(key)) - keysOf(parent).indexOf(String(b[depth]));
      parent = (parent as Record<string, unknown>)[key];
    }
    return 0;
  });
}
