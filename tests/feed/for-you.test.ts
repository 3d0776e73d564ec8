import { fileURLToPath } from 'node:url';
import { cursorParts, encodeCursor, ID_TIME_SHIFT } from '@fanline/platform';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startApp, useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { Client } from '../support/client.ts';
import { launchHere } from '../support/launch.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { load } from '../transfer/files.ts';

const HOUR_MS = 3_600_000;
const fileOf = (name) => fileURLToPath(new URL(name, import.meta.url));

async function page(client, variables) {
  const query = `query ($first: Int, $after: String) { forYou(first: $first, after: $after) {
    edges { reason node { id text } } pageInfo { hasNextPage endCursor } } }`;
  const { edges, pageInfo } = (await client.ask(query, variables)).forYou;
  return {
    ...pageInfo,
    posts: edges.map(({ node }) => node),
    lines: edges.map(({ node, reason }) => `${node.text} ${reason}`),
  };
}
const whole = async (client, after) => (await page(client, { first: 100, after })).lines;
const postAgo = (app, author, text, hours, more) =>
  app.backendFor(author).post(text, { createdAt: new Date(Date.now() - hours * HOUR_MS), ...more });

/** A cursor before the first post of a new ranking. */
const startOfScroll = async (client) =>
  encodeCursor('for-you', cursorParts('for-you', (await page(client, { first: 1 })).endCursor)[0], 0);

/** Gives the posts that many reactions each, from imported accounts. */
const react = (app, posts, count, hoursAgo = 0) =>
  load(
    app,
    'reactions',
    [
      'user,post,created_at',
      ...posts.flatMap(({ id }) =>
        Array.from({ length: count }, (_, n) => `crowd${n},${id},${Date.now() - hoursAgo * HOUR_MS}`),
      ),
    ].join('\n'),
  );

test('each post comes once with its reason, and what is not for the reader does not', async () => {
  const app = await startApp({ REACTION_KINDS: 'like,wow' });
  const [reader, friend] = await readerFollowing(app, 'friend');
  const [stranger, muted, blocker] = await app.signUpAll('stranger', 'muted', 'blocker');
  const shy = await app.signUp('shy', { isPrivate: true });
  await Promise.all([reader.act('mute', muted), blocker.act('block', reader), friend.follow(stranger)]);
  await friend.follow(shy).then(() => shy.act('acceptFollowRequest', friend));
  const [liked, reposted, open] = await Promise.all(
    ['liked', 'reposted', 'open'].map((text) => stranger.post(text)),
  );
  const others = await Promise.all([
    friend.post('followed', { audience: 'FOLLOWERS' }),
    stranger.post('restricted', { audience: 'FOLLOWERS' }),
    stranger.reply(open, 'reply'),
    ...[reader, muted, blocker, shy].map((author) => author.post('not for the reader')),
  ]);
  for (const post of [liked, reposted, ...others]) await friend.mark('react', post, { kind: 'wow' });
  await Promise.all([reposted, others[3]].map((post) => friend.mark('repost', post))).then(() => app.drain());
  expect((await whole(reader)).toSorted()).toEqual([
    'followed FOLLOWED',
    'liked LIKED_BY_FOLLOWED',
    'open POPULAR',
    'reposted FOLLOWED',
  ]);
});

test('the built-in score weighs engagement, age, following and repeated authors, by its settings', async () => {
  const app = await startApp({}, { split: false });
  const [reader, a, b, c] = await readerFollowing(app, 'a', 'b', 'c');
  await postAgo(app, a, 'new', 0.1);
  await postAgo(app, a, 'second by one author', 0.2);
  await postAgo(app, b, 'older', 4);
  await postAgo(app, await app.signUp('stranger'), 'unfollowed', 0);
  await react(app, [await postAgo(app, c, 'a day old, with 30 likes', 24)], 30, 23).then(() => app.drain());
  const orderWith = async (settings) => {
    const gateway = await app.launchGateway(settings);
    onTestFinished(() => gateway.stop());
    return (await page(new Client(`${gateway.url}/graphql`, reader.headers))).posts
      .map(({ text }) => text.split(/\W/)[0])
      .join(' ');
  };
  expect(await orderWith({})).toBe('a new older second unfollowed');
  expect(await orderWith({ FOR_YOU_HALF_LIFE_HOURS: '2' })).toBe('new second unfollowed older a');
  expect(
    await orderWith({
      FOR_YOU_REACTION_WEIGHT: '0',
      FOR_YOU_UNFOLLOWED_WEIGHT: '1',
      FOR_YOU_SAME_AUTHOR_WEIGHT: '1',
    }),
  ).toBe('unfollowed new second older a');
});

