// `ways.test.ts` tries every way to a post that has expired.
import { afterAll, expect, test } from 'vitest';
import { readWhole } from '../../subgraphs/feed/src/timelines/compare.ts';
import { eventsOf } from '../support/activity.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { readerFollowing } from '../support/cast.ts';
import { ofSpace, ofUser, texts } from '../support/client.ts';
import { expireNow, FAR_OFF } from '../support/times.ts';

const app = useApp();
afterAll(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

test('an expired post is in no feed and only on its profile for its author, before a worker has seen it and after', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const space = await author.makeSpace('Page', { reading: 'EVERYONE' });
  await author.post('lasting');
  const story = await author.postIn(space, 'story #brief', { kind: 'story', expiresAt: FAR_OFF });
  await reader.mark('repost', story);
  const seenBy = (client) =>
    Promise.all([
      client.wholeFeed(),
      client.entries(ofUser(author, 'posts')),
      client.entries(ofUser(author, 'posts', 'kinds: ["story"]')),
      client.entries(ofSpace(space, 'feed')),
      client.entries('taggedPosts LIST(tag: "brief")'),
      client.viewPost(story),
    ]);
  await app.pauseWorkers();
  const [both, { text }] = [['story #brief', 'lasting'], story];
  expect(await seenBy(reader)).toEqual([both, both, [text], [text], [text], { text }]);
  await expireNow(app, story);
  for (const step of [async () => {}, () => app.startWorkers().then(() => app.drain())]) {
    await step();
    expect(await seenBy(reader)).toEqual([['lasting'], ['lasting'], [], [], [], null]);
    expect(await seenBy(author)).toEqual([['lasting'], both, [text], [], [], { text }]);
  }
  const counts = await Promise.all([reader, author].map((client) => client.view(author, 'postCount')));
  expect(counts).toEqual([{ postCount: 1 }, { postCount: 2 }]);
  await author.deletePost(story);
  expect(await author.view(author, 'postCount')).toEqual({ postCount: 1 });
});

test('a post expires by the clock, the backend is told once, and a retry still finds it', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const at = (ms) => new Date(Date.now() + ms).toISOString();
  // Backdating keeps the time valid however slow the request is.
  const input = { clientId: 'once', createdAt: at(-1000), expiresAt: at(300) };
  let post;
  const events = await eventsOf(app, async () => {
    post = await app.backendFor(author).post('brief', input);
    await expect.poll(() => reader.viewPost(post)).toBeNull();
  });
  expect(events.map(({ type, version }) => `${type} ${version}`)).toEqual([
    'post.created 1',
    'post.expired 2',
  ]);
  const { createdAt: _time, ...retry } = input;
  expect(await author.post('brief', retry)).toEqual(post);
  expect(await author.viewPost(post, 'expiresAt')).toEqual({ expiresAt: input.expiresAt });
  await expect(author.post('late', { expiresAt: input.expiresAt })).rejects.toThrow(
    'expiresAt must be in the future',
  );
});

test('a feed of stories reads none of the expired ones', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  await author.post('live', { kind: 'story', expiresAt: FAR_OFF });
  // More than one operation may pass over.
  await app.sql(
    `INSERT INTO posts (author_id, id, text, kind, expires_at, is_expired)
      SELECT $1, id, 'gone', 'story', now(), true FROM generate_series(1, 21000) AS id`,
    author.rowId,
  );
  await app.sql(
    'UPDATE post_counts SET count = count + 21000, for_author = 21000 WHERE user_id = $1',
    author.rowId,
  );
  await app.drain();
  expect(await reader.entries('feed LIST(kinds: ["story"])')).toEqual(['live']);
  expect(await reader.entries(ofUser(author, 'posts'))).toEqual(['live']);
  // The audit would find that these are not searchable.
  await app.sql('DELETE FROM posts WHERE author_id = $1 AND id <= 21000', author.rowId);
  await app.sql('UPDATE post_counts SET count = 1, for_author = 0 WHERE user_id = $1', author.rowId);
});

test('a timeline whose posts and reposts have mostly expired is filled anew, and serves full pages', async () => {
  const [reader, author, reposter] = await readerFollowing(app, 'author', 'reposter');
  const lasting = await author.postMany('lasting', 3);
  for (let count = 0; count < 3; count++)
    await reposter.mark('repost', await author.post('story', { expiresAt: FAR_OFF }));
  await app.drain();
  await app.sql(
    'UPDATE posts SET expires_at = CASE WHEN repost_id IS NULL THEN $2::timestamptz END, due_at = $2 WHERE author_id = ANY($1) AND due_at IS NOT NULL',
    [author.rowId, reposter.rowId],
    new Date(),
  );
  await app.drain();
  const served = await app.growth(TIMELINE_READS, async () =>
    expect(texts(await reader.feed({ first: 2 }))).toEqual(lasting.slice(0, 2)),
  );
  expect(served).toBe(1);
  expect((await readWhole(app.platform, reader.rowId)).entries).toHaveLength(3);
});
