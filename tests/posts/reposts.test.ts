import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { ofPost } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { load } from '../transfer/files.ts';

const app = useApp({ FANOUT_THRESHOLD: '3' });
const FEED = 'feed LIST()';
const HOUR_MS = 3_600_000;
const hoursAgo = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();

test('a post that five followed accounts repost shows once, at the first repost', async () => {
  const [reader, ...friends] = await readerFollowing(app, ...Array(5).fill('friend'));
  const post = await (await app.signUp('stranger')).post('viral');
  for (const [index, friend] of friends.entries())
    await friend.mark('repost', post).then(() => friend.post(`after ${index}`));
  await app.drain();
  for (const first of [1, 20])
    expect(await reader.entries(FEED, first)).toEqual(
      [4, 3, 2, 1, 0].map((index) => `after ${index}`).concat(`viral via ${friends[0].handle}`),
    );
});

test('undoing a repost takes away only that entry, and the next one appears', async () => {
  const [reader, ann, bob] = await readerFollowing(app, 'ann', 'bob');
  const own = await ann.post('by ann');
  await bob.mark('repost', own).then(() => bob.mark('undoRepost', own));
  const other = await (await app.signUp('stranger')).post('by a stranger');
  for (const friend of [ann, bob]) await friend.mark('repost', other);
  await app.drain();
  await app.pauseWorkers();
  await ann.mark('undoRepost', other);
  expect(await reader.entries(FEED)).toEqual([`by a stranger via ${bob.handle}`, 'by ann']);
});

test.each([
  ['few', 0, 0],
  ['more than the reader follows', 60, 0],
  ['many, but fewer than the reader follows', 60, 80],
])('an entry hides reposts for a day after it, with %s reposts in all', async (_title, crowd, follows) => {
  const [reader, author, ...friends] = await readerFollowing(app, 'author', ...Array(4).fill('friend'));
  const post = await app.backendFor(author).post('old', { createdAt: hoursAgo(100) });
  const rows = [
    ...[80, 50, 30, 5].map((hours, index) => [friends[index].subject, hours]),
    ...Array.from({ length: crowd }, (_, index) => [`crowd_${author.handle}_${index}`, 6 + index]),
  ].map(([user, hours]) => `${user},${post.id},${hoursAgo(hours)}`);
  const followed = Array.from({ length: follows }, (_, index) => `${reader.subject},quiet_${index}\n`);
  await load(app, 'follows', `follower,followee\n${followed.join('')}`);
  await load(app, 'reposts', `user,post,created_at\n${rows.join('\n')}`);
  const via = (index) => `old via ${friends[index].handle}`;
  expect(await reader.entries(FEED, 1)).toEqual([via(3), via(1), 'old']);
  expect(await reader.entries('feed LIST(order: RANKED)')).toEqual([via(3), via(1), 'old']);
  await reader.act('mute', friends[1]);
  expect(await reader.entries(FEED)).toEqual([via(3), via(2), 'old']);
  await reader.act('mute', author);
  expect(await reader.entries(FEED)).toEqual([]);
});

test.runIf(CAN_COUNT_STATEMENTS)(
  'passing over 600 reposts of one moment reads a few rows for each',
  async () => {
    const [reader, stranger] = await app.signUpAll('reader', 'stranger');
    const post = await stranger.post('viral');
    const lines = (lineOf) => Array.from({ length: 600 }, (_, index) => lineOf(`echo${index}`)).join('\n');
    await load(app, 'follows', `follower,followee\n${lines((fan) => `${reader.subject},${fan}`)}`);
    await load(app, 'reposts', `user,post,created_at\n${lines((fan) => `${fan},${post.id},2024-01-01`)}`);
    await app.pauseWorkers();
    const statements = await statementsOf(async () => expect(await reader.wholeFeed(20)).toEqual(['viral']));
    expect(statements.length).toBeLessThan(100);
    expect(statements.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan(600 * 8);
  },
);

test('a repost has its own time in the feed, is new to others, and can be left out', async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const post = await app
    .backendFor(await app.signUp('stranger'))
    .post('old', { createdAt: hoursAgo(48), kind: 'run' });
  const { headCursor } = await reader.feed();
  const startedAt = Date.now();
  await friend.mark('repost', post);
  await app.drain();
  const [edge] = await reader.edges('feed LIST(kinds: "run")', 'enteredAt repostedBy { id } node { id }');
  expect(edge).toEqual({
    enteredAt: expect.toSatisfy((at) => Date.parse(at) >= startedAt),
    repostedBy: { id: friend.id },
    node: { id: post.id },
  });
  const counts = `{ all: newPostCount(since: "${headCursor}") none: newPostCount(since: "${headCursor}", reposts: false) }`;
  expect([await reader.ask(counts), await friend.ask(counts)]).toEqual([
    { all: 1, none: 0 },
    { all: 0, none: 0 },
  ]);
  expect(await reader.entries('feed LIST(reposts: false)')).toEqual([]);
});

test("one's own repost shows at once, a repeat changes nothing, and undoing works on a hidden post", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('hello');
  await app.pauseWorkers();
  const fields = 'repostCount repostedByMe reposters { edges { node { id } } }';
  for (let round = 0; round < 2; round++)
    expect(await fan.mark('repost', post, { fields })).toEqual({
      repostCount: 1,
      repostedByMe: true,
      reposters: { edges: [{ node: { id: fan.id } }] },
    });
  expect(await fan.entries(FEED)).toEqual([`hello via ${fan.handle}`]);
  await author.act('block', fan);
  expect(await fan.mark('undoRepost', post)).toBeNull();
  await app.startWorkers().then(() => app.drain());
  expect(await author.viewPost(post, 'repostCount')).toEqual({ repostCount: 0 });
  expect(await app.sql('SELECT FROM posts WHERE author_id = $1', fan.rowId)).toEqual([]);
});

test('only a public post of a public account can be reposted', async () => {
  const [author, shy, fan] = await app.signUpAll('author', 'shy', 'fan');
  await Promise.all([fan.follow(author), fan.follow(shy)]);
  await shy.update({ isPrivate: true });
  const seen = [
    await author.post('a', { audience: 'FOLLOWERS' }),
    await shy.post('b'),
    await author.reply(await author.post('c'), 'd'),
  ];
  for (const post of seen)
    await expect(fan.mark('repost', post)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(fan.mark('repost', await author.post('e', { audience: 'ONLY_ME' }))).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});

test("a private account's repost is known to its followers and to the post's author", async () => {
  const [author, shy, fan, stranger] = await app.signUpAll('author', 'shy', 'fan', 'stranger');
  await fan.follow(shy);
  await shy.update({ isPrivate: true });
  const post = await author.post('hello');
  await shy.mark('repost', post);
  await app.drain();
  const lists = await Promise.all(
    [author, fan, stranger].map((viewer) => viewer.people(ofPost(post, 'reposters'))),
  );
  expect(lists).toEqual([[shy.handle], [shy.handle], []]);
  await author.act('block', shy);
  expect(await fan.people(ofPost(post, 'reposters'))).toEqual([]);
});
