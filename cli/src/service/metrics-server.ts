import { createServer } from 'node:http';
import type { Runtime } from '@fanline/platform';
import { collectDefaultMetrics } from 'prom-client';
import { listen } from './listen.ts';

/** On a port of its own, so that the public one does not expose it. */
export async function serveMetrics(
  { config, metrics }: Runtime,
  port: number,
): Promise<{ url: string; close(): void }> {
  collectDefaultMetrics({ register: metrics });
  const server = createServer((_request, response) => {
    metrics.metrics().then(
      (text) => response.setHeader('content-type', metrics.contentType).end(text),
      () => response.writeHead(500).end(),
    );
  });
  const url = await listen(server, 'METRICS_PORT', config.HOST, port);
  return { url: `${url}/metrics`, close: () => server.close().closeAllConnections() };
}
