// Apollo Server resolves persisted queries, parses, validates, caches documents and calls plugins. It is given operations
// and not HTTP requests, so that all transports share it.
import { ApolloServer, type ApolloServerPlugin, type GraphQLRequestListener } from '@apollo/server';
import { Busy, messageOf, UsageError, type Request, type Runtime } from '@fanline/platform';
import {
  GraphQLError,
  type DocumentNode,
  type ExecutionResult,
  type GraphQLFormattedError,
  type ValidationRule,
} from 'graphql';
import { BadRequest, errorsIn, formatError, Shown, statusOf } from '../errors.ts';
import type { Executor, HostRequest } from '../executor.ts';
import { GATEWAY_HEADROOM, LIMITS, overLimit, tooManyTokens } from '../limits/document.ts';
import { boundedCache } from './cache.ts';
import { loadPlugins, withDefaults } from './plugins.ts';

type HookArgument<Context extends Request, Hook extends keyof GraphQLRequestListener<Context>> = Parameters<
  NonNullable<GraphQLRequestListener<Context>[Hook]>
>[0];

/** What an endpoint does at each stage of an operation. Each stage refuses by throwing. */
export interface Stages<Context extends Request> {
  /** Before a document is validated, which happens once if it is valid. */
  checkDocument(request: HookArgument<Context, 'validationDidStart'>): Promise<void>;
  /** Before a persisted query is stored, and before a plugin can answer from a cache. */
  checkOperation(request: HookArgument<Context, 'didResolveOperation'>): Promise<void>;
  /** Whether `execute` needs the request that Apollo Server makes for a gateway. */
  needsRequest(context: Context): boolean;
  /** Its errors must be `Shown` ones. */
  execute(context: Context, request?: HostRequest): Promise<ExecutionResult>;
}

/** Apollo Server's own refusals, with the codes and the words that Fanline's clients know. */
function inOwnWords(error: GraphQLError, headroom: number): GraphQLError {
  const { message, source, extensions } = error;
  if (extensions.code === 'GRAPHQL_PARSE_FAILED' && !source)
    return overLimit('The document is nested too deeply');
  if (extensions.code === 'GRAPHQL_PARSE_FAILED' && message.endsWith('tokens. Parsing aborted.'))
    return tooManyTokens(headroom);
  if (/^(Unsupported persisted query version|provided sha does not match query)$/.test(message))
    return new BadRequest(message);
  if (extensions.code !== 'BAD_REQUEST') return error;
  return new BadRequest(
    message
      .replace(/^GraphQL operations must.*/, 'The request needs a `query` or a `persistedQuery` extension')
      .replace(/^GET requests only.* (\w+) operations$/, 'A GET request may hold a query, but not a $1'),
  );
}

export async function startApolloServer<Context extends Request>(
  runtime: Runtime,
  executor: Executor,
  stages: Stages<Context>,
  isPublic: boolean,
): Promise<ApolloServer<Context>> {
  const headroom = isPublic ? 1 : GATEWAY_HEADROOM;
  // No hook can refuse a document before its validation. So a rule reports the refusal, and hides the document from the others.
  const refusals = new WeakMap<DocumentNode, GraphQLError>();
  const stopIfRefused: ValidationRule = (validation) => ({
    Document(document) {
      const refusal = refusals.get(document);
      if (refusal) validation.reportError(refusal);
      return refusal && null;
    },
  });

  const listener: GraphQLRequestListener<Context> = {
    async validationDidStart(request) {
      try {
        await stages.checkDocument(request);
      } catch (error) {
        if (!(error instanceof GraphQLError)) throw error;
        refusals.set(request.document, error);
      }
    },
    didResolveOperation: (request) => stages.checkOperation(request),
    async willSendResponse({ errors, document, contextValue, overallCachePolicy, response: { body, http } }) {
      // An answer depends on who asks, so no cache may give it to another caller.
      if (contextValue.caller.credentials.authorization) overallCachePolicy.restrict({ scope: 'PRIVATE' });
      if (!errors || body.kind !== 'single') return;
      // Errors are formatted here, since the option `formatError` is not told of the request, whose id the log needs.
      const refusal = document && refusals.get(document);
      const shown = (refusal ? [refusal] : errors.flatMap(errorsIn)).map((error) =>
        formatError(runtime, contextValue.log, error instanceof Shown ? error : inOwnWords(error, headroom)),
      );
      body.singleResult.errors = shown;
      // Apollo Server gives 400 to an operation that ran and has no data, and 500 to a refusal that names no status.
      if (errors[0] instanceof Shown && http.status === 400) http.status = 200;
      if (http.status === 500 || refusal instanceof Busy) http.status = statusOf(shown[0]);
    },
  };

  const plugins = await loadPlugins(runtime);
  // Apollo Server's own step of execution is over a quarter of a small request's cost. Only plugins and Apollo Gateway need it.
  if (plugins.length === 0)
    listener.responseForOperation = async ({ contextValue, response: { http } }) => {
      if (stages.needsRequest(contextValue)) return null;
      const show = (error: unknown): GraphQLFormattedError => formatError(runtime, contextValue.log, error);
      try {
        const { errors, data } = await stages.execute(contextValue);
        return { http, body: { kind: 'single', singleResult: { errors: errors?.map(show), data } } };
      } catch (error) {
        const shown = show(error);
        http.status = statusOf(shown);
        return { http, body: { kind: 'single', singleResult: { errors: [shown] } } };
      }
    };
  const own: ApolloServerPlugin<Context> = { requestDidStart: async () => listener };
  try {
    const server = new ApolloServer<Context>({
      gateway: {
        onSchemaLoadOrUpdate: (tell) => executor.onSchemaLoadOrUpdate(tell),
        async load() {
          await executor.load();
          return { executor: (request) => stages.execute(request.context as Context, request) };
        },
        stop: () => executor.stop(),
      },
      // Ours is first, so that the others find the errors formatted and the answer marked private.
      plugins: [own, ...withDefaults(plugins, isPublic)],
      // Only plugins use these. Without any, a fault in the environment's values must not stop the start.
      apollo: plugins.length > 0 ? {} : { key: 'unused', graphId: '', graphVariant: '' },
      // `checkDocument` has the exact limit, since a notice's query is longer than the subscription that it is made from.
      parseOptions: { maxTokens: 2 * LIMITS.tokens * headroom },
      validationRules: [stopIfRefused],
      // A parsed document keeps all of its tokens alive, comments too.
      documentStore: boundedCache<DocumentNode>({
        max: 500,
        maxSize: 2 ** 20,
        sizeCalculation: ({ loc }) => (loc?.source.body.length ?? 0) + 100,
      }),
      persistedQueries: {
        cache: boundedCache<string>({ maxSize: 30 * 2 ** 20, sizeCalculation: (text) => text.length + 100 }),
      },
      logger: runtime.log,
      introspection: true,
      csrfPrevention: false,
      includeStacktraceInErrorResponses: false,
      stopOnTerminationSignals: false,
    });
    await server.start();
    return server;
  } catch (error) {
    await executor.stop();
    throw plugins.length > 0 ? new UsageError(`APOLLO_PLUGINS: ${messageOf(error)}`) : error;
  }
}
