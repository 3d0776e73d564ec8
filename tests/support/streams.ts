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
  SSE: ({ url, headers }, connected) =>
    createSseClient({ url, headers, retryAttempts: 0, on: { connected } }),
};

export const STREAMS = Object.keys(STREAM_CLIENTS);

function collect(streamClient, query, variables) {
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
  return stream;
}

/** Collects what an operation gives until the test ends. `ended` is true, or what the stream failed with. */
export function open(transport, client, query, variables) {
  const streamClient = STREAM_CLIENTS[transport](client);
  onTestFinished(() => streamClient.dispose());
  return collect(streamClient, query, variables);
}

/** As `open`, and waits until the subscription has begun. It takes the test's context, so tests may run side by side. */
export async function listen(context, transport, client, query, variables) {
  let isConnected = false;
  const streamClient = STREAM_CLIENTS[transport](client, () => (isConnected = true));
  context.onTestFinished(() => streamClient.dispose());
  const stream = collect(streamClient, query, variables);
  // A socket answers a query only once its earlier subscriptions have begun.
  const answer = transport === 'WebSocket' ? collect(streamClient, '{ __typename }') : stream;
  await until(() => isConnected || answer.ended);
  return stream;
}

/** One operation's first result, over any of the three transports. */
export async function sendOver(transport, client, query, variables) {
  if (transport === 'HTTP') return client.send(query, variables);
  const stream = open(transport, client, query, variables);
  await until(() => stream.results.length > 0 || stream.ended);
  return stream.results[0] ?? { closed: stream.ended };
}
