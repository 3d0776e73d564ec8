import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import {
  filterMap,
  groupsOf,
  isMissedNotices,
  MAX_PAGE,
  messageOf,
  Refusal,
  SIGNED_OUT,
  type Caller,
} from '@fanline/platform';
import { GraphQLError, GraphQLSchema, parse, type ExecutionArgs, type ExecutionResult } from 'graphql';
import { CloseCode, handleProtocols, makeServer } from 'graphql-ws';
import { WebSocketServer, type WebSocket } from 'ws';
import type { Endpoint } from '../endpoint.ts';
import { isStream, type Result, type Results } from '../executor.ts';
import { clientOf } from '../limits/admission.ts';
import { gatewayMetrics } from '../metrics.ts';
import type { AdmittedRequest } from '../stages.ts';
import { credentialsIn, whenExpired } from './credentials.ts';
import { noticeText } from './notice-text.ts';

const PING_MS = 15_000;
/** A client may leave this much unread, and a page of long texts besides. */
const MOST_BUFFERED_BYTES = 4 * 2 ** 20;
const TRY_AGAIN_LATER = 1013;
const GOING_AWAY = 1001;
// graphql-ws wants a document to choose between `execute` and `subscribe`; the endpoint has run the real one by then.
const STAND_IN = { schema: new GraphQLSchema({}), document: parse('{ __typename }') };

interface Connection {
  socket: WebSocket;
  upgrade: IncomingMessage;
  address: string;
  mostBuffered: number;
  caller: Caller;
  /** The open subscriptions, to end with the socket. graphql-ws loses track of one whose id is used again while it opens. */
  streams: Set<AsyncIterator<unknown>>;
  /** Settles once the subscriptions so far have begun. A query waits for that, so no change falls between it and them. */
  opening?: Promise<unknown>;
}

// A close frame has room for 123 bytes.
const asReason = (text = ''): string => text.replaceAll(/[^ -~]/g, '?').slice(0, 123);

const onClose = (socket: WebSocket, cleanUp: () => void): void =>
  socket.readyState === socket.CLOSED ? cleanUp() : void socket.once('close', cleanUp);

/** Waiting for the write holds back a subscription; the limit covers a client that asks and never reads. */
function send({ socket, upgrade, mostBuffered }: Connection, messages: string[]): Promise<null> | null {
  if (socket.bufferedAmount > mostBuffered) socket.terminate();
  if (socket.readyState !== socket.OPEN) return null;
  upgrade.socket.cork();
  for (const message of messages) socket.send(message);
  upgrade.socket.uncork();
  // An empty write ends once all before it have.
  return socket.bufferedAmount === 0
    ? null
    : new Promise((sent) => upgrade.socket.write('', () => sent(null)));
}

const closeAsExpired = (socket: WebSocket): void =>
  socket.close(CloseCode.Forbidden, 'UNAUTHENTICATED: the token has expired');

/** Clients connect again after 4403 and 1013, with a fresh token if they have one, and never after 4401 or 4500. */
async function accept(
  endpoint: Endpoint,
  connection: Connection,
  params: Record<string, unknown> = {},
): Promise<boolean> {
  const { socket, upgrade, address } = connection;
  try {
    connection.caller = await endpoint.authenticate(
      credentialsIn({ ...upgrade.headers, ...params }),
      address,
    );
    const client = clientOf(connection.caller, address);
    await endpoint.admission.countRequest(client);
    onClose(socket, endpoint.admission.sockets.take(client));
    const expiry = whenExpired(connection.caller, () => closeAsExpired(socket));
    onClose(socket, () => clearTimeout(expiry));
    return true;
  } catch (error) {
    const [{ message, extensions }] = endpoint.failure(error).errors;
    const code = String(extensions?.code);
    socket.close(
      code === 'UNAUTHENTICATED' ? CloseCode.Forbidden : TRY_AGAIN_LATER,
      asReason(`${code}: ${message}`),
    );
    return false;
  }
}

const asErrors = ({ errors = [] }: Result): GraphQLError[] =>
  errors.map(({ message, path, extensions }) => new GraphQLError(message, { path, extensions }));

