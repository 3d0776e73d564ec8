import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { logCounted } from '../telemetry/counted-log.ts';
import { Busy } from '../errors/errors.ts';
import { isOutage } from '../errors/outage.ts';
import { describeError, type Runtime } from '../telemetry/runtime.ts';

/** What a client may see of an error. Anything not written for clients goes to the log alone. */
export function publicError(
  runtime: Runtime,
  requestLog: Runtime['log'],
  error: GraphQLFormattedError,
  cause: unknown,
): GraphQLFormattedError {
  const { message, path, locations, extensions } = error;
  if (cause instanceof Busy) logCounted(runtime, 'refused requests because the server is busy', cause.reason);
  if (cause === undefined || cause instanceof GraphQLError) return { message, path, locations, extensions };
  if (isOutage(cause)) {
    logCounted(runtime, 'a store did not answer', describeError(cause).message);
    return {
      message: 'A store is unavailable; send the request again',
      path,
      extensions: { code: 'UNAVAILABLE' },
    };
  }
  requestLog.error({ err: cause }, 'unexpected error');
  return { message: 'Internal error', path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
}
