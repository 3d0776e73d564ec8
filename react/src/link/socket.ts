import { ApolloLink, CombinedGraphQLErrors } from '@apollo/client';
import { print } from '@apollo/client/utilities';
import { CloseCode, createClient, type Client } from 'graphql-ws';
import { Observable, retry, takeUntil, tap, timer } from 'rxjs';
import { problemOf } from '../problem.ts';
import { backOffMs } from './back-off.ts';
import { TIMEOUT_MS } from './http.ts';
import type { Reachability } from './reachability.ts';
import { credentialsOf, type Token, type Tokens } from './tokens.ts';

const NORMAL_CLOSURE = 1000;
const PING_MS = 15_000;

interface SocketParts {
  uri: string;
  tokens: Tokens;
  reachability: Reachability;
  webSocketImpl?: unknown;
  onConnected: () => void;
}

/** A socket that opens with the first subscription, and connects again for as long as there is one. */
export function createSocket({ uri, tokens, reachability, webSocketImpl, onConnected }: SocketParts): Client {
  let [token, isRefused]: [Token, boolean] = [undefined, false];
  let pongDeadline: ReturnType<typeof setTimeout> | undefined;
  const socket = createClient({
    url: () => new URL(uri, globalThis.location?.href).href.replace(/^http/, 'ws'),
    webSocketImpl,
    async connectionParams() {
      token = await (isRefused ? tokens.replace(token) : tokens.current());
      isRefused = false;
      return credentialsOf(token);
    },
    // One screen's subscription ends just before the next screen's begins.
    lazyCloseTimeout: 3000,
    keepAlive: PING_MS,
    connectionAckWaitTimeout: TIMEOUT_MS,
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (waits) => reachability.wait(waits),
    on: {
      connected: onConnected,
      // A socket whose network has gone does not close by itself.
      ping(isReceived) {
        if (!isReceived) pongDeadline = setTimeout(() => socket.terminate(), TIMEOUT_MS);
      },
      pong: (isReceived) => isReceived && clearTimeout(pongDeadline),
      closed(event) {
        clearTimeout(pongDeadline);
        const { code } = event as { code: number };
        if (code === Number(CloseCode.Forbidden)) isRefused = true;
        else if (code !== NORMAL_CLOSURE) reachability.doubt();
      },
    },
  });
  return socket;
}

/** Apollo's `GraphQLWsLink` reads the global `WebSocket` at each error, and Node 20 has none. */
const subscribe = (
  socketOf: () => Client,
  { query, variables, operationName, extensions }: ApolloLink.Operation,
): Observable<ApolloLink.Result> =>
  new Observable((observer) =>
    socketOf().subscribe(
      { query: print(query), variables, operationName, extensions },
      {
        next: (result) => observer.next(result as ApolloLink.Result),
        complete: () => observer.complete(),
        error: (errors) =>
          observer.error(Array.isArray(errors) ? new CombinedGraphQLErrors({ errors }) : errors),
      },
    ),
  );

const mayWorkLater = (error: unknown): boolean =>
  !CombinedGraphQLErrors.is(error) || ['UNAVAILABLE', 'RATE_LIMITED'].includes(problemOf(error).code);

/** graphql-ws renews subscriptions after a close. This also renews one that ends in a passing error, until `closed`. */
export const subscriptionLink = (
  socketOf: () => Client,
  onRenewed: () => void,
  closed: Observable<void>,
): ApolloLink =>
  new ApolloLink((operation) =>
    subscribe(socketOf, operation).pipe(
      retry({
        resetOnSuccess: true,
        delay(error: unknown, failures) {
          if (!mayWorkLater(error)) throw error;
          return timer(backOffMs(failures)).pipe(tap(onRenewed));
        },
      }),
      takeUntil(closed),
    ),
  );
