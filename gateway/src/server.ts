import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import cors from '@fastify/cors';
import type { Runtime } from '@fanline/platform';
import { fastify, type FastifyError, type FastifyInstance } from 'fastify';
import { clientAddressBehind } from './client-address.ts';
import type { Endpoint } from './endpoint.ts';
import { serveConsole } from './pages/console.ts';
import { sendGraphiql, serveGraphiqlFiles, type Graphiql } from './pages/graphiql.ts';
import { credentialsIn } from './transports/credentials.ts';
import { answerOverHttp, refuseOverHttp } from './transports/http.ts';
import { answerOverSse } from './transports/sse.ts';
import { serveWebSockets } from './transports/websocket.ts';

export interface Readiness {
  ready: boolean;
  checks: Record<string, string>;
}

interface ServerParts {
  /** By path. */
  endpoints: Record<string, Endpoint>;
  readiness(): Promise<Readiness>;
  graphiql?: Graphiql;
  /** The folder of the staff console's files, if it is to be served. */
  consoleFiles?: string;
}

const requestIdOf = ({ headers }: IncomingMessage): string => {
  const given = headers['x-request-id'];
  return typeof given === 'string' && /^[\w.:-]{1,64}$/.test(given) ? given : randomUUID();
};

/**
 * Node treats every request with an Upgrade header as an upgrade. Some clients offer HTTP/2 with each ordinary
 * request, so only an offer of WebSocket counts here.
 */
class UpgradingToWebSocketAlone extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

function route(
  app: FastifyInstance,
  url: string,
  endpoint: Endpoint,
  { graphiql, addressOf }: ServerParts & { addressOf: (request: IncomingMessage) => string },
  stopping: AbortSignal,
): void {
  app.route({
    method: ['GET', 'POST'],
    url,
    bodyLimit: endpoint.bodyLimit,
    exposeHeadRoute: false,
    errorHandler: (error: FastifyError, _request, reply) => void refuseOverHttp(endpoint, error, reply),
    async handler(request, reply) {
      const accept = request.headers.accept ?? '';
      if (graphiql && request.method === 'GET' && accept.includes('text/html'))
        return sendGraphiql(graphiql, request, reply);
      reply.header('x-request-id', request.id);
      const { authorization, 'fanline-subject': actAs } = request.headers;
      const address = addressOf(request.raw);
      const caller = await endpoint.authenticate(
        credentialsIn({ authorization, 'fanline-subject': actAs }),
        address,
      );
      const { id, headers, socket } = request;
      const context = await endpoint.admit({ id, caller, address, headers, isGone: () => socket.destroyed });
      // A client that accepts both a stream and JSON gets JSON.
      const wantsStream = accept.includes('text/event-stream') && !accept.includes('json');
      return wantsStream
        ? answerOverSse(endpoint, context, { request, reply, stopping })
        : answerOverHttp(endpoint, context, request, reply);
    },
  });
}

/** Closing it ends the streams, lets the requests in flight finish, and stops the endpoints. */
export async function createServer({ config }: Runtime, parts: ServerParts): Promise<FastifyInstance> {
  const addressOf = clientAddressBehind(config.TRUSTED_PROXIES);
  const app = fastify({
    http: { IncomingMessage: UpgradingToWebSocketAlone },
    genReqId: requestIdOf,
    requestTimeout: 30_000,
    forceCloseConnections: 'idle',
  });
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  app.addHook('preClose', () => Promise.resolve(stopping.abort()));
  app.addHook('onClose', () =>
    Promise.all(Object.values(parts.endpoints).map((endpoint) => endpoint.stop())),
  );
  const sockets = new Set<Socket>();
  app.server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  // A page's file may be half sent at the close, which is too late for the header below.
  stopping.signal.addEventListener('abort', () => {
    const closing = setInterval(() => {
      app.server.closeIdleConnections();
      // Node does not count a connection as idle before its first request, and would wait a minute for that.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, 100).unref();
    app.server.once('close', () => clearInterval(closing));
  });
  // A connection that is busy when the server closes would otherwise stay open until its keep-alive ends.
  app.addHook('onSend', (_request, reply, _payload, done) => {
    if (stopping.signal.aborted) reply.header('connection', 'close');
    done();
  });

  if (config.CORS_ORIGINS.length > 0) {
    const origin = config.CORS_ORIGINS.includes('*')
      ? '*'
      : config.CORS_ORIGINS.map((allowed) => allowed.replace(/\/$/, ''));
    await app.register(cors, { origin, maxAge: 7200, exposedHeaders: ['x-request-id', 'retry-after'] });
  }
  if (parts.graphiql) await serveGraphiqlFiles(app, parts.graphiql);
  if (parts.consoleFiles) await serveConsole(app, parts.consoleFiles);
  app.get('/healthz', () => ({ alive: true }));
  app.get('/readyz', async (_request, reply) => {
    const readiness = await parts.readiness();
    return reply.code(readiness.ready ? 200 : 503).send(readiness);
  });

  const upgrades = new Map<string, ReturnType<typeof serveWebSockets>>();
  for (const [path, endpoint] of Object.entries(parts.endpoints)) {
    const upgrade = serveWebSockets(endpoint, stopping.signal);
    for (const url of [path, `${path}/`]) {
      route(app, url, endpoint, { ...parts, addressOf }, stopping.signal);
      upgrades.set(url, upgrade);
    }
  }
  app.server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const upgrade = upgrades.get(request.url?.split('?')[0] ?? '');
    if (upgrade) upgrade(request, stream, head, addressOf(request));
    else stream.destroy();
  });
  return app;
}
