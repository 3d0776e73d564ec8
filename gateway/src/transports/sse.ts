// The "distinct connections" mode of the graphql-sse protocol. That library's own server buffers without bound for
// a slow reader; here the next notice is taken only when the last has been written.
import type { OutgoingHttpHeaders } from 'node:http';
import { badInput, groupsOf, isMissedNotices, Refusal } from '@fanline/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { OperationTypeNode } from 'graphql';
import type { Endpoint } from '../endpoint.ts';
import { isStream, type Result } from '../executor.ts';
import type { AdmittedRequest } from '../stages.ts';
import { whenExpired } from './credentials.ts';
import { holdUntilRead, send } from './http.ts';
import { noticeText } from './notice-text.ts';
import { paramsOf } from './params.ts';

const KEEP_ALIVE_MS = 12_000;

/** A request that is malformed gets an HTTP error. Any other failure is a result in the stream. */
export async function answerOverSse(
  endpoint: Endpoint,
  context: AdmittedRequest,
  { request, reply, stopping }: { request: FastifyRequest; reply: FastifyReply; stopping: AbortSignal },
): Promise<void> {
  const params = paramsOf(request, badInput);
  const isGet = request.method === 'GET';
  if (isGet && !params.query && !params.extensions) throw badInput('query', 'is missing');
  let isWrongMethod = false;
  const checkKind = (kind: OperationTypeNode): void => {
    isWrongMethod = isGet && kind === OperationTypeNode.MUTATION;
    if (isWrongMethod) throw badInput('query', 'must be a query or a subscription in a GET request');
  };
  const {
    result: results,
    head,
    isMutation,
  } = await endpoint.run(params, context, {
    transport: 'sse',
    headers: request.headers,
    checkKind,
  });
  if (isWrongMethod) return send(reply, results as Result, head);
  if (!isStream(results)) holdUntilRead(endpoint, context, reply, { text: noticeText(results), isMutation });
  const response = reply.hijack().raw;
  response.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    ...Object.fromEntries(head.headers),
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  const event = (result: Result): string => `event: next\ndata: ${noticeText(result)}\n\n`;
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
    finish(endpoint.failure(new Refusal('UNAUTHENTICATED', 'The token has expired'))),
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
    for await (const group of groupsOf(results)) {
      if (!response.writableEnded)
        await new Promise((written) => response.write(group.map(event).join(''), written));
    }
  } catch (error) {
    // A gateway is told the cause, so that it can tell its own client.
    if (isMissedNotices(error) && endpoint.isPublic) response.write(': notices were missed\n\n', breakOff);
    else finish(endpoint.failure(error, context));
  }
}
