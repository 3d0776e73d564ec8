import { hash } from 'node:crypto';
import { buildSchema, filterMap, oncePer, publicError, queryContext } from '@fanline/platform';
import type { Context, Platform, Subgraph } from '@fanline/platform';
import { createSourceEventStream, getOperationAST, parse } from 'graphql';
import type {
  ExecutionResult,
  FormattedExecutionResult,
  GraphQLError,
  OperationDefinitionNode,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import { Compiler } from '../compiled/compiler.ts';
import { isStream, type Operation, type Result } from '../executor.ts';
import type { Fetch, Source } from './source.ts';

/** A result as a subgraph gives it to a gateway: its errors are safe to show, and have no locations. */
function toPublic({ data, errors }: ExecutionResult, { log, platform }: Context): FormattedExecutionResult {
  if (!errors) return { data };
  const format = ({ message, path, extensions, originalError }: GraphQLError) =>
    publicError(platform, log, { message, path, extensions }, originalError);
  return { data, errors: errors.map(format) };
}

/** A subgraph in the gateway's own process: no HTTP, compiled queries, and the request's own loaders. */
export function localSource(subgraph: Subgraph, platform: Platform): Source {
  const schema = buildSchema(subgraph);
  const compiler = new Compiler(schema);
  const parsed = new LRUCache<string, Omit<Operation, 'variables'>>({
    maxSize: 2 ** 19,
    sizeCalculation: (_parsed, query) => query.length + 100,
    memoMethod(query) {
      const document = parse(query, { noLocation: true });
      const definition = getOperationAST(document) as OperationDefinitionNode;
      return { document, definition, hash: hash('sha256', query), textLength: query.length };
    },
  });
  const operationOf = ({ query, variables = {} }: Fetch): Operation => ({ ...parsed.memo(query), variables });
  const run = async (operation: Operation, context: Context, event?: object): Promise<Result> =>
    toPublic(await compiler.run(operation, context, event), context);
  const sharedResultsOf = oncePer((_event: object) => new Map<string, Promise<Result>>());

  return {
    isLocal: true,
    execute: async (fetch, request) =>
      run(
        operationOf(fetch),
        fetch.isForMutation ? { ...request, platform } : await queryContext(request, platform),
      ),

    async subscribe(fetch, request) {
      const operation = operationOf(fetch);
      const context = { ...request, platform };
      const { document, variables } = operation;
      const events = await createSourceEventStream({
        schema,
        document,
        variableValues: variables,
        contextValue: context,
      });
      context.loaded.clear();
      if (!isStream<object>(events as AsyncIterable<object>))
        return toPublic(events as ExecutionResult, context);
      const answer = (event: object): Promise<Result> =>
        run(operation, { ...context, loaded: new Map() }, event);
      return filterMap(events as AsyncIterableIterator<object>, (event) => {
        if (!fetch.isSameForAll) return answer(event);
        const results = sharedResultsOf(event);
        if (!results.has(operation.hash)) results.set(operation.hash, answer(event));
        return results.get(operation.hash) as Promise<Result>;
      });
    },
  };
}
