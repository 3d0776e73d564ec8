import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { createServer, gatewayEndpoint, subgraphEndpoint, type Endpoint } from '@fanline/gateway';
import {
  createAuthenticator,
  createRuntime,
  openPlatform,
  startTracer,
  type Config,
  type Platform,
  type Runtime,
} from '@fanline/platform';
import type { FastifyInstance } from 'fastify';
import { FEATURES, SUBGRAPHS } from '../features.ts';
import { GRAPHIQL } from '../files.ts';
import { listen } from './listen.ts';
import { serveMetrics } from './metrics-server.ts';
import { checkReadiness } from './readiness.ts';
import type { Role } from './roles.ts';
import { watchDatabase } from './watch-database.ts';
import { startWorker } from './worker.ts';

export interface Service {
  url: string;
  metricsUrl?: string;
  log: Runtime['log'];
  platform?: Platform;
  /** Rejects if the process finds that it must not go on. */
  failure: Promise<unknown>;
  stop(): Promise<void>;
}

/** What only `fanline dev` adds. */
export interface DevParts {
  /** Whether its routes would give tokens to the sender of this request. */
  offersTokens(request: IncomingMessage): boolean;
  addRoutes(app: FastifyInstance, platform: Platform): Promise<void>;
}

async function createEndpoints(
  runtime: Runtime,
  roles: Role[],
  platform?: Platform,
): Promise<Record<string, Endpoint>> {
  if (roles.every((role) => role === 'worker')) return {};
  const parts = {
    authenticate: createAuthenticator(runtime),
    longText: FEATURES.find((feature) => feature.longText)?.longText?.(runtime.config),
  };
  const local = platform && { platform, subgraphs: SUBGRAPHS.filter(({ name }) => roles.includes(name)) };
  if (local)
    for (const feature of local.subgraphs.flatMap(({ features }) => features))
      await feature.prepare?.(local.platform);
  if (!local || roles.includes('gateway'))
    return { '/graphql': await gatewayEndpoint(runtime, parts, local) };
  const endpoints: Record<string, Endpoint> = {};
  for (const subgraph of local.subgraphs) {
    const path = local.subgraphs.length === 1 ? '/graphql' : `/${subgraph.name}/graphql`;
    endpoints[path] = await subgraphEndpoint(local.platform, parts, subgraph);
  }
  return endpoints;
}

/** Runs the roles in this process. It starts while a store is down, but not on a database that is wrong. */
export async function startService(config: Config, roles: Role[], dev?: DevParts): Promise<Service> {
  const runtime = createRuntime(config);
  const stops: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const step of stops.splice(0).toReversed()) await step();
  };
  try {
    const tracer = (runtime.tracer = await startTracer(runtime, roles));
    if (tracer) stops.push(() => tracer.stop());
    const platform = roles.some((role) => role !== 'gateway') ? await openPlatform(runtime) : undefined;
    if (platform) stops.push(() => platform.close());
    const app = await createServer(runtime, {
      endpoints: await createEndpoints(runtime, roles, platform),
      readiness: () => checkReadiness(config, roles, platform),
      ...(roles.includes('gateway') && {
        graphiql: { files: GRAPHIQL, offersTokens: (request) => dev?.offersTokens(request) ?? false },
        consoleFiles: (config.CONSOLE ?? dev) ? join(GRAPHIQL, 'console') : undefined,
      }),
    });
    stops.push(() => app.close());
    let onChecked!: () => void;
    const checked = new Promise<void>((resolve) => (onChecked = resolve));
    const watch = platform && (await watchDatabase(platform, onChecked));
    if (watch) stops.push(() => watch.stop());
    if (platform) await dev?.addRoutes(app, platform);
    await app.ready();
    const url = await listen(app.server, dev ? '--port' : 'PORT', config.HOST, config.PORT);
    const metrics =
      config.METRICS_PORT === undefined ? undefined : await serveMetrics(runtime, config.METRICS_PORT);
    if (metrics) stops.push(() => metrics.close());
    if (platform && roles.includes('worker')) stops.push(startWorker(platform, checked));
    runtime.log[dev ? 'debug' : 'info']({ roles, url, metrics: metrics?.url }, 'serving');
    const failure = watch?.ended ?? new Promise(() => {});
    return { url, metricsUrl: metrics?.url, log: runtime.log, platform, failure, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
