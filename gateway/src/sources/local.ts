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
  parse,
  subscribe,
  type ExecutionResult,
  type FormattedExecutionResult,
  type GraphQLError,
} from 'graphql';
import { compileQuery, isCompiledQuery, type CompiledQuery } from 'graphql-jit';
import { LRUCache } from 'lru-cache';
import { isStream } from '../endpoint.ts';
import type { Source } from './source.ts';

function toPublic({ data, errors }: ExecutionResult, { log }: Request): FormattedExecutionResult {
  if (!errors) return { data };
  const format = ({ message, path, extensions, originalError }: GraphQLError) =>
    publicError({ message, path, extensions }, originalError, log);
  return { data, errors: errors.map(format) };
}

/** A subgraph in the gateway's own process: no HTTP, compiled operations, and the request's own loaders. */
export function localSource(subgraph: Subgraph, platform: Platform): Source {
  const schema = buildSchema(subgraph);
  // Compiled code is some hundred times the size of its operation.
  const compiled = new LRUCache<string, CompiledQuery>({
    maxSize: 256 * 1024,
    sizeCalculation: (_code, query) => query.length + 100,
  });
  const contextOf = ({ id, caller, log, loaded }: Request): Context => ({
    id,
    caller,
    log,
    loaded,
    platform,
  });

  return {
    async execute({ query, variables }, request) {
      let operation = compiled.get(query);
      if (!operation) {
        const made = compileQuery(schema, parse(query, { noLocation: true }));
        if (!isCompiledQuery(made)) return toPublic(made, request);
        compiled.set(query, (operation = made));
      }
      return toPublic(await operation.query(undefined, contextOf(request), variables), request);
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
