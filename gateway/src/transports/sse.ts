// The "distinct connections" mode of the graphql-sse protocol. That library's own server buffers without bound for
// a slow reader; here the next notice is taken only when the last has been written.
import type { OutgoingHttpHeaders } from 'node:http';
import { badInput, Refusal } from '@fanline/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { getOperationAST, OperationTypeNode } from 'graphql';
import { z } from 'zod';
import type { EdgeRequest } from '../apollo.ts';
import { isStream, type Endpoint, type Params, type Result } from '../endpoint.ts';
import { whenExpired } from './credentials.ts';

const KEEP_ALIVE_MS = 12_000;

const optional = <Value>(schema: z.ZodType<Value>) =>
  schema.nullish().transform((value) => value ?? undefined);
const jsonObject = z.preprocess(
  (value, context) => {
    try {
      return typeof value === 'string' ? (JSON.parse(value) as unknown) : value;
    } catch {
      context.issues.push({ code: 'custom', message: 'Invalid JSON', input: value });
      return z.NEVER;
    }
  },
  z.record(z.string(), z.unknown()),
);
const paramsShape = z.object({
  query: optional(z.string()),
  operationName: optional(z.string()),
  variables: optional(jsonObject),
  extensions: optional(jsonObject),
});

function paramsOf(endpoint: Endpoint, request: FastifyRequest): Params {
  const { data, error } = paramsShape.safeParse(request.method === 'POST' ? request.body : request.query);
  if (error)
    throw badInput(String(error.issues[0]?.path[0] ?? 'body'), `is malformed: ${error.issues[0]?.message}`);
  const document = request.method === 'GET' && data.query ? endpoint.checkDocument(data.query) : null;
  const kind = document && getOperationAST(document, data.operationName)?.operation;
  if (request.method === 'GET' && (!data.query || kind === OperationTypeNode.MUTATION)) {
    throw badInput('query', 'must be a query or a subscription in a GET request');
  }
  return data;
}

export async function answerOverSse(
  endpoint: Endpoint,
  context: EdgeRequest,
  { request, reply, stopping }: { request: FastifyRequest; reply: FastifyReply; stopping: AbortSignal },
): Promise<void> {
  const results = await endpoint.run(paramsOf(endpoint, request), context, request.ip);
  const response = reply.hijack().raw;
  response.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  const event = (result: Result): string => `event: next\ndata: ${JSON.stringify(result)}\n\n`;
  const finish = (last: Result): void => {
    if (!response.writableEnded) response.end(`${event(last)}event: complete\ndata:\n\n`);
  };
  if (!isStream(results)) return finish(results);

  // A stream that breaks off without "complete" is one that clients open again.
  const breakOff = (): void => void response.destroy();
  const keepAlive = setInterval(
    () => response.writableNeedDrain || response.writableEnded || response.write(':\n\n'),
    KEEP_ALIVE_MS,
  );
  const expiry = whenExpired(context.caller, () =>
    finish({ errors: [endpoint.format(new Refusal('UNAUTHENTICATED', 'The token has expired'))] }),
  );
  const cleanUp = (): void => {
    clearInterval(keepAlive);
    clearTimeout(expiry);
    stopping.removeEventListener('abort', breakOff);
    void results.return?.();
  };
  if (response.destroyed) return cleanUp();
  response.once('close', cleanUp);
  stopping.addEventListener('abort', breakOff);
  if (stopping.aborted) return breakOff();
  response.write(':\n\n');
  try {
    for await (const result of results) {
      if (!response.writableEnded) await new Promise((written) => response.write(event(result), written));
    }
  } catch (error) {
    finish({ errors: [endpoint.format(error)] });
  }
}
