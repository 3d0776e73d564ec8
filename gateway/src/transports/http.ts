import { HeaderMap } from '@apollo/server';
import { Refusal } from '@fanline/platform';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { getOperationAST } from 'graphql';
import type { EdgeRequest } from '../apollo.ts';
import type { Endpoint } from '../endpoint.ts';

const STATUS_OF: Record<string, number> = {
  UNAUTHENTICATED: 401,
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};
const GRAPHQL_JSON = 'application/graphql-response+json';

export async function answerOverHttp(
  endpoint: Endpoint,
  context: EdgeRequest,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const search = request.url.includes('?') ? request.url.slice(request.url.indexOf('?')) : '';
  const params = request.method === 'POST' ? request.body : Object.fromEntries(new URLSearchParams(search));
  const { query, operationName } = (params ?? {}) as { query?: unknown; operationName?: string };
  // A persisted query has passed this check when it was sent in full.
  const document = typeof query === 'string' ? endpoint.checkDocument(query) : null;
  const kind = document ? getOperationAST(document, operationName)?.operation : undefined;

  const headers = new HeaderMap();
  for (const name of ['accept', 'content-type']) {
    const value = request.headers[name];
    if (typeof value === 'string') headers.set(name, value);
  }
  const response = await endpoint.shedding.run(kind, () =>
    endpoint.apollo.server.executeHTTPGraphQLRequest({
      httpGraphQLRequest: { method: request.method, headers, search, body: request.body },
      context: () => Promise.resolve(context),
    }),
  );
  if (response.body.kind !== 'complete') throw new Error('Incremental delivery is not enabled');
  for (const [name, value] of response.headers) reply.header(name, value);
  return reply
    .code(response.status ?? 200)
    .header('cache-control', 'no-store')
    .send(response.body.string);
}

/** Gives whatever is refused before execution the shape of a GraphQL result. */
export function refuseOverHttp(
  endpoint: Endpoint,
  thrown: FastifyError,
  request: FastifyRequest,
  reply: FastifyReply,
): FastifyReply {
  const { statusCode } = thrown;
  const isClientFault = statusCode !== undefined && statusCode < 500;
  const error = endpoint.format(
    statusCode === 413
      ? new Refusal('LIMIT_EXCEEDED', `A request body may have at most ${endpoint.bodyLimit} bytes`)
      : isClientFault
        ? new Refusal('BAD_USER_INPUT', thrown.message, { field: 'body' })
        : thrown,
  );
  const { code, retryAfterSeconds } = error.extensions ?? {};
  if (retryAfterSeconds) reply.header('retry-after', retryAfterSeconds);
  if (code === 'UNAUTHENTICATED') reply.header('www-authenticate', 'Bearer');
  return reply
    .code(isClientFault ? statusCode : (STATUS_OF[String(code)] ?? 500))
    .type(
      `${request.headers.accept?.includes(GRAPHQL_JSON) ? GRAPHQL_JSON : 'application/json'}; charset=utf-8`,
    )
    .send(JSON.stringify({ errors: [error] }));
}
