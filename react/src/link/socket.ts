import { ApolloLink, CombinedGraphQLErrors } from '@apollo/client';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { CloseCode, createClient, type Client } from 'graphql-ws';
import { defer, retry, tap, timer } from 'rxjs';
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

const mayWorkLater = (error: unknown): boolean =>
  !CombinedGraphQLErrors.is(error) || ['UNAVAILABLE', 'RATE_LIMITED'].includes(problemOf(error).code);

/** graphql-ws renews subscriptions after a close. This also renews one that ends in a passing error. */
export const subscriptionLink = (socketOf: () => Client, onRenewed: () => void): ApolloLink =>
  new ApolloLink((operation) => {
    const link = new GraphQLWsLink(socketOf());
    return defer(() => link.request(operation)).pipe(
      retry({
        resetOnSuccess: true,
        delay(error: unknown, failures) {
          if (!mayWorkLater(error)) throw error;
          return timer(backOffMs(failures)).pipe(tap(onRenewed));
        },
      }),
    );
  });
