import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Params } from '../executor.ts';

const optional = <Value>(schema: z.ZodType<Value>) =>
  schema.nullish().transform((value) => value ?? undefined);

// In a GET request, an object comes as JSON text.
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

/** The operation in a POST's body or a GET's address. `refuse` makes the error for a part that is malformed. */
export function paramsOf(request: FastifyRequest, refuse: (part: string, fault: string) => Error): Params {
  const { data, error } = paramsShape.safeParse(request.method === 'POST' ? request.body : request.query);
  if (!error) return data;
  throw refuse(String(error.issues[0]?.path[0] ?? 'body'), `is malformed: ${error.issues[0]?.message}`);
}
