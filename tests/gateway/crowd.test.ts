// Many listeners at once, and listeners who miss something.
import { once } from 'node:events';
import { defineBroadcast } from '@fanline/platform';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { open, STREAMS } from '../support/streams.ts';

const app = useApp();
const TEXTS = 'subscription { postAdded { node { text } } }';
const listeners = () => expect.poll(() => app.metric('fanline_feed_listeners'));
const textsOf = ({ results }) => results.map(({ data }) => data.postAdded.node.text);
const broadcast = defineBroadcast('posts');
const announce = (message) => broadcast.send(app.platform, [message]);

beforeEach(() => listeners().toBe(0));

async function crowdOf(author, count, query) {
  const fans = await app.signUpAll(...Array(count).fill('fan'));
  await Promise.all(fans.map((fan) => fan.follow(author)));
  await app.drain();
  const before = await app.metric('fanline_feed_listeners');
  const streams = fans.map((fan) => open('WebSocket', fan, query));
  await listeners().toBe(before + count);
  return { fans, streams };
}

test.runIf(CAN_COUNT_STATEMENTS)(
  'a post is checked and read once for all who listen with one selection',
  async () => {
    const [author, stranger] = await app.signUpAll('author', 'stranger');
    const { streams } = await crowdOf(author, 40, TEXTS);
    await crowdOf(stranger, 40, TEXTS);
    await app.pauseWorkers();
    const { id } = await author.post('hello');
    const statements = await statementsOf(async () => {
      announce(id);
      await expect.poll(() => streams.map(textsOf)).toEqual(Array(40).fill(['hello']));
    });
    const rowsFrom = (table) =>
      statements
        .filter(({ text }) => new RegExp(`FROM ${table}\\s`).test(text) && !text.includes('epoch'))
        .reduce((sum, { rows }) => sum + rows, 0);
    // The listeners' rows about the author are alike, and so come as one.
    expect([rowsFrom('posts'), rowsFrom('relationships'), rowsFrom('users')]).toEqual([2, 2, 3]);
  },
);

test('listeners share nothing that depends on the viewer, and no notice that the rules deny one of them', async () => {
  const author = await app.signUp('author');
  const personal = await crowdOf(
    author,
    3,
    'subscription { postAdded { node { author { relationship { followedBy } } } } }',
  );
  const shared = await crowdOf(author, 4, TEXTS);
  await author.follow(personal.fans[1]);
  await author.act('block', shared.fans[0]);
  await app.drain();
  await app.pauseWorkers();
  await shared.fans[1].deleteAccount();
  announce((await author.post('hello')).id);
  const followedBy = ({ results }) =>
    results.map(({ data }) => data.postAdded.node.author.relationship.followedBy);
  await expect.poll(() => personal.streams.map(followedBy)).toEqual([[false], [true], [false]]);
  await expect.poll(() => shared.streams.map(textsOf)).toEqual([[], [], ['hello'], ['hello']]);
});

test('listeners who are checked together are each held to their own words, mutes and blocks', async () => {
  const [friend, stranger] = await app.signUpAll('friend', 'stranger');
  const { fans, streams } = await crowdOf(friend, 4, TEXTS);
  await fans[0].ask('mutation { muteWord(text: "tea") { __typename } }');
  await fans[1].act('mute', stranger);
  await stranger.act('block', fans[2]);
  await friend.mark('repost', await stranger.post('reposted'));
  for (const text of ['tea', 'last']) await app.drain().then(() => friend.post(text));
  await expect
    .poll(() => streams.map(textsOf))
    .toEqual([
      ['reposted', 'last'],
      ['tea', 'last'],
      ['tea', 'last'],
      ['reposted', 'tea', 'last'],
    ]);
});

test('a post that is announced ahead of the follow that it came after is still noticed', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  const stream = open('WebSocket', reader, TEXTS);
  await listeners().toBe(1);
  await app.pauseWorkers();
  await reader.follow(author);
  const [early, own] = [await author.post('early'), await reader.post('own')];
  await app.sql(`DELETE FROM outbox WHERE kind = 'post.created'`);
  announce(`${early.id} ${own.id}`);
  await app.startWorkers();
  await expect.poll(() => textsOf(stream).toSorted()).toEqual(['early', 'own']);
});

test('a follow that nobody announces is found, and a second listener of the account loses the first nothing', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  const first = open('WebSocket', reader, TEXTS);
  await listeners().toBe(1);
  await app.pauseWorkers();
  await reader.follow(author);
  const { id } = await author.post('early');
  await app.sql('DELETE FROM outbox');
  announce(id);
  open('WebSocket', reader, TEXTS);
  await expect.poll(() => textsOf(first)).toEqual(['early']);
});

test('an imported follow reaches a listener', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  const stream = open('WebSocket', reader, TEXTS);
  await listeners().toBe(1);
  await importRows(app.config, { follows: [{ follower: reader.subject, followee: author.subject }] });
  await author.post('hello');
  await expect.poll(() => textsOf(stream)).toEqual(['hello']);
});

describe.each(STREAMS)('over %s', (transport) => {
  test('a lost announcement ends the stream in the way after which clients connect again', async () => {
    const reader = await app.signUp('reader');
    const stream = open(transport, reader, TEXTS);
    await listeners().toBe(1);
    const { id } = await reader.post('hello');
    await expect.poll(() => textsOf(stream)).toEqual(['hello']);
    app.platform.bus.broadcast('posts', `#1-${transport}_7 ${id}`);
    await expect.poll(() => textsOf(stream)).toHaveLength(2);
    // The sender repeats its last number, which is not the one that was heard.
    app.platform.bus.broadcast('posts', `#1-${transport}_8`);
    await expect
      .poll(() => stream.ended)
      .toMatchObject({ WebSocket: { code: 1013 }, SSE: expect.any(Error) }[transport]);
    expect(textsOf(stream)).toHaveLength(2);
  });
});

test('a listener who does not read gets its notices with no gap, and then a close that says why', async () => {
  const reader = await app.signUp();
  const [one, other] = [await reader.post('長'.repeat(2000)), await reader.post('短'.repeat(2000))];
  await app.drain();
  const socket = new WebSocket(app.url.replace('http', 'ws'), 'graphql-transport-ws');
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init', payload: reader.headers }));
  await once(socket, 'message');
  // Notices of half a megabyte soon fill what the kernel buffers.
  const copies = Array.from({ length: 99 }, (_, copy) => `copy${copy}: text`).join(' ');
  const query = `subscription { postAdded { node { id ${copies} } } }`;
  socket.send(JSON.stringify({ type: 'subscribe', id: '1', payload: { query } }));
  await listeners().toBe(1);
  const received = [];
  socket.on('message', (data) => received.push(JSON.parse(data).payload.data.postAdded.node.id));
  const announced = Array.from({ length: 900 }, (_, index) => (index % 3 ? one.id : other.id));
  announce(announced.join(' '));
  await expect.poll(() => received.length).toBeGreaterThan(0);
  socket.pause();
  announce(announced.join(' '));
  await listeners().toBe(0);
  const [code, reason] = await once((socket.resume(), socket), 'close');
  expect([code, String(reason)]).toEqual([1013, expect.stringContaining('Notices were missed')]);
  expect(received).toEqual(announced.slice(0, received.length));
});
