// The only module that knows @apollo/gateway, which is under the Elastic License 2.0.
import { ApolloGateway, type GraphQLDataSource } from '@apollo/gateway';
import type { Request, Runtime } from '@fanline/platform';
import { operationCache } from '../limits/cache.ts';
import type { Source } from '../sources/source.ts';
import type { Supergraph } from './supergraph.ts';

export function createApolloGateway(
  { log }: Runtime,
  supergraph: Supergraph,
  sourceOf: (name: string) => Pick<Source, 'execute'>,
): ApolloGateway {
  // Without this, the constructor probes cloud metadata addresses and starts a telemetry exporter.
  process.env.APOLLO_TELEMETRY_DISABLED = 'true';
  return new ApolloGateway({
    logger: log.child({}, { level: log.isLevelEnabled('warn') ? 'warn' : log.level }),
    queryPlannerConfig: {
      // graphql-jit would apply a condition on one use of a fragment to its later uses too.
      reuseQueryFragments: false,
      cache: operationCache(16 * 2 ** 20, (plan) => JSON.stringify(plan).length),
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
      process: ({ request: { query = '', variables }, context }) =>
        sourceOf(name).execute({ query, variables }, context as Request),
    }),
  });
}
