// The example is a subgraph that was written against release 1, and it is never changed: what was added keeps working.
import { createClient } from 'graphql-sse';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { App, SERVICE_KEY, startApp } from '../support/app.ts';
import { Client, nodes } from '../support/client.ts';
import { until } from '../support/launch.ts';
import { startExample } from './example-subgraph.ts';

const LIKE = 'mutation ($id: ID!) { like(postId: $id) { likeCount liked } }';
const UNLIKE = 'mutation ($id: ID!) { unlike(postId: $id) { likeCount liked } }';
const FEED = '{ feed { edges { node { text likeCount liked } } } }';

const withLikes = (port) => ({ EXTRA_SUBGRAPHS: `likes=http://127.0.0.1:${port}/` });

const startLikes = (app, port) => startExample(app, 'likes', port, 'likeCount');

describe('with the likes subgraph running', () => {
  const app = new App();
  let stopLikes;
  beforeAll(async () => {
    const port = await freePort();
    stopLikes = await startLikes(await app.start(withLikes(port)), port);
  });
  afterAll(() => Promise.all([stopLikes?.(), app.stop()]));

  async function followedPost() {
    const [reader, author] = await app.signUpAll('reader', 'author');
    await reader.follow(author);
    const post = await author.post('hello');
    await app.drain();
    return { reader, author, id: post.id };
  }

  test('a feed shows the count and the own like of each caller, and a repeat counts once', async () => {
    const { reader, author, id } = await followedPost();
    await reader.ask(LIKE, { id });
    expect(await reader.ask(LIKE, { id })).toEqual({ like: { likeCount: 1, liked: true } });
    expect(nodes((await reader.ask(FEED)).feed)).toEqual([{ text: 'hello', likeCount: 1, liked: true }]);
    expect(nodes((await author.ask(FEED)).feed)).toEqual([{ text: 'hello', likeCount: 1, liked: false }]);
    expect(await reader.ask('{ likedPosts { text author { handle } } }')).toEqual({
      likedPosts: [{ text: 'hello', author: { handle: author.handle } }],
    });
    await reader.ask(UNLIKE, { id });
    expect(await reader.ask(UNLIKE, { id })).toEqual({ unlike: { likeCount: 0, liked: false } });
  });

  test('its likes and the built-in reactions are counted apart, on one page', async () => {
    const { reader, author, id } = await followedPost();
    await Promise.all([reader.ask(LIKE, { id }), author.ask(LIKE, { id }), reader.mark('react', { id })]);
    expect(await reader.ask('{ likedPosts { likeCount myReactions reactionCounts { count } } }')).toEqual({
      likedPosts: [{ likeCount: 2, myReactions: ['like'], reactionCounts: [{ count: 1 }] }],
    });
  });

  test('a notice carries its fields, for the subscriber', async () => {
    const { reader, author } = await followedPost();
    let isOpen = false;
    const client = createClient({
      url: app.url,
      headers: reader.headers,
      on: { connected: () => (isOpen = true) },
    });
    onTestFinished(() => client.dispose());
    const notice = client
      .iterate({ query: 'subscription { postAdded { node { text likeCount liked } } }' })
      .next();
    await until(() => isOpen);
    await app.pauseWorkers();
    await reader.ask(LIKE, { id: (await author.post('live')).id });
    await app.startWorkers();
    expect((await notice).value).toEqual({
      data: { postAdded: { node: { text: 'live', likeCount: 1, liked: true } } },
    });
  });

  test.each([
    ['a block', ({ author, reader }) => author.act('block', reader)],
    ['deletion', ({ author, id }) => author.deletePost({ id })],
    ['suspension', ({ author }) => app.staff.suspend(author)],
    [
      'removal from a private account',
      ({ author, reader }) =>
        author.update({ isPrivate: true }).then(() => author.act('removeFollower', reader)),
    ],
  ])('a post hidden by %s stays hidden through it', async (_name, hide) => {
    const scene = await followedPost();
    const { reader, id } = scene;
    await reader.ask(LIKE, { id });
    expect(await reader.ask('{ likedPosts { id likeCount } }')).toEqual({
      likedPosts: [{ id, likeCount: 1 }],
    });
    await hide(scene);
    for (const fields of ['text', 'id likeCount', 'likeCount', '__typename']) {
      expect(await reader.ask(`{ likedPosts { ${fields} } }`)).toEqual({ likedPosts: [null] });
      expect(await reader.ask(`{ post(id: "${id}") { ${fields} } }`)).toEqual({ post: null });
    }
    await expect(reader.ask(LIKE, { id })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(await reader.ask(UNLIKE, { id })).toEqual({ unlike: null });
    expect(await reader.ask('{ likedPosts { id } }')).toEqual({ likedPosts: [] });
  });

  test('it knows the subject that the service key acts as, and refuses a caller with no account', async () => {
    const { reader, id } = await followedPost();
    const backend = new Client(app.url, {
      authorization: `Bearer ${SERVICE_KEY}`,
      'fanline-subject': reader.subject,
    });
    await backend.ask(LIKE, { id });
    expect(await reader.ask('{ likedPosts { id } }')).toEqual({ likedPosts: [{ id }] });
    await expect(app.signedOut.ask(LIKE, { id })).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    const newcomer = await app.signIn('newcomer');
    await expect(newcomer.ask(LIKE, { id })).rejects.toMatchObject({ code: 'ACCOUNT_REQUIRED' });
  });
});

test('Fanline starts without it, adds it when it comes up, and still serves posts when it goes down', async () => {
  const port = await freePort();
  const app = await startApp(withLikes(port));
  const author = await app.signUp('author');
  await author.post('hello');
  expect(await author.wholeFeed()).toEqual(['hello']);
  await expect(author.ask(FEED)).rejects.toMatchObject({ code: 'GRAPHQL_VALIDATION_FAILED' });

  const stopLikes = await startLikes(app, port);
  onTestFinished(stopLikes);
  expect(nodes((await author.ask(FEED)).feed)).toEqual([{ text: 'hello', likeCount: 0, liked: false }]);

  await stopLikes();
  const { data, errors } = await author.send(FEED);
  expect(nodes(data.feed)).toEqual([{ text: 'hello', likeCount: null, liked: null }]);
  expect(errors).toMatchObject([{ extensions: { code: 'UNAVAILABLE' } }]);
  expect((await fetch(new URL('/readyz', app.url))).status).toBe(200);
});
