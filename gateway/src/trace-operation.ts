import { ERROR_CODES, Refusal, type Request, type Tracer } from '@fanline/platform';
import type { ExecutionResult, OperationTypeNode } from 'graphql';

/** An added subgraph may put anything in a code, so a span gets only Fanline's own. */
const errorTypeOf = (code: unknown): string =>
  [...ERROR_CODES, 'INTERNAL_SERVER_ERROR'].find((known) => known === code) ?? '_OTHER';

/**
 * Runs a query or a mutation in a span. The span is named after the first field, which comes from the schema. The
 * operation's own name, its text and its variables come from the client, and are left out.
 */
export async function traceOperation(
  tracer: Tracer,
  { kind, field }: { kind: OperationTypeNode; field: string },
  request: Request,
  execute: (request: Request) => Promise<ExecutionResult>,
): Promise<ExecutionResult> {
  const attributes = { 'graphql.operation.type': kind, 'fanline.request_id': request.id };
  const span = tracer.start({ name: `${kind} ${field}`, kind: 'server', attributes }, request.traceparent);
  // The request is changed in place, because Apollo Gateway takes it from Apollo Server.
  request.traceparent = span.traceparent;
  try {
    const result = await tracer.scopes.run({ span }, execute, request);
    const [error] = result.errors ?? [];
    span.end({ errorType: error && errorTypeOf(error.extensions?.code) });
    return result;
  } catch (error) {
    span.end({ errorType: error instanceof Refusal ? error.code : 'INTERNAL_SERVER_ERROR' });
    throw error;
  }
}
