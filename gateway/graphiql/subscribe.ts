// A subscription that says how it stands, and comes back after its socket or its subgraph has gone.
import type { SubscriptionRequest } from '@graphiql/toolkit';
import type { FormattedExecutionResult, GraphQLFormattedError } from 'graphql';
import { CloseCode, createClient } from 'graphql-ws';
import { headersOf, plainError, type Caller } from './caller.ts';
import { ENDPOINT } from './identity.ts';

export type SocketState = 'closed' | 'connecting' | 'open' | 'lost' | 'reopened';

const LONGEST_WAIT_MS = 5000;

const backOff = (tries: number): Promise<void> =>
  new Promise((resume) => setTimeout(resume, Math.min(500 * 2 ** tries, LONGEST_WAIT_MS)));

const isRefusal = (failure: unknown): boolean =>
  failure instanceof CloseEvent && failure.code === Number(CloseCode.Forbidden);

const isOutage = (failure: unknown): boolean =>
  Array.isArray(failure) &&
  failure.some((it: GraphQLFormattedError) => it.extensions?.code === 'UNAVAILABLE');

/** GraphiQL would print a socket's event as `{"isTrusted":true}`. */
const readable = (failure: unknown): unknown =>
  failure instanceof CloseEvent
    ? plainError(
        `The server ended the subscription. ${failure.reason || `Its close code is ${failure.code}`}`,
      )
    : failure;

export function subscribe(
  caller: Caller,
  request: SubscriptionRequest,
  onState: (state: SocketState) => void,
): AsyncIterableIterator<FormattedExecutionResult> {
  let state: SocketState = 'connecting';
  const enter = (next: SocketState): void => {
    if (state !== 'closed') onState((state = next));
  };
  const client = createClient({
    url: ENDPOINT.replace(/^http/, 'ws'),
    connectionParams: () => headersOf(caller),
    retryAttempts: Infinity,
    // A pasted token that is refused once is refused again. The others are signed anew for each try.
    shouldRetry: (failure) => caller.kind !== 'token' || !(isRefusal(failure) || failure instanceof Error),
    retryWait(tries) {
      enter('lost');
      return backOff(tries);
    },
    on: { connected: () => enter(state === 'lost' ? 'reopened' : 'open') },
  });
  const payload = { ...request, operationName: request.operationName ?? undefined };
  let results = client.iterate(payload);
  enter('connecting');

  return {
    async next() {
      for (let tries = 0; state !== 'closed'; tries++) {
        try {
          const result = await results.next();
          if (result.done) enter('closed');
          return result as IteratorResult<FormattedExecutionResult>;
        } catch (failure) {
          if (!isOutage(failure)) throw readable(failure);
          // graphql-ws renews a subscription after a close, but not after an error.
          enter('lost');
          await backOff(tries);
          if (state === 'lost') results = client.iterate(payload);
        }
      }
      return { done: true, value: undefined };
    },
    async return() {
      enter('closed');
      await results.return?.();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
