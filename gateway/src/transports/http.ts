import { Refusal } from '@fanline/platform';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { OperationTypeNode } from 'graphql';
import Negotiator from 'negotiator';
import type { AdmittedRequest, Endpoint } from '../endpoint.ts';
import { BadRequest } from '../errors.ts';
import type { Result } from '../executor.ts';
import { paramsOf } from './params.ts';

/** The status of an operation that was refused before it ran. One that ran is 200, whatever its errors. */
const STATUS_OF: Record<string, number> = {
  PERSISTED_QUERY_NOT_FOUND: 200,
  // Clients get this code from a resolver with status 200, and should not need a second way to read it.
  FORBIDDEN: 200,
  GRAPHQL_PARSE_FAILED: 400,
  GRAPHQL_VALIDATION_FAILED: 400,
  OPERATION_RESOLUTION_FAILURE: 400,
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  UNAUTHENTICATED: 401,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};
// Fastify refuses both with the message for the first.
const BAD_JSON = 'Body is not valid JSON, or has the key __proto__ or constructor.prototype';
const JSON_TYPE = 'application/json; charset=utf-8';
const ANSWER_TYPES = [
  JSON_TYPE,
  'application/graphql-response+json; charset=utf-8',
  'application/json; callbackSpec=1.0',
];

const answerTypeFor = (request: FastifyRequest): string | undefined =>
  request.headers.accept ? new Negotiator(request).mediaType(ANSWER_TYPES) : JSON_TYPE;

const send = (reply: FastifyReply, type: string, result: Result): FastifyReply =>
  reply.type(type).header('cache-control', 'no-store').send(JSON.stringify(result));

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
  try {
    const type = answerTypeFor(request);
    if (!type)
      throw new BadRequest('Accept must allow application/json or application/graphql-response+json', 406);
    const params = paramsOf(request, (part, fault) => new BadRequest(`${part} ${fault}`));
    const result = await endpoint.run(params, context, {
      checkKind: (kind) => checkKind(request.method, kind),
    });
    return send(reply, type, result as Result);
  } catch (error) {
    return refuseOverHttp(endpoint, error, request, reply, context);
  }
}

/** Gives whatever is refused before execution the shape of a GraphQL result, and a fitting status. */
export function refuseOverHttp(
  endpoint: Endpoint,
  thrown: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
  context?: AdmittedRequest,
): FastifyReply {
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
    context,
  );
  const { code, retryAfterSeconds } = result.errors[0].extensions ?? {};
  const status = isBadBody
    ? statusCode
    : thrown instanceof BadRequest
      ? thrown.status
      : STATUS_OF[String(code)];
  if (retryAfterSeconds) reply.header('retry-after', retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 405) reply.header('allow', 'POST');
  return send(reply.code(status ?? 500), answerTypeFor(request) ?? JSON_TYPE, result);
}
