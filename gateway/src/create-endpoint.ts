import {
  buildSchema,
  queryContext,
  Refusal,
  required,
  URL_SETTINGS,
  type Context,
  type Platform,
  type Request,
  type Runtime,
  type Subgraph,
  type SubgraphName,
} from '@fanline/platform';
import { OperationTypeNode, print } from 'graphql';
import { interpret } from './compiled/compiler.ts';
import { alone } from './compiled/conditions.ts';
import { WholeSchema } from './compiled/whole-schema.ts';
import { Endpoint, type EndpointParts } from './endpoint.ts';
import { rootFieldsOf, type Executor, type Operation } from './executor.ts';
import { apolloGateway } from './federation/apollo-gateway.ts';
import { checkBackendOnly } from './federation/backend-only.ts';
import { subscribeThrough } from './federation/notices.ts';
import { ownSubgraphNamed, Supergraph } from './federation/supergraph.ts';
import { gatewayMetrics } from './metrics.ts';
import { guardReferences } from './sources/added.ts';
import { localSource } from './sources/local.ts';
import { remoteSource } from './sources/remote.ts';
import type { Source } from './sources/source.ts';

// Longer than any wait inside an own subgraph, so that the client hears the subgraph's own answer.
const OWN_TIMEOUT_MS = 30_000;
const ADDED_TIMEOUT_MS = 5000;

/** Only a query may read from memory or a replica. The context is the request itself, since a copy would lack the plugins' hooks. */
async function contextFor({ definition }: Operation, request: Request, platform: Platform): Promise<Context> {
  const isQuery = definition.operation === OperationTypeNode.QUERY;
  return Object.assign(request, {
    isQuery,
    platform: isQuery && platform.replicas ? (await queryContext(request, platform)).platform : platform,
  });
}

/** A write that a client means for an added subgraph must not reach a built-in mutation of the same name. */
function requireSettledNames(supergraph: Supergraph, operation: Operation): void {
  if (operation.definition.operation !== OperationTypeNode.MUTATION) return;
  for (const name of rootFieldsOf(operation)) {
    const subgraph = supergraph.mayYetClaim(`Mutation.${name}`);
    if (subgraph)
      throw new Refusal(
        'UNAVAILABLE',
        `The ${subgraph} subgraph has not answered yet, and may have its own ${name}; send the request again`,
      );
  }
}

/** The federated endpoint. A subgraph that is not given is reached at the address in its setting. */
export async function gatewayEndpoint(
  runtime: Runtime,
  parts: EndpointParts,
  local?: { platform: Platform; subgraphs: Subgraph[] },
): Promise<Endpoint> {
  const { config } = runtime;
  const ownSource = (name: SubgraphName): Source => {
    const subgraph = local?.subgraphs.find((candidate) => candidate.name === name);
    return local && subgraph
      ? localSource(subgraph, local.platform)
      : remoteSource(name, required(config, URL_SETTINGS[name]), OWN_TIMEOUT_MS);
  };
  const own = {
    users: ownSource('users'),
    posts: ownSource('posts'),
    feed: ownSource('feed'),
    activity: ownSource('activity'),
  };
  const supergraph = new Supergraph(runtime);
  await supergraph.refresh();
  checkBackendOnly(runtime, [...supergraph.added.values()]);

  const guarded = new Map<string, Pick<Source, 'execute'> & { sdl: string }>();
  const sourceOf = (name: string): Pick<Source, 'execute'> => {
    const url = config.EXTRA_SUBGRAPHS.find((added) => added.name === name)?.url;
    if (url === undefined) return own[ownSubgraphNamed(name)];
    const sdl = supergraph.added.get(name) ?? '';
    if (guarded.get(name)?.sdl !== sdl)
      guarded.set(name, {
        sdl,
        ...guardReferences(remoteSource(name, url, ADDED_TIMEOUT_MS), sdl, own.posts),
      });
    return guarded.get(name) as Pick<Source, 'execute'>;
  };

  const gateway = apolloGateway(runtime, supergraph, sourceOf);
  let whole: WholeSchema;
  gateway.onSchemaLoadOrUpdate(
    ({ apiSchema }) => (whole = new WholeSchema(apiSchema, local?.subgraphs ?? [], supergraph)),
  );
  const executor: Executor = {
    ...gateway,
    isCompiled: (operation) => !!local && config.EXECUTOR === 'compiled' && whole.canRun(operation),
    async execute(operation, request, hosted) {
      requireSettledNames(supergraph, operation);
      const isCompiled = local && (!hosted || executor.isCompiled(operation));
      gatewayMetrics(runtime).operations.inc({ executor: isCompiled ? 'compiled' : 'gateway' });
      if (isCompiled) return whole.run(operation, await contextFor(operation, request, local.platform));
      return gateway.execute(operation, request, hosted);
    },
    subscribe: subscribeThrough(runtime, own, () => whole),
  };
  return new Endpoint(runtime, executor, { ...parts, isPublic: true }).start();
}

/** One subgraph as a standard federation server. */
export function subgraphEndpoint(
  platform: Platform,
  parts: EndpointParts,
  subgraph: Subgraph,
): Promise<Endpoint> {
  checkBackendOnly(platform, []);
  const schema = buildSchema(subgraph);
  const leftOut = new Set<string>();
  const source = localSource(subgraph, platform);
  const executor: Executor = {
    onSchemaLoadOrUpdate(tell) {
      tell({ apiSchema: schema, coreSupergraphSdl: '' });
      return () => {};
    },
    load: () => Promise.resolve(),
    leftOut: () => leftOut,
    isCompiled: () => false,
    execute: async (operation, request) =>
      interpret(schema, operation, await contextFor(operation, request, platform)),
    subscribe: (operation, request) =>
      source.subscribe({ query: print(alone(operation)), variables: operation.variables }, request),
    stop: () => Promise.resolve(),
  };
  return new Endpoint(platform, executor, { ...parts, isPublic: false }).start();
}