test('a scroll has 400 candidates at most, each once while scores move, and a new account gets a full page', async () => {
  const app = await startApp();
  const [reader, friend] = await readerFollowing(app, 'friend');
  const posts = (author, count) =>
    Array.from({ length: count }, (_, n) => `${author},${Date.now() - (n + 1) * 60_000},post ${n}`);
  await load(
    app,
    'posts',
    ['author,created_at,text', ...posts(friend.subject, 320), ...posts('stranger', 600)].join('\n'),
  );
  expect((await page(await app.signUp('new'))).lines).toEqual(
    Array(20).fill(expect.stringMatching(/POPULAR$/)),
  );

  const first = await page(reader);
  const rest = async () => {
    const all = [];
    for (let last = first; last.hasNextPage; all.push(...last.posts))
      last = await page(reader, { first: 100, after: last.endCursor });
    return all;
  };
  const before = await rest();
  await react(app, [...first.posts.slice(-3), ...before.slice(-3)], 50);
  await friend.post('newer').then(() => app.drain());
  expect(await rest()).toEqual(before);
  expect(new Set([...first.posts, ...before].map(({ id }) => id)).size).toBe(400);
  expect((await page(reader)).posts).not.toEqual(first.posts);
});

test('a new account gets its page behind a flood of restricted posts, and of one author whom it blocks', async () => {
  const app = await startApp();
  const posts = (count, start, author, audience) =>
    Array.from({ length: count }, (_, n) => `${author(n)},${start + n},text,${audience}`);
  const rows = [
    ...posts(30, 1.5e9, (n) => `author${n}`, 'public'),
    ...posts(600, 1.6e9, () => 'loud', 'public'),
    ...posts(11_000, 1.7e9, () => 'closed', 'followers'),
  ];
  await load(app, 'posts', ['author,created_at,text,audience', ...rows].join('\n'));
  const reader = await app.signUp('new');
  await reader.act('block', await app.signInExisting('loud'));
  expect(await whole(reader)).toHaveLength(30);
});

test('an old post with many reactions today is popular, ahead of the newest', async () => {
  const app = await startApp({ FOR_YOU_HALF_LIFE_HOURS: '10000' });
  const rows = Array.from({ length: 600 }, (_, n) => `author${n},${Date.now() - n},recent`);
  await load(app, 'posts', ['author,created_at,text', ...rows].join('\n'));
  await react(app, [await postAgo(app, await app.signUp('old'), 'classic', 500)], 11);
  expect((await page(await app.signUp('new'))).lines[0]).toBe('classic POPULAR');
});

test("today's rising post is popular among a thousand that had more reactions yesterday", async () => {
  const app = await startApp();
  const rows = Array.from(
    { length: 1000 },
    (_, n) => `author${n % 100},${Date.now() - 40 * HOUR_MS - n},old`,
  );
  await load(app, 'posts', ['author,created_at,text', ...rows].join('\n'));
  await app.sql(
    `INSERT INTO marker_days SELECT author_id, id, extract(epoch FROM now())::int / 86400 - 1, 21, 0, 'like' FROM posts`,
  );
  await react(app, [await postAgo(app, await app.signUp('author'), 'rising', 1)], 20);
  expect((await page(await app.signUp('new'))).lines[0]).toBe('rising POPULAR');
});

