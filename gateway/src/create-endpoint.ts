import {
  buildSchema,
  required,
  URL_SETTINGS,
  type Authenticate,
  type Platform,
  type Runtime,
  type Subgraph,
  type SubgraphName,
} from '@fanline/platform';
import { execute, print, separateOperations } from 'graphql';
import { Endpoint } from './endpoint.ts';
import type { Executor } from './executor.ts';
import { startApolloGateway } from './federation/apollo-gateway.ts';
import { subscribeThroughFeed } from './federation/notices.ts';
import { Supergraph } from './federation/supergraph.ts';
import { guardReferences } from './sources/added.ts';
import { localSource } from './sources/local.ts';
import { remoteSource } from './sources/remote.ts';
import type { Source } from './sources/source.ts';

// Longer than any wait inside an own subgraph, so that the client hears the subgraph's own answer.
const OWN_TIMEOUT_MS = 30_000;
const ADDED_TIMEOUT_MS = 5000;

/** The federated endpoint. A subgraph that is not given is reached at the address in its setting. */
export async function gatewayEndpoint(
  runtime: Runtime,
  authenticate: Authenticate,
  local?: { platform: Platform; subgraphs: Subgraph[] },
): Promise<Endpoint> {
  const { config } = runtime;
  const ownSource = (name: SubgraphName): Source => {
    const subgraph = local?.subgraphs.find((candidate) => candidate.name === name);
    return local && subgraph
      ? localSource(subgraph, local.platform)
      : remoteSource(name, required(config, URL_SETTINGS[name]), OWN_TIMEOUT_MS);
  };
  const own = { users: ownSource('users'), posts: ownSource('posts'), feed: ownSource('feed') };
  const supergraph = new Supergraph(runtime);
  await supergraph.refresh();

  const guarded = new Map<string, Pick<Source, 'execute'> & { sdl: string }>();
  const sourceOf = (name: string): Pick<Source, 'execute'> => {
    const url = config.EXTRA_SUBGRAPHS.find((added) => added.name === name)?.url;
    if (url === undefined) return own[name as SubgraphName];
    const sdl = supergraph.added.get(name) ?? '';
    if (guarded.get(name)?.sdl !== sdl)
      guarded.set(name, {
        sdl,
        ...guardReferences(remoteSource(name, url, ADDED_TIMEOUT_MS), sdl, own.posts),
      });
    return guarded.get(name) as Pick<Source, 'execute'>;
  };

  const executor: Executor = {
    ...(await startApolloGateway(runtime, supergraph, sourceOf)),
    subscribe: subscribeThroughFeed(own.feed),
  };
  return new Endpoint(runtime, executor, { authenticate, isPublic: true });
}

/** One subgraph as a standard federation server. */
export function subgraphEndpoint(
  platform: Platform,
  authenticate: Authenticate,
  subgraph: Subgraph,
): Endpoint {
  const schema = buildSchema(subgraph);
  const source = localSource(subgraph, platform);
  const executor: Executor = {
    schema: () => schema,
    execute: async ({ document, definition, variables }, request) =>
      execute({
        schema,
        document,
        operationName: definition.name?.value,
        variableValues: variables,
        contextValue: { ...request, platform },
      }),
    subscribe({ document, definition, variables }, request) {
      const alone = separateOperations(document)[definition.name?.value ?? ''] ?? document;
      return source.subscribe({ query: print(alone), variables }, request);
    },
    stop: () => Promise.resolve(),
  };
  return new Endpoint(platform, executor, { authenticate, isPublic: false });
}
