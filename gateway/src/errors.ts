import { ERROR_CODES, oncePer, publicError, type Runtime } from '@fanline/platform';
import { GraphQLError, Kind, type GraphQLFormattedError } from 'graphql';
import { gatewayMetrics } from './metrics.ts';

const INTERNAL = 'INTERNAL_SERVER_ERROR';
const COUNTED_CODES = new Set<unknown>([...ERROR_CODES, INTERNAL]);

// A variable with a default passes validation in a place that takes no null, and can still be sent as null. Execution
// then fails that one field with this message and no code.
const NULL_ARGUMENT = /^Argument "(\w+)" (of non-null type|(of type \S+ )?has invalid value)/;
const UNCODED = new Set<unknown>([INTERNAL, 'DOWNSTREAM_SERVICE_ERROR']);

/** Several reasons for refusing one operation. */
class Rejection extends AggregateError {}

/** Rejects an operation with the errors that graphql-js found in it, each under the code. */
export const withCode = (code: string, errors: readonly GraphQLError[]): Error =>
  new Rejection(
    errors.map(
      ({ message, nodes, source, positions }) =>
        new GraphQLError(message, { nodes, source, positions, extensions: { code } }),
    ),
  );

/** A request that holds no operation to run. `status` is its HTTP status. */
export class BadRequest extends GraphQLError {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message, { extensions: { code: 'BAD_REQUEST' } });
  }
}

/** The last step for every error on every transport: what the client may see of it. The rest goes to `log`. */
export function formatError(runtime: Runtime, log: Runtime['log'], error: unknown): GraphQLFormattedError {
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
  gatewayMetrics(runtime).errors.inc({
    code: COUNTED_CODES.has(extensions.code) ? String(extensions.code) : 'OTHER',
  });
  return { ...safe, extensions };
}

/** The errors behind whatever was thrown; never none. */
export const errorsIn = (thrown: unknown): [unknown, ...unknown[]] =>
  thrown instanceof Rejection ? (thrown.errors as [unknown]) : [thrown];

/** Sorts errors by their place in the data, since each executor meets them in an order of its own. */
export function inOrderOf(data: unknown, errors: GraphQLFormattedError[]): GraphQLFormattedError[] {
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
