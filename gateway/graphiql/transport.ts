import { createTransport, type Transport } from '@graphiql/toolkit';
import { headersOf, reach, type Caller } from './caller.ts';
import { ENDPOINT } from './identity.ts';
import { subscribe, type SocketState } from './subscribe.ts';

interface Observer {
  onSocket: (state: SocketState) => void;
  /** After each request over HTTP, whether or not it was answered. */
  onSettled: () => void;
}

/** The headers are added here, below GraphiQL, so that nothing which GraphiQL stores or shares can hold them. */
export const transportFor = (caller: Caller, { onSocket, onSettled }: Observer): Transport =>
  createTransport({
    url: ENDPOINT,
    supportedMethods: ['POST'],
    enableIncrementalDelivery: false,
    fetch: (url, options) =>
      headersOf(caller)
        .then((own) => {
          const headers = { ...Object.fromEntries(new Headers(options?.headers)), ...own };
          return reach(url, { ...options, headers });
        })
        .finally(onSettled),
    subscriptionClient: { iterate: (request) => subscribe(caller, request, onSocket) },
  });
