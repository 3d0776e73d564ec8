import { ApolloServer, type ApolloServerOptions, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ERROR_CODES, publicError, Refusal, type Request, type Runtime } from '@fanline/platform';
import {
  GraphQLError,
  Kind,
  OperationTypeNode,
  type DocumentNode,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import { operationCache } from './limits/cache.ts';
import { checkCost } from './limits/cost.ts';
import { edgeMetrics } from './metrics.ts';

export interface EdgeRequest extends Request {
  /** The query behind a notice, whose subscription has passed the limits. */
  isNotice?: boolean;
}

const COUNTED_CODES = new Set<unknown>([...ERROR_CODES, 'INTERNAL_SERVER_ERROR']);

// Apollo formats an error without its request, whose log has the request id.
const requestLogs = new WeakMap<object, Request['log']>();

/** The last step for every error on every transport. */
export function formatError(
  runtime: Runtime,
  formatted: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const cause = error instanceof GraphQLError ? error.originalError : error;
  const log = (error instanceof GraphQLError && requestLogs.get(error)) || runtime.log;
  const safe = publicError(formatted, cause instanceof Error ? cause : undefined, log);
  const { http: _http, serviceName: _service, stacktrace: _trace, ...extensions } = safe.extensions ?? {};
  const node = error instanceof GraphQLError ? error.nodes?.[0] : undefined;
  if (node?.kind === Kind.VARIABLE_DEFINITION && extensions.code === 'BAD_USER_INPUT')
    extensions.field = node.variable.name.value;
  edgeMetrics(runtime).errors.inc({
    code: COUNTED_CODES.has(extensions.code) ? String(extensions.code) : 'OTHER',
  });
  return { ...safe, extensions };
}

function edgePlugin(
  runtime: Runtime,
  mostCost: number,
  onSchema: (schema: GraphQLSchema) => void,
): ApolloServerPlugin<EdgeRequest> {
  const { duration } = edgeMetrics(runtime);
  return {
    serverWillStart: () => Promise.resolve({ schemaDidLoadOrUpdate: ({ apiSchema }) => onSchema(apiSchema) }),
    requestDidStart({ contextValue }) {
      if (contextValue.isNotice) return Promise.resolve();
      const startedAt = performance.now();
      let field = 'invalid';
      return Promise.resolve({
        didResolveOperation({ schema, document, operation, request }) {
          if (!operation) return Promise.resolve();
          // The operation is valid, so the label is a name from the schema and not one that the client chose.
          const [first] = operation.selectionSet.selections;
          field = first?.kind === Kind.FIELD ? first.name.value : 'fragment';
          if (operation.operation === OperationTypeNode.SUBSCRIPTION) {
            const message = 'A subscription needs a WebSocket (graphql-ws) or "Accept: text/event-stream"';
            throw new Refusal('BAD_USER_INPUT', message, { field: 'query', http: { status: 400 } });
          }
          return Promise.resolve(
            checkCost({ schema, document, operation, variables: request.variables }, mostCost),
          );
        },
        didEncounterErrors: ({ errors }) =>
          Promise.resolve(errors.forEach((error) => requestLogs.set(error, contextValue.log))),
        willSendResponse: () =>
          Promise.resolve(duration.observe({ field }, (performance.now() - startedAt) / 1000)),
      });
    },
  };
}

export interface Apollo {
  server: ApolloServer<EdgeRequest>;
  /** The current one; it changes when an added subgraph does. */
  schema(): GraphQLSchema;
}

/** Every default that depends on NODE_ENV, calls out or takes over signals is set here. */
export async function startApollo(
  runtime: Runtime,
  source: { schema: GraphQLSchema } | { gateway: NonNullable<ApolloServerOptions<EdgeRequest>['gateway']> },
  mostCost: number,
): Promise<Apollo> {
  let current!: GraphQLSchema;
  const server = new ApolloServer<EdgeRequest>({
    ...source,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    // Callers are known by a header and never by a cookie, so a forged request is merely a signed-out one.
    csrfPrevention: false,
    persistedQueries: { ttl: null },
    documentStore: operationCache<DocumentNode>(2 ** 20, ({ loc }) => (loc?.source.body.length ?? 0) + 100),
    logger: runtime.log,
    formatError: (formatted, error) => formatError(runtime, formatted, error),
    stringifyResult: (result) => JSON.stringify(result),
    plugins: [
      edgePlugin(runtime, mostCost, (schema) => (current = schema)),
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await server.start();
  return { server, schema: () => current };
}