test('a ranking has the reactions and the suspensions since the one before', async () => {
  const app = await startApp();
  const [reader, friend] = await readerFollowing(app, 'friend');
  const post = await (await app.signUp('stranger')).post('post');
  const reasons = [];
  for (const change of [
    () => friend.mark('react', post),
    () => app.staff.suspend(friend),
    () => app.staff.suspend(friend, false),
    () => friend.mark('unreact', post),
  ]) {
    await whole(reader);
    await change().then(() => app.drain());
    reasons.push(...(await whole(reader)));
  }
  expect(reasons).toEqual([
    'post LIKED_BY_FOLLOWED',
    'post POPULAR',
    'post LIKED_BY_FOLLOWED',
    'post POPULAR',
  ]);
});

test.runIf(CAN_COUNT_STATEMENTS)(
  "a full ranking reads the reader's own rows in a few statements, and no others",
  async () => {
    const app = await startApp({}, { workers: false });
    const reader = await app.signUp('reader');
    const rows = Array.from({ length: 600 }, (_, n) => `author${n % 200},${Date.now() - n},recent`);
    await load(app, 'posts', ['author,created_at,text', ...rows].join('\n'));
    const follows = Array.from({ length: 120 }, (_, n) => `${reader.subject},author${n}`);
    await load(app, 'follows', ['follower,followee', ...follows].join('\n'));
    await page(reader);
    const statements = await statementsOf(() => page(reader));
    // The popular posts are found again every ten seconds.
    const forReader = statements.filter(({ name }) => !/most-marked|newest-public/.test(name));
    const shared = forReader.filter(({ name }) => !name?.startsWith('own-reads'));
    expect(shared.filter(({ text }) => /FROM (posts|users|marks|marker_counts)\b/.test(text))).toEqual([]);
    expect(forReader.length).toBeLessThanOrEqual(10);
  },
);

describe('a later page', () => {
  const app = useApp();

  test.each([
    ['an undone reaction', (s) => s.friend.mark('unreact', s.liked), ['followed FOLLOWED', 'liked POPULAR']],
    ['a suspension', (s) => app.staff.suspend(s.friend), ['liked POPULAR']],
    ['a block', (s) => s.friend.act('block', s.reader), ['liked POPULAR']],
    ['a mute', (s) => s.reader.act('mute', s.friend), ['liked POPULAR']],
    ['an unfollow', (s) => s.reader.act('unfollow', s.friend), ['liked POPULAR']],
    ['a muted word', (s) => s.reader.muteWord('liked'), ['followed FOLLOWED']],
    ['a reaction of the reader', (s) => s.reader.mark('react', s.liked), ['followed FOLLOWED']],
    ['asking to see less', (s) => s.reader.mark('showLess', s.liked), ['followed FOLLOWED']],
    ['going private', (s) => s.stranger.update({ isPrivate: true }), ['followed FOLLOWED']],
  ])('takes in %s at once, and its reasons tell of no hidden reaction', async (_name, revoke, left) => {
    const [reader, friend] = await readerFollowing(app, 'friend');
    const stranger = await app.signUp('stranger');
    const [liked, followed] = [await stranger.post('liked'), await friend.post('followed')];
    await friend.mark('react', liked).then(() => app.pauseWorkers());
    const after = await startOfScroll(reader);
    const own = async (cursor) => {
      const { posts, lines } = await page(reader, { first: 100, after: cursor });
      return lines.filter((_line, at) => [liked.id, followed.id].includes(posts[at].id)).toSorted();
    };
    expect(await own(after)).toEqual(['followed FOLLOWED', 'liked LIKED_BY_FOLLOWED']);
    await revoke({ reader, friend, stranger, liked });
    expect(await own(after)).toEqual(left);
    expect((await own()).join()).not.toContain('LIKED_BY_FOLLOWED');
  });

  test("is EXPIRED_CURSOR after 30 minutes, for another account, and behind 20 of the reader's newer rankings", async () => {
    const [reader, author] = await readerFollowing(app, 'author');
    await author.post('one');
    const after = await startOfScroll(reader);
    const expectExpired = (client, cursor) =>
      expect(whole(client, cursor)).rejects.toMatchObject({ code: 'EXPIRED_CURSOR' });
    await expectExpired(author, after);
    await expect(whole(reader, 'nonsense')).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'after' });
    expect(await whole(reader, encodeCursor('for-you', cursorParts('for-you', after)[0], 2n ** 62n))).toEqual(
      [],
    );

    const { redis } = app.platform;
    const key = `${app.config.STORE_PREFIX}:for-you:${reader.rowId}`;
    const old = BigInt(Date.now() - 31 * 60_000) << ID_TIME_SHIFT;
    await redis.hset(key, String(old), (await redis.hvalsBuffer(key))[0]);
    await expectExpired(reader, encodeCursor('for-you', old, 0));
    for (let ranking = 0; ranking < 19; ranking++) await page(reader, { first: 1 });
    expect(await whole(reader, after)).not.toEqual([]);
    await page(reader, { first: 1 });
    await expectExpired(reader, after);
    expect([await redis.hlen(key), (await redis.ttl(key)) > 0]).toEqual([20, true]);
  });

  test('is UNAVAILABLE with Redis down, while the first is still served', async () => {
    const [reader, author] = await readerFollowing(app, 'author');
    await author.postMany('down', 2);
    const service = await launchHere(['gateway', 'users', 'posts', 'feed', 'activity'], {
      ...app.settings,
      REDIS_URL: `redis://127.0.0.1:${await freePort()}`,
      LOG_LEVEL: 'silent',
    });
    onTestFinished(() => service.stop());
    const client = new Client(`${service.url}/graphql`, reader.headers);
    const { lines, endCursor } = await page(client, { first: 1 });
    expect(lines).toEqual(['down 2 FOLLOWED']);
    await expect(whole(client, endCursor)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    expect(await client.ask('mutation { markSeen(postIds: ["p1_1"]) { accepted } }')).toEqual({
      markSeen: { accepted: 0 },
    });
  });
});