function protocolServer(
  endpoint: Endpoint,
): ReturnType<typeof makeServer<Record<string, unknown>, Connection>> {
  return makeServer<Record<string, unknown>, Connection>({
    onConnect: ({ extra, connectionParams }) => accept(endpoint, extra, connectionParams),
    async onSubscribe(
      { extra: connection, subscriptions },
      id,
      { query, operationName, variables, extensions },
    ) {
      const { socket, upgrade, caller, address, streams, opening } = connection;
      let hasBegun: (() => void) | undefined;
      const isSubscription = /\bsubscription\b/.test(query);
      if (isSubscription)
        connection.opening = new Promise<void>((resolve) => (hasBegun = resolve)).then(() => opening);
      let result: Result | Results;
      let request: AdmittedRequest | undefined;
      try {
        if (Date.now() >= caller.expiresAt) throw new Refusal('UNAUTHENTICATED', 'The token has expired');
        const params = {
          query,
          operationName: operationName ?? undefined,
          variables: variables ?? undefined,
          extensions: extensions ?? undefined,
        };
        // graphql-ws forgets an id when the client completes it.
        const isGone = (): boolean => socket.readyState !== socket.OPEN || !(id in subscriptions);
        request = await endpoint.admit({ id: randomUUID(), caller, address, isGone });
        if (!isSubscription) await opening;
        ({ result } = await endpoint.run(params, request, {
          transport: 'websocket',
          headers: upgrade.headers,
        }));
      } catch (error) {
        result = endpoint.failure(error, request);
      }
      hasBegun?.();
      if (!isStream(result) && result.data === undefined) return asErrors(result);
      if (!isStream(result)) return { ...STAND_IN, rootValue: toExecution(result) };
      // Notices are sent from here, since graphql-ws would write the JSON again for each listener. It gets only the end.
      const head = `{"id":${JSON.stringify(id)},"type":"next","payload":`;
      const stream: AsyncIterator<never> = filterMap<Result[], never>(
        groupsOf(result),
        (notices) =>
          streams.has(stream)
            ? send(
                connection,
                notices.map((notice) => `${head}${noticeText(notice)}}`),
              )
            : null,
        (error) => {
          // Clients do not renew a subscription that ends in an error. After this close they do, and ask what is new.
          if (streams.delete(stream) && isMissedNotices(error))
            socket.close(TRY_AGAIN_LATER, asReason(`UNAVAILABLE: ${messageOf(error)}`));
        },
      );
      streams.add(stream);
      if (socket.readyState !== socket.OPEN) await stream.return?.();
      return { ...STAND_IN, rootValue: stream };
    },
    execute: ({ rootValue }: ExecutionArgs) => rootValue as ExecutionResult,
    onError({ extra: { socket, caller } }, _id, _payload, errors) {
      const shown = errors.flatMap((error) =>
        error.originalError ? endpoint.failure(error.originalError).errors : error.toJSON(),
      );
      // A subgraph or a new operation can meet the expiry before the socket's timer does. Clients give up an
      // operation that ends in an error, but subscribe again after the close.
      const refused = shown.some(({ extensions }) => extensions?.code === 'UNAUTHENTICATED');
      if (refused && caller.expiresAt !== Infinity) closeAsExpired(socket);
      return shown;
    },
  });
}

const toExecution = (result: Result): ExecutionResult => ({
  data: result.data,
  errors: result.errors && asErrors(result),
  extensions: result.extensions,
});

export type Upgrade = (request: IncomingMessage, stream: Duplex, head: Buffer, address: string) => void;

export function serveWebSockets(endpoint: Endpoint, stopping: AbortSignal): Upgrade {
  const server = protocolServer(endpoint);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: endpoint.bodyLimit, handleProtocols });
  const { sockets: gauge } = gatewayMetrics(endpoint.runtime);
  const mostBuffered = MOST_BUFFERED_BYTES + MAX_PAGE * (endpoint.longText?.extraLength ?? 0);
  const silent = new WeakSet<WebSocket>();
  const pinging = setInterval(() => {
    for (const socket of sockets.clients) {
      if (silent.has(socket)) socket.terminate();
      else socket.ping();
      silent.add(socket);
    }
  }, PING_MS).unref();
  stopping.addEventListener('abort', () => {
    clearInterval(pinging);
    sockets.close();
    for (const socket of sockets.clients) socket.close(GOING_AWAY, 'The server is stopping');
    setTimeout(() => sockets.clients.forEach((socket) => socket.terminate()), 1000).unref();
  });

  const open = (socket: WebSocket, upgrade: IncomingMessage, address: string): void => {
    gauge.inc();
    // The library closes the socket itself, with 1009 for a message over the limit.
    socket.on('error', (error) => endpoint.runtime.log.debug({ cause: messageOf(error) }, 'a socket failed'));
    socket.on('pong', () => silent.delete(socket));
    const streams: Connection['streams'] = new Set();
    const connection = { socket, upgrade, address, mostBuffered, caller: SIGNED_OUT, streams };
    const closed = server.opened(
      {
        protocol: socket.protocol,
        send: (data) => send(connection, [data])?.then(() => {}),
        close: (code, reason) => socket.close(code, asReason(reason)),
        onMessage: (handle) =>
          socket.on('message', (data: Buffer) => {
            handle(data.toString()).catch((err: unknown) => {
              endpoint.runtime.log.error({ err }, 'a socket message failed');
              socket.close(CloseCode.InternalServerError, 'Internal error');
            });
          }),
      },
      connection,
    );
    socket.once('close', (code, reason) => {
      gauge.dec();
      void closed(code, reason.toString());
      for (const stream of streams) void stream.return?.();
    });
  };
  return (request, stream, head, address) =>
    sockets.handleUpgrade(request, stream, head, (socket) => open(socket, request, address));
}
