import { createClient as createSseClient } from 'graphql-sse';
import { createClient as createWsClient } from 'graphql-ws';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { until } from './launch.ts';

const STREAM_CLIENTS = {
  WebSocket: ({ url, headers }) =>
    createWsClient({
      url: url.replace('http', 'ws'),
      webSocketImpl: WebSocket,
      connectionParams: headers,
      retryAttempts: 0,
    }),
  SSE: ({ url, headers }) => createSseClient({ url, headers, retryAttempts: 0 }),
};

export const STREAMS = Object.keys(STREAM_CLIENTS);

/** Collects what an operation gives until the test ends. `ended` is true, or what the stream failed with. */
export function open(transport, client, query, variables) {
  const streamClient = STREAM_CLIENTS[transport](client);
  const stream = { results: [], ended: false };
  stream.close = streamClient.subscribe(
    { query, variables },
    {
      next: (result) => stream.results.push(result),
      error: (error) =>
        Array.isArray(error)
          ? (stream.results.push({ errors: error }), (stream.ended = true))
          : (stream.ended = error),
      complete: () => (stream.ended ||= true),
    },
  );
  onTestFinished(() => streamClient.dispose());
  return stream;
}

/** One operation's first result, over any of the three transports. */
export async function sendOver(transport, client, query, variables) {
  if (transport === 'HTTP') return client.send(query, variables);
  const stream = open(transport, client, query, variables);
  await until(() => stream.results.length > 0 || stream.ended);
  return stream.results[0] ?? { closed: stream.ended };
}
