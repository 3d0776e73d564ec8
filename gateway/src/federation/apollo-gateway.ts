// The only module that knows @apollo/gateway, which is under the Elastic License 2.0.
import { ApolloGateway, type GraphQLDataSource } from '@apollo/gateway';
import { oncePer, type Request, type Runtime } from '@fanline/platform';
import { OperationTypeNode, type ExecutionResult } from 'graphql';
import type { Executor, HostRequest } from '../executor.ts';
import { boundedCache } from '../host/cache.ts';
import { TRACE_HEADER, type Source } from '../sources/source.ts';
import { ErrorPaths } from './error-paths.ts';
import type { Supergraph } from './supergraph.ts';

type OperationFetch = Extract<
  Parameters<GraphQLDataSource['process']>[0],
  { incomingRequestContext: unknown }
>;

/** Plans each operation as fetches from the subgraphs, and joins their answers. */
export function apolloGateway(
  { log }: Runtime,
  supergraph: Supergraph,
  sourceOf: (name: string) => Pick<Source, 'execute'>,
): Omit<Executor, 'subscribe' | 'isCompiled'> {
  // Without this, the constructor probes cloud metadata addresses and starts a telemetry exporter.
  process.env.APOLLO_TELEMETRY_DISABLED = 'true';
  const errorPathsOf = oncePer((_apolloContext: object) => new ErrorPaths());
  const gateway = new ApolloGateway({
    logger: log.child({}, { level: log.isLevelEnabled('warn') ? 'warn' : log.level }),
    // Otherwise any client could ask for the plan of its operation, with a header.
    __exposeQueryPlanExperimental: false,
    queryPlannerConfig: {
      // graphql-jit would apply a condition on one use of a fragment to its later uses too.
      reuseQueryFragments: false,
      // A plan can keep its operation's whole text alive, so their number is bounded too.
      cache: boundedCache({
        max: 500,
        maxSize: 16 * 2 ** 20,
        sizeCalculation: (plan) => JSON.stringify(plan).length,
      }),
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
        const { query = '', variables, http } = fetch.request;
        // The other kinds of fetch are for health checks and schemas, which this gateway does not make.
        const { incomingRequestContext: apolloContext, pathInIncomingRequest = [] } = fetch as OperationFetch;
        const isForMutation = apolloContext.operation?.operation === OperationTypeNode.MUTATION;
        const result = await sourceOf(name).execute(
          { query, variables, isForMutation, isTraced: http?.headers.has(TRACE_HEADER) },
          fetch.context as Request,
        );
        errorPathsOf(apolloContext).note(pathInIncomingRequest, variables, result);
        return result;
      },
    }),
  });
  return {
    onSchemaLoadOrUpdate: (tell) => gateway.onSchemaLoadOrUpdate(tell),
    load: () => gateway.load(),
    leftOut: () => supergraph.leftOut,
    async execute(_operation, _request, hosted: HostRequest) {
      const result = await gateway.executor(hosted);
      return errorPathsOf(hosted).correct(result as ExecutionResult);
    },
    stop: () => gateway.stop(),
  };
}
