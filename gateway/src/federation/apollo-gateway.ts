// The only module that knows @apollo/gateway, which is under the Elastic License 2.0.
import { ApolloGateway, type GraphQLDataSource } from '@apollo/gateway';
import { oncePer, type Request, type Runtime } from '@fanline/platform';
import { OperationTypeNode, type ExecutionResult, type GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Executor } from '../executor.ts';
import type { Source } from '../sources/source.ts';
import { ErrorPaths } from './error-paths.ts';
import type { Supergraph } from './supergraph.ts';

type PlanCache = NonNullable<
  NonNullable<ConstructorParameters<typeof ApolloGateway>[0]>['queryPlannerConfig']
>['cache'];
type RequestContext = Parameters<ApolloGateway['executor']>[0];
type OperationFetch = Extract<
  Parameters<GraphQLDataSource['process']>[0],
  { incomingRequestContext: unknown }
>;

/** A plan can keep its operation's whole text alive, which Apollo's own cache does not measure. So their number is bounded too. */
function planCache(): PlanCache {
  const plans = new LRUCache<string, object>({
    max: 500,
    maxSize: 16 * 2 ** 20,
    sizeCalculation: (plan) => JSON.stringify(plan).length,
  });
  return {
    get: (key) => Promise.resolve(plans.get(key) as never),
    set: (key, plan) => Promise.resolve(void plans.set(key, plan)),
    delete: (key) => Promise.resolve(plans.delete(key)),
    clear: () => plans.clear(),
  };
}

/** Plans each operation as fetches from the subgraphs, and joins their answers. */
export async function startApolloGateway(
  { log }: Runtime,
  supergraph: Supergraph,
  sourceOf: (name: string) => Pick<Source, 'execute'>,
): Promise<Omit<Executor, 'subscribe'>> {
  // Without this, the constructor probes cloud metadata addresses and starts a telemetry exporter.
  process.env.APOLLO_TELEMETRY_DISABLED = 'true';
  const errorPathsOf = oncePer((_apolloContext: object) => new ErrorPaths());
  const gateway = new ApolloGateway({
    logger: log.child({}, { level: log.isLevelEnabled('warn') ? 'warn' : log.level }),
    queryPlannerConfig: {
      // graphql-jit would apply a condition on one use of a fragment to its later uses too.
      reuseQueryFragments: false,
      cache: planCache(),
    },
    supergraphSdl({ update }) {
      const stopping = new AbortController();
      void supergraph.watch(stopping.signal, update);
      return Promise.resolve({
        supergraphSdl: supergraph.sdl,
        cleanup: () => Promise.resolve(stopping.abort()),
      });
    },
    buildService: ({ name }): GraphQLDataSource => ({
      async process(fetch) {
        const { query = '', variables } = fetch.request;
        // The other kinds of fetch are for health checks and schemas, which this gateway does not make.
        const { incomingRequestContext: apolloContext, pathInIncomingRequest = [] } = fetch as OperationFetch;
        const isForMutation = apolloContext.operation?.operation === OperationTypeNode.MUTATION;
        const result = await sourceOf(name).execute(
          { query, variables, isForMutation },
          fetch.context as Request,
        );
        errorPathsOf(apolloContext).note(pathInIncomingRequest, variables, result);
        return result;
      },
    }),
  });
  let schema!: GraphQLSchema;
  gateway.onSchemaLoadOrUpdate(({ apiSchema }) => (schema = apiSchema));
  await gateway.load();
  return {
    schema: () => schema,
    leftOut: () => supergraph.leftOut,
    async execute({ document, hash, definition, variables }, request) {
      // The executor reads only these parts of the context that Apollo Server would give it.
      const context: Partial<RequestContext> = {
        document,
        queryHash: hash,
        operation: definition,
        request: { operationName: definition.name?.value, variables },
        context: request,
        logger: request.log,
        metrics: {},
      };
      const result = await gateway.executor(context as RequestContext);
      return errorPathsOf(context).correct(result as ExecutionResult);
    },
    stop: () => gateway.stop(),
  };
}
