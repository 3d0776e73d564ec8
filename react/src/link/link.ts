import { ApolloLink, HttpLink } from '@apollo/client';
import { OperationTypeNode } from 'graphql';
import type { Client } from 'graphql-ws';
import { filter, merge, ReplaySubject, skip, Subject, switchMap, timer } from 'rxjs';
import type { BehaviorSubject, Observable } from 'rxjs';
import { hasCode, retryingLink, signingLink, TIMEOUT_MS } from './http.ts';
import { Reachability } from './reachability.ts';
import { createSocket, subscriptionLink } from './socket.ts';
import { credentialsOf, Tokens, type GetToken } from './tokens.ts';

/** The server does not say when a subscription has begun, so a notice can be missed for this long after asking for one. */
export const SUBSCRIBING_MS = 2000;

export interface LinkOptions {
  /** Fanline's GraphQL endpoint. In a browser it may be a path. */
  uri: string;
  getToken: GetToken;
  /** Runs before each HTTP request, as a `PersistedQueryLink` must. */
  httpMiddleware?: ApolloLink;
  fetch?: typeof fetch;
  /** For Node 20, which has no `WebSocket`: the one from `ws`. */
  webSocketImpl?: unknown;
}

/** Asks for something that needs Postgres. A refusal is an answer too. */
async function isAnswering({ uri, fetch: send = fetch }: LinkOptions, tokens: Tokens): Promise<boolean> {
  const giveUp = new AbortController();
  const deadline = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  try {
    const token = await tokens.current().catch(() => null);
    const response = await send(uri, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...credentialsOf(token) },
      body: JSON.stringify({ query: 'query FanlineProbe { me { id } }' }),
      signal: giveUp.signal,
    });
    return response.status < 500 && !hasCode((await response.json()) as object, 'UNAVAILABLE');
  } catch {
    return false;
  } finally {
    clearTimeout(deadline);
  }
}

/** Queries and mutations over HTTP and subscriptions over a socket, with tokens renewed and passing failures retried. */
export class FanlineLink extends ApolloLink {
  /** False from when the server stops answering until it answers again. */
  readonly isOnline: BehaviorSubject<boolean>;
  /** Emits when the server answers again. */
  readonly recoveries: Observable<unknown>;
  /** Emits whenever notices may have been missed. */
  readonly gaps: Observable<unknown>;
  readonly #tokens: Tokens;
  readonly #reachability: Reachability;
  readonly #link: ApolloLink;
  readonly #closed = new ReplaySubject<void>(1);
  #socket?: Client;

  constructor(options: LinkOptions) {
    super();
    const { uri, getToken, httpMiddleware, webSocketImpl } = options;
    const tokens = new Tokens(getToken);
    const reachability = new Reachability(() => isAnswering(options, tokens));
    const subscribing = new Subject<void>();
    const onConnected = (): void => {
      reachability.hurry();
      subscribing.next();
    };
    this.#tokens = tokens;
    this.#reachability = reachability;
    // Made at the first subscription, so that rendering on a server needs no WebSocket.
    const socketOf = (): Client =>
      (this.#socket ??= createSocket({ uri, tokens, reachability, webSocketImpl, onConnected }));
    this.#link = ApolloLink.split(
      ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
      subscriptionLink(socketOf, () => subscribing.next(), this.#closed),
      ApolloLink.from([
        retryingLink(() => reachability.doubt()),
        signingLink(tokens),
        ...(httpMiddleware ? [httpMiddleware] : []),
        new HttpLink({ uri, fetch: options.fetch }),
      ]),
    );
    this.isOnline = reachability.isOnline;
    this.recoveries = this.isOnline.pipe(skip(1), filter(Boolean));
    this.gaps = merge(this.recoveries, subscribing, subscribing.pipe(switchMap(() => timer(SUBSCRIBING_MS))));
  }

  override request(
    operation: ApolloLink.Operation,
    forward: ApolloLink.ForwardFunction,
  ): Observable<ApolloLink.Result> {
    return this.#link.request(operation, forward);
  }

  /** Tries the server now, and does not wait for the back-off. Call it when the device's network changes. */
  reconnect(): void {
    this.#reachability.hurry();
    this.#reachability.doubt();
  }

  close(): void {
    this.#tokens.close();
    this.#closed.next();
    // It rejects if the socket was still connecting and then fails, which is as good as closed.
    Promise.resolve(this.#socket?.dispose()).catch(() => {});
    this.#reachability.close();
  }
}
