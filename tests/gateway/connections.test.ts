import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { createConnection } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { useApp } from '../support/app.ts';

const app = useApp({ MAX_SOCKETS_PER_ACCOUNT: '250', MAX_SUBSCRIPTIONS_PER_ACCOUNT: '250' });
const TEXTS = 'subscription { postAdded { node { text } } }';
const subscribe = (query = TEXTS) => JSON.stringify({ type: 'subscribe', id: '1', payload: { query } });
const gauges = () =>
  Promise.all(['sockets', 'subscriptions', 'feed_listeners'].map((name) => app.metric(`fanline_${name}`)));

async function connect({ headers }) {
  const socket = new WebSocket(app.url.replace('http', 'ws'), 'graphql-transport-ws');
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init', payload: headers }));
  await once(socket, 'message');
  return socket;
}

test('subscriptions do not outlive connections that drop at once', async () => {
  const user = await app.signUp();
  const dropSocket = async () => {
    const socket = await connect(user);
    socket.send(subscribe(), () => socket.terminate());
    await once(socket, 'close');
  };
  const dropStream = async () => {
    const request = httpRequest(`${app.url}?query=${encodeURIComponent(TEXTS)}`, {
      headers: { ...user.headers, accept: 'text/event-stream' },
    });
    await once(request.end(), 'finish');
    request.on('error', () => {}).destroy();
  };
  for (let round = 0; round < 20; round++)
    await Promise.all(Array.from({ length: 10 }, () => Promise.all([dropSocket(), dropStream()])));
  // The gauges do count, and this one is behind all the others.
  const kept = await connect(user);
  kept.send(subscribe());
  await expect.poll(gauges).toEqual([1, 1, 1]);
  kept.terminate();
  await expect.poll(gauges).toEqual([0, 0, 0]);
});

test('an operation id that is used again at once leaves no subscription behind', async () => {
  const socket = await connect(await app.signUp());
  for (const message of [subscribe(), JSON.stringify({ type: 'complete', id: '1' }), subscribe()])
    socket.send(message);
  await expect.poll(() => app.metric('fanline_subscriptions')).toBeGreaterThan(0);
  socket.terminate();
  await expect.poll(gauges).toEqual([0, 0, 0]);
});

test('a connection that has sent nothing does not hold up a stop', async () => {
  const service = await app.launchGateway();
  const socket = createConnection(Number(new URL(service.url).port), '127.0.0.1').resume();
  await once(socket, 'connect');
  // The server has accepted the first connection once it has answered on a later one.
  await (await fetch(`${service.url}/healthz`)).text();
  const stopped = service.stop();
  await expect.poll(() => socket.closed).toBe(true);
  await stopped;
});