describe("an app's own score", () => {
  const app = useApp({ RANKER: fileOf('scorer.js'), LOG_LEVEL: 'silent' });
  const topOf = async (reader) => (await page(reader, { first: 2 })).posts.map(({ text }) => text);

  test('orders the candidates by what it is given of them and of the reader', async () => {
    const [reader, author] = await readerFollowing(app, 'author');
    const run = await postAgo(app, author, 'run', 3, { kind: 'run', data: { rank: 2 } });
    await Promise.all([
      author.post('best', { data: { rank: 3 } }),
      author.reply(run, 'a'),
      react(app, [run], 2),
    ]);
    await reader.update({ data: { way: 'byData' } }).then(() => app.drain());
    await expect.poll(() => topOf(reader)).toEqual(['best', 'run']);
    const expects = JSON.stringify([
      reader.subject,
      'run',
      { reactions: 2, replies: 1, reposts: 0 },
      'FOLLOWED',
      true,
      3,
    ]);
    await reader.update({ data: { way: 'expecting', expects } });
    await expect.poll(() => topOf(reader)).toEqual(['run', 'best']);
    const [liked, unwanted] = [await author.post('liked'), await author.post('unwanted')];
    await Promise.all([
      reader.mark('react', liked),
      reader.mark('showLess', unwanted),
      react(app, [liked], 1),
    ]);
    await reader
      .update({ data: { way: 'expectingSignals', expects: '[2,2,1,1,1]' } })
      .then(() => app.drain());
    await expect.poll(() => topOf(reader)).toEqual(['run', 'best']);
    expect((await reader.feed({ order: 'RANKED' })).edges).toHaveLength(4);
  });

  test.each(['throw', 'hang', 'drop', 'nan', 'nothing'])(
    'gives way to the built-in one when it fails (%s)',
    async (way) => {
      const [reader, author] = await readerFollowing(app, 'author');
      await Promise.all([reader.update({ data: { way } }), author.post(way)]).then(() => app.drain());
      const failures = await app.growth('fanline_ranker_failures_total', async () =>
        expect(await topOf(reader)).toContain(way),
      );
      expect(failures).toBe(1);
    },
  );

  test('a ranker with only `rank` leaves For you to the built-in score', async () => {
    const own = await startApp({ RANKER: fileOf('ranker.js') });
    await (await own.signUp('author')).post('throw');
    expect(await whole(await own.signUp('reader'))).toEqual(['throw POPULAR']);
    expect(await own.metric('fanline_ranker_failures_total')).toBe(0);
  });
});
