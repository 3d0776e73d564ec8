// The limits on requests, operations and the memory follow MAX_POST_LENGTH.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { sendOver, STREAMS } from '../support/streams.ts';

const LONGEST = 100_000;
const app = useApp({ MAX_POST_LENGTH: String(LONGEST) }, { workers: false });
const aliases = (count, field) => Array.from({ length: count }, (_, at) => `a${at}: ${field}`).join(' ');
const CREATE = 'mutation ($input: CreatePostInput!) { createPost(input: $input) { post { id text } } }';

let author;
beforeAll(async () => void (author = await app.signUp('author')));

async function gatewayWith(changes) {
  const gateway = await app.launchGateway(changes);
  onTestFinished(() => gateway.stop());
  return gateway;
}

test.each(['HTTP', ...STREAMS])(
  'the longest post of control characters gets through (%s)',
  async (transport) => {
    const text = `a${'\x01'.repeat(LONGEST - 1)}`;
    const { data } = await sendOver(transport, author, CREATE, { input: { text } });
    expect(data.createPost.post.text === text).toBe(true);
  },
);

test('the longest post of emoji gets through with its alt texts, all escaped, and a larger body does not', async () => {
  const send = (input) =>
    fetch(app.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...author.headers },
      body: JSON.stringify({ query: CREATE, variables: { input } }).replaceAll('😀', '\\ud83d\\ude00'),
    });
  const text = '😀'.repeat(LONGEST);
  const attachments = Array.from({ length: 10 }, (_, at) => ({ mediaId: `m${at}`, alt: '😀'.repeat(1500) }));
  const { data } = await (await send({ text, attachments })).json();
  expect(data.createPost.post.text === text).toBe(true);
  expect((await send({ text: '😀'.repeat(1.3 * LONGEST) })).status).toBe(413);
});

test('the room for a long post cannot be filled with small values', () =>
  expect(
    author.ask('query ($ids: [ID!]!) { nodes(ids: $ids) { id } }', { ids: Array(70_000).fill(1) }),
  ).rejects.toThrow('at most 65536 values'));

test('each post that an operation may give costs more', async () => {
  const pages = (count) => `{ me { ${aliases(count, 'posts(first: 100) { edges { node { id } } }')} } }`;
  expect((await author.send(pages(7))).errors).toBeUndefined();
  await expect(author.ask(pages(8))).rejects.toThrow('The operation costs 21689');
});

test('an operation loads only so much long text, even if it selects none', async () => {
  const posts = Array.from({ length: 800 }, (_, at) => ({
    author: `wordy${at % 8}`,
    created_at: 1e12 + at,
    text: 'short',
  }));
  await importRows(app.config, { posts });
  const pages = (count) =>
    `{ ${Array.from({ length: count }, (_, at) => `a${at}: user(handle: "wordy${at}") { posts(first: 100) { edges { cursor } } }`).join(' ')} }`;
  const reader = await app.signUp('reader');
  expect((await reader.ask(pages(8))).a7.posts.edges).toHaveLength(100);
  await app.sql(`UPDATE posts SET text = repeat('x', ${LONGEST}) WHERE text = 'short'`);
  await expect(reader.ask(pages(8))).rejects.toThrow('at most 128 MB of long texts');
  expect((await author.ask(pages(1))).a0.posts.edges).toHaveLength(100);
});

test('a stored post that is longer than the setting can be read, and its audience changed', async () => {
  const { id } = await author.post('a'.repeat(5000));
  const gateway = await gatewayWith({ MAX_POST_LENGTH: '2048' });
  const { updatePost } = await new Client(`${gateway.url}/graphql`, author.headers).ask(
    `mutation { updatePost(input: { id: "${id}", audience: FOLLOWERS }) { post { text audience } } }`,
  );
  expect(updatePost.post).toEqual({ text: 'a'.repeat(5000), audience: 'FOLLOWERS' });
});
