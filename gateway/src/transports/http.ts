import type { HTTPGraphQLHead } from '@apollo/server';
import { Refusal } from '@fanline/platform';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { OperationTypeNode } from 'graphql';
import { LRUCache } from 'lru-cache';
import Negotiator from 'negotiator';
import type { Endpoint } from '../endpoint.ts';
import { BadRequest, statusOf } from '../errors.ts';
import type { Result } from '../executor.ts';
import type { AdmittedRequest } from '../stages.ts';
import { paramsOf } from './params.ts';

// Fastify refuses both with the message for the first.
const BAD_JSON = 'Body is not valid JSON, or has the key __proto__ or constructor.prototype';
const JSON_TYPE = 'application/json; charset=utf-8';
const ANSWER_TYPES = [
  JSON_TYPE,
  'application/graphql-response+json; charset=utf-8',
  'application/json; callbackSpec=1.0',
];

/** By the Accept header; empty if it allows none. */
const answerTypes = new LRUCache<string, string>({
  max: 100,
  memoMethod: (accept) => new Negotiator({ headers: { accept } }).mediaType(ANSWER_TYPES) ?? '',
});
const answerTypeFor = ({ headers }: FastifyRequest): string => answerTypes.memo(headers.accept || '*/*');

/** A shorter answer fits into the system's own buffer for a socket. */
const LONG_TEXT = 64 * 1024;
const UNREAD_MS = 30_000;

/** Counts a long answer against its client until that has read it. Past the limit it is refused, unless it says what was written. */
export function holdUntilRead(
  endpoint: Endpoint,
  { client }: AdmittedRequest,
  { raw, request }: FastifyReply,
  { text, isMutation }: { text: string; isMutation: boolean },
): string {
  const { socket } = request;
  if (text.length < LONG_TEXT || socket.destroyed) return text;
  const [{ unreadMb }, mb] = [endpoint.admission, Math.ceil(text.length / 1e6)];
  const release = isMutation ? unreadMb.takeAnyway(client, mb) : unreadMb.take(client, mb);
  // An answer that waits behind another on its connection is not told when that closes.
  const end = (): void => {
    raw.off('finish', end);
    socket.off('close', end);
    release();
  };
  raw.setTimeout(UNREAD_MS).on('finish', end);
  socket.setMaxListeners(0).on('close', end);
  return text;
}

/** Sends a result with the headers that plugins have set. Only one with data may be cached, and only if a plugin says so. */
export function send(
  reply: FastifyReply,
  result: Result,
  { status = 200, headers }: Partial<HTTPGraphQLHead>,
  text = JSON.stringify(result),
): FastifyReply {
  reply.code(status).type(answerTypeFor(reply.request) || JSON_TYPE);
  for (const [name, value] of headers ?? []) reply.header(name, value);
  if (!result.data || !headers?.has('cache-control')) reply.header('cache-control', 'no-store');
  else
    reply.header(
      'vary',
      [reply.getHeader('vary') ?? [], 'authorization', 'fanline-subject'].flat().join(', '),
    );
  const retryAfter = status !== 200 && result.errors?.[0]?.extensions?.retryAfterSeconds;
  if (retryAfter) reply.header('retry-after', retryAfter);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 405) reply.header('allow', 'POST');
  return reply.send(text);
}

function checkKind(method: string, kind: OperationTypeNode): void {
  if (method === 'GET' && kind !== OperationTypeNode.QUERY)
    throw new BadRequest(`A GET request may hold a query, but not a ${kind}`, 405);
  if (kind === OperationTypeNode.SUBSCRIPTION) {
    const message = 'A subscription needs a WebSocket (graphql-ws) or "Accept: text/event-stream"';
    throw new Refusal('BAD_USER_INPUT', message, { field: 'query' });
  }
}

export async function answerOverHttp(
  endpoint: Endpoint,
  context: AdmittedRequest,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  if (!answerTypeFor(request))
    throw new BadRequest('Accept must allow application/json or application/graphql-response+json', 406);
  const params = paramsOf(request, (part, fault) => new BadRequest(`${part} ${fault}`));
  const { method, headers } = request;
  const { result, head, isMutation } = await endpoint.run(params, context, {
    transport: 'http',
    method,
    headers,
    checkKind: (kind) => checkKind(method, kind),
  });
  const text = holdUntilRead(endpoint, context, reply, { text: JSON.stringify(result), isMutation });
  return send(reply, result as Result, head, text);
}

/** Gives whatever is refused before it reaches the endpoint the shape of a GraphQL result, and a fitting status. */
export function refuseOverHttp(endpoint: Endpoint, thrown: unknown, reply: FastifyReply): FastifyReply {
  // Fastify gives a status to a body that it cannot read.
  const { statusCode = 500, message } = thrown as FastifyError;
  const isBadBody = statusCode < 500;
  const result = endpoint.failure(
    statusCode === 413
      ? new Refusal('LIMIT_EXCEEDED', `A request body may have at most ${endpoint.bodyLimit} bytes`)
      : isBadBody
        ? new Refusal('BAD_USER_INPUT', message.replace(/^Body is not valid JSON.*/, BAD_JSON), {
            field: 'body',
          })
        : thrown,
  );
  const status = isBadBody
    ? statusCode
    : thrown instanceof BadRequest
      ? thrown.status
      : statusOf(result.errors[0]);
  return send(reply, result, { status });
}
