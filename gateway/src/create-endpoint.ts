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
import { print, separateOperations } from 'graphql';
import { startApollo } from './apollo.ts';
import { Endpoint, SUBGRAPH_HEADROOM } from './endpoint.ts';
import { createApolloGateway } from './federation/apollo-gateway.ts';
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

  const apollo = await startApollo(
    runtime,
    { gateway: createApolloGateway(runtime, supergraph, sourceOf) },
    config.MAX_QUERY_COST,
  );
  return new Endpoint(runtime, apollo, {
    authenticate,
    subscribe: subscribeThroughFeed(apollo, own.feed),
    isPublic: true,
  });
}

/** One subgraph as a standard federation server. */
export async function subgraphEndpoint(
  platform: Platform,
  authenticate: Authenticate,
  subgraph: Subgraph,
): Promise<Endpoint> {
  const apollo = await startApollo(
    platform,
    { schema: buildSchema(subgraph) },
    platform.config.MAX_QUERY_COST * SUBGRAPH_HEADROOM,
  );
  const source = localSource(subgraph, platform);
  return new Endpoint(platform, apollo, {
    authenticate,
    isPublic: false,
    prepare: (request) => Object.assign(request, { platform }),
    subscribe({ document, operation, variables }, request) {
      const alone = separateOperations(document)[operation.name?.value ?? ''] ?? document;
      return source.subscribe({ query: print(alone), variables }, request);
    },
  });
}
