import { expect, test, vi } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { texts } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({ TIMELINE_CAP: '20', FANOUT_THRESHOLD: '3' });
const following = (...names) => readerFollowing(app, ...names);

test.runIf(CAN_COUNT_STATEMENTS)('the store calls for a page do not grow with its size', async () => {
  const [reader, ...authors] = await following(...Array.from({ length: 18 }, () => 'author'));
  for (const author of authors) await author.post('hello');
  await app.drain();
  await app.pauseWorkers();
  const { redis } = app.services.gateway.platform;
  const callsFor = async (first, author) => {
    const commands = vi.spyOn(redis, 'sendCommand');
    const statements = await statementsOf(async () => {
      const { feed } = await reader.ask(
        `{ feed(first: ${first}) { edges { node { text author { ${author} } } } } }`,
      );
      expect(feed.edges).toHaveLength(first);
    });
    const calls = [statements.length, commands.mock.calls.length];
    commands.mockRestore();
    return calls;
  };
  const [few, many] = [await callsFor(2, 'handle'), await callsFor(16, 'handle')];
  expect(many[0]).toBeLessThanOrEqual(few[0]);
  // With the shared rows in memory, it reads the journal, and then the reader's own rows.
  expect(await callsFor(16, 'handle')).toEqual([2, 1]);
  const rich = 'handle followerCount postCount relationship { following }';
  await callsFor(16, rich);
  expect(await callsFor(16, rich)).toEqual(await callsFor(2, rich));
});

test.runIf(CAN_COUNT_STATEMENTS)('the statements for a page do not grow with hidden authors', async () => {
  const countWith = async (hidden) => {
    const [reader, friend] = await following('friend');
    const written = await friend.postMany('friend', 3);
    await app.drain();
    const subjects = Array.from({ length: hidden }, (_, index) => `hidden_${hidden}_${index}`);
    const now = Date.now();
    await importRows(app.config, {
      users: subjects.map((subject) => ({ subject, suspended: true })),
      follows: subjects.map((followee) => ({ follower: reader.subject, followee })),
      posts: subjects.map((author) => ({ author, created_at: now, text: 'hidden' })),
    });
    await app.stopWorkers();
    const read = async () => expect(texts(await reader.feed({ first: 1 }))).toEqual([written[0]]);
    await read();
    const { length } = await statementsOf(read);
    await app.startWorkers();
    return length;
  };
  const [few, many] = [await countWith(300), await countWith(900)];
  expect([many, few < 12]).toEqual([few, true]);
});

test('a page shows a change by hand once that is in the journal', async () => {
  const [reader, author] = await following('author');
  await author.postMany('post', 3);
  await app.drain();
  const query = '{ feed(first: 1) { edges { node { text author { displayName } } } } }';
  const read = async () => (await reader.ask(query)).feed.edges[0].node;
  const served = await app.growth(TIMELINE_READS, async () => {
    expect((await read()).text).toBe('post 3');
    await app.sql(`UPDATE posts SET text = 'changed' WHERE author_id = $1`, author.rowId);
    expect((await read()).text).toBe('changed');
    await app.sql(`UPDATE users SET display_name = 'Renamed' WHERE id = $1`, author.rowId);
    expect(await read()).toEqual({ text: 'changed', author: { displayName: 'Renamed' } });
  });
  expect(served).toBe(3);
});

test('newPostCount counts posts by others above a headCursor, up to 100', async () => {
  const [reader, friend, muted] = await following('friend', 'muted');
  const count = async (since) =>
    (await reader.ask('query ($since: String!) { newPostCount(since: $since) }', { since })).newPostCount;
  const empty = (await reader.feed()).headCursor;
  await friend.postMany('old', 3);
  await app.drain();
  const first = await reader.feed({ first: 1 });
  expect((await reader.feed({ first: 0 })).headCursor).toBe(first.headCursor);
  expect((await reader.feed({ after: first.pageInfo.endCursor })).headCursor).toBe(first.headCursor);
  expect([await count(empty), await count(first.headCursor)]).toEqual([3, 0]);
  await reader.act('mute', muted);
  await Promise.all([reader.post('own'), muted.post('muted'), friend.postMany('new', 2)]);
  await app.drain();
  expect(await count(first.headCursor)).toBe(2);
  await Promise.all(Array.from({ length: 110 }, () => friend.post('more')));
  await app.drain();
  expect(await count(first.headCursor)).toBe(100);
  await expect(count('nonsense')).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'since' });
});

test('feedEdge has the cursor that the feed gives the post, and is null outside the feed', async () => {
  const [reader, friend] = await following('friend');
  const stranger = await app.signUp('stranger');
  const post = await friend.post('hello');
  const edgeFor = async (client) =>
    (await client.ask('query ($id: ID!) { post(id: $id) { feedEdge { cursor node { text } } } }', post)).post
      .feedEdge;
  expect(await edgeFor(reader)).toEqual({
    cursor: (await reader.feed()).edges[0].cursor,
    node: { text: 'hello' },
  });
  await reader.act('mute', friend);
  expect([
    await edgeFor(reader),
    await edgeFor(stranger),
    await edgeFor(app.signedOut),
    await edgeFor(app.staff),
  ]).toEqual([null, null, null, null]);
});

test('a feed needs a token, an account, a size from 0 to 100 and a cursor of its own', async () => {
  const reader = await app.signUp('reader');
  await expect(app.signedOut.feed()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect((await app.signIn('nobody')).feed()).rejects.toMatchObject({ code: 'ACCOUNT_REQUIRED' });
  for (const first of [-1, 101, 1e6])
    await expect(reader.feed({ first })).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'first' });
  for (const cursor of ['', 'x', 'user:1:1', 'post:1', 'post:-1:1', 'post:9223372036854775808:1']) {
    await expect(reader.feed({ after: Buffer.from(cursor).toString('base64url') })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'after',
    });
  }
});
