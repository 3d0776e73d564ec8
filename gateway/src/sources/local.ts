import {
  buildSchema,
  filterMap,
  publicError,
  type Context,
  type Platform,
  type Request,
  type Subgraph,
} from '@fanline/platform';
import {
  execute,
  getOperationAST,
  OperationTypeNode,
  parse,
  subscribe,
  type ExecutionResult,
  type FormattedExecutionResult,
  type GraphQLError,
  type GraphQLSchema,
} from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import { LRUCache } from 'lru-cache';
import { isStream } from '../executor.ts';
import type { Fetch, Source } from './source.ts';

function toPublic({ data, errors }: ExecutionResult, { log }: Request): FormattedExecutionResult {
  if (!errors) return { data };
  const format = ({ message, path, extensions, originalError }: GraphQLError) =>
    publicError({ message, path, extensions }, originalError, log);
  return { data, errors: errors.map(format) };
}

type Run = (context: Context, variables: Fetch['variables']) => ExecutionResult | Promise<ExecutionResult>;

function prepare(schema: GraphQLSchema, query: string): Run {
  const document = parse(query, { noLocation: true });
  // graphql-jit runs a mutation after an earlier one has failed, and makes an input field null when its variable
  // is not sent. No query takes an input object.
  if (getOperationAST(document)?.operation === OperationTypeNode.MUTATION)
    return (contextValue, variableValues) => execute({ schema, document, contextValue, variableValues });
  const made = compileQuery(schema, document);
  return (context, variables) => (isCompiledQuery(made) ? made.query(undefined, context, variables) : made);
}

/** A subgraph in the gateway's own process: no HTTP, compiled queries, and the request's own loaders. */
export function localSource(subgraph: Subgraph, platform: Platform): Source {
  const schema = buildSchema(subgraph);
  // Compiled code is some hundred times the size of its operation.
  const prepared = new LRUCache<string, Run>({
    maxSize: 256 * 1024,
    sizeCalculation: (_code, query) => query.length + 100,
  });
  const contextOf = (request: Request): Context => ({ ...request, platform });

  return {
    async execute({ query, variables }, request) {
      let run = prepared.get(query);
      if (!run) prepared.set(query, (run = prepare(schema, query)));
      return toPublic(await run(contextOf(request), variables), request);
    },

    async subscribe({ query, variables }, request) {
      const results = await subscribe({
        schema,
        document: parse(query),
        variableValues: variables,
        contextValue: contextOf(request),
      });
      if (!isStream<ExecutionResult>(results)) return toPublic(results, request);
      return filterMap(results, (result) => Promise.resolve(toPublic(result, request)));
    },
  };
}
