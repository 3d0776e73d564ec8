import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { Mailbox } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { useApp } from '../support/app.ts';
import { open } from '../support/streams.ts';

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

test('a reader who does not read loses older notices, and gets the newest', async () => {
  const reader = await app.signUp();
  const socket = await connect(reader);
  // Notices of half a megabyte soon fill what the kernel buffers.
  const copies = Array.from({ length: 99 }, (_, copy) => `copy${copy}: text`).join(' ');
  socket.send(subscribe(`subscription { postAdded { node { id ${copies} } } }`));
  await expect.poll(gauges).toEqual([1, 1, 1]);
  // Workers announce side by side, so the order to expect is the one heard by a subscriber who keeps up.
  const { results } = open('WebSocket', reader, 'subscription { postAdded { node { id } } }');
  const announced = () => results.map(({ data }) => data.postAdded.node.id);
  await expect.poll(gauges).toEqual([2, 2, 2]);
  socket.pause();
  // A paused socket misses the server's pings, so on a slow machine it would be dropped as dead.
  const heartbeat = setInterval(() => socket.pong(), 500);
  onTestFinished(() => clearInterval(heartbeat));
  const written = [];
  for (let count = 0; count < 300; count++)
    written.push((await reader.post(count < 60 ? '長'.repeat(2000) : 'short')).id);
  await expect.poll(() => announced().toSorted()).toEqual(written.toSorted());
  const received = [];
  socket.on('message', (data) => received.push(JSON.parse(data).payload.data.postAdded.node.id)).resume();
  await expect.poll(() => received.at(-1)).toBe(announced().at(-1));
  expect(received.length).toBeLessThan(written.length);
  expect(received.slice(-100)).toEqual(announced().slice(-100));
  expect(new Set(received).size).toBe(received.length);
});

test('a stream that has failed can still be ended', async () => {
  const mailbox = new Mailbox(1, () => {});
  mailbox.close(new Error('The source has gone'));
  await expect(mailbox.next()).rejects.toThrow('The source has gone');
  expect(await mailbox.return()).toEqual({ done: true });
});
