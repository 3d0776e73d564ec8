import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import cors from '@fastify/cors';
import fastifyStatic from '@fastify/static';
import type { Runtime } from '@fanline/platform';
import { fastify, type FastifyError, type FastifyInstance } from 'fastify';
import { clientAddressBehind } from './client-address.ts';
import type { Endpoint } from './endpoint.ts';
import { graphiqlPage } from './graphiql-page.ts';
import { BUDGET_HEADER } from './sources/source.ts';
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
  graphiql?: { files: string; token?(request: IncomingMessage): Promise<string> };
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
    errorHandler: (error: FastifyError, request, reply) =>
      void refuseOverHttp(endpoint, error, request, reply),
    async handler(request, reply) {
      const accept = request.headers.accept ?? '';
      if (graphiql && request.method === 'GET' && accept.includes('text/html')) {
        return reply
          .type('text/html; charset=utf-8')
          .header('cache-control', 'no-store')
          .send(graphiqlPage(await graphiql.token?.(request.raw)));
      }
      reply.header('x-request-id', request.id);
      const { authorization, 'fanline-subject': actAs } = request.headers;
      const address = addressOf(request.raw);
      const caller = await endpoint.authenticate(
        credentialsIn({ authorization, 'fanline-subject': actAs }),
        address,
      );
      const budgetId = request.headers[BUDGET_HEADER]?.toString();
      const context = await endpoint.admit({ id: request.id, caller, address, budgetId });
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
    Promise.all(Object.values(parts.endpoints).map(({ executor }) => executor.stop())),
  );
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
  if (parts.graphiql)
    await app.register(fastifyStatic, {
      root: parts.graphiql.files,
      prefix: '/graphiql/',
      decorateReply: false,
    });
  app.get('/healthz', () => ({ alive: true }));
  app.get('/readyz', async (_request, reply) => {
    const readiness = await parts.readiness();
    return reply.code(readiness.ready ? 200 : 503).send(readiness);
  });

  const upgrades = new Map<string, ReturnType<typeof serveWebSockets>>();
  for (const [url, endpoint] of Object.entries(parts.endpoints)) {
    route(app, url, endpoint, { ...parts, addressOf }, stopping.signal);
    upgrades.set(url, serveWebSockets(endpoint, stopping.signal));
  }
  app.server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const upgrade = upgrades.get(request.url?.split('?')[0] ?? '');
    if (upgrade) upgrade(request, stream, head, addressOf(request));
    else stream.destroy();
  });
  return app;
}
