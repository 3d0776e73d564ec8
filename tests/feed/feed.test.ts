import { timelineKey } from '@fanline/feed';
import { describe, expect, test, vi } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { allPages, nodes, texts } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({ TIMELINE_CAP: '20', FANOUT_THRESHOLD: '3' });
const WRITES = 'fanline_timeline_writes_per_post_sum';

async function following(...names) {
  const [reader, ...authors] = await app.signUpAll('reader', ...names);
  for (const author of authors) await reader.follow(author);
  await app.drain();
  await reader.feed();
  return [reader, ...authors];
}

async function makeCelebrity(author) {
  const fans = await app.signUpAll('fan', 'fan', 'fan');
  for (const fan of fans) await fan.follow(author);
  await app.drain();
  return fans;
}

const postedWith = (author, text) => app.growth(WRITES, () => author.post(text).then(() => app.drain()));

describe('delivery', () => {
  test('an ordinary post is pushed, a celebrity post is not, and the timeline serves both in order', async () => {
    const [reader, friend, star] = await following('friend', 'star');
    await makeCelebrity(star);
    const expected = [];
    for (let round = 0; round < 6; round++) {
      expect(await postedWith(friend, `friend ${round}`)).toBe(1);
      expect(await postedWith(star, `star ${round}`)).toBe(0);
      await reader.post(`own ${round}`);
      expected.unshift(`own ${round}`, `star ${round}`, `friend ${round}`);
    }
    const served = await app.growth(TIMELINE_READS, async () =>
      expect(texts(await reader.feed({ first: 5 }))).toEqual(expected.slice(0, 5)),
    );
    expect(served).toBe(1);
    expect(await reader.wholeFeed(4)).toEqual(expected);
  });

  test('crossing the threshold either way loses and repeats nothing', async () => {
    const [reader, author] = await following('author');
    const small = await author.postMany('small', 4);
    await app.drain();
    const fans = await makeCelebrity(author);
    const big = await author.postMany('big', 4);
    await app.drain();
    for (const fan of fans) await fan.act('unfollow', author);
    await app.drain();
    expect(await postedWith(author, 'small again')).toBe(1);
    expect(await reader.wholeFeed(2)).toEqual(['small again', ...big, ...small]);
  });

  test('pulled posts are found when very many pulled authors are active', async () => {
    const [reader, friend, star] = await following('friend', 'star');
    await makeCelebrity(star);
    const pushed = await friend.postMany('friend', 5);
    await star.post('star');
    await app.drain();
    await app.sql('INSERT INTO pull_authors SELECT n, 9000000000000000000 FROM generate_series(1, 300) AS n');
    const served = await app.growth(TIMELINE_READS, async () =>
      expect(texts(await reader.feed({ first: 3 }))).toEqual(['star', ...pushed.slice(0, 2)]),
    );
    expect(served).toBe(1);
    await app.sql('DELETE FROM pull_authors WHERE author_id <= 300');
  });

  test('the own post is in the feed at once, with no worker', async () => {
    const [reader, friend] = await following('friend');
    await friend.postMany('friend', 5);
    await app.drain();
    await app.pauseWorkers();
    await reader.post('mine');
    expect(texts(await reader.feed({ first: 2 }))).toEqual(['mine', 'friend 5']);
  });

  test('a feed is not falsely empty while the follow is still being worked on', async () => {
    const [reader] = await following();
    const author = await app.signUp('author');
    await app.pauseWorkers();
    await author.post('early');
    await reader.follow(author);
    expect(await reader.wholeFeed()).toEqual(['early']);
  });

  test('a new follow brings the older posts into the timeline', async () => {
    const [reader, friend] = await following('friend');
    const other = await app.signUp('other');
    const old = await friend.postMany('friend', 6);
    await other.post('other');
    await friend.post('friend last');
    await app.drain();
    await reader.follow(other);
    await app.drain();
    const served = await app.growth(TIMELINE_READS, async () =>
      expect(texts(await reader.feed({ first: 3 }))).toEqual(['friend last', 'other', old[0]]),
    );
    expect(served).toBe(1);
  });

  test.each(['follow', 'acceptFollowRequest'])(
    'the posts of an account are in the feed as soon as %s has answered, with no worker',
    async (mutation) => {
      const [reader, friend] = await following('friend');
      const other = await app.signUp('other', { isPrivate: mutation !== 'follow' });
      const old = await friend.postMany('friend', 6);
      await other.post('other');
      if (mutation !== 'follow') await reader.follow(other);
      await app.drain();
      expect(texts(await reader.feed({ first: 2 }))).toEqual(old.slice(0, 2));
      await app.pauseWorkers();
      await (mutation === 'follow' ? reader.follow(other) : other.act(mutation, reader));
      const served = await app.growth(TIMELINE_READS, async () =>
        expect(texts(await reader.feed({ first: 2 }))).toEqual(['other', old[0]]),
      );
      expect(served).toBe(1);
    },
  );

  test('a timeline expires when its reader stays away, and pushes neither keep nor revive it', async () => {
    const [reader, friend] = await following('friend');
    const key = timelineKey(app.config, reader.rowId);
    await app.platform.redis.expire(key, 500);
    expect(await postedWith(friend, 'one')).toBe(1);
    expect(await app.platform.redis.ttl(key)).toBeLessThanOrEqual(500);
    await reader.feed();
    expect(await app.platform.redis.ttl(key)).toBeGreaterThan(6 * 86_400);
    await app.platform.redis.pexpireat(key, 1);
    expect(await postedWith(friend, 'two')).toBe(0);
    expect(await app.platform.redis.exists(key)).toBe(0);
  });
});

describe('faults that other feeds have shipped', () => {
  test('the feed does not end at the cap of the cache', async () => {
    const [reader, author] = await following('author');
    const written = await author.postMany('post', 65);
    await app.drain();
    expect(await app.platform.redis.llen(timelineKey(app.config, reader.rowId))).toBe(21);
    expect(await reader.wholeFeed(7)).toEqual(written);
  });

  test('paging does not stop after filtering', async () => {
    const [reader, quiet, loud] = await following('quiet', 'loud');
    const written = await quiet.postMany('quiet', 5);
    await Promise.all(Array.from({ length: 200 }, (_, index) => loud.post(`loud ${index}`)));
    await app.drain();
    await reader.act('mute', loud);
    const page = await reader.feed({ first: 10 });
    expect([texts(page), page.pageInfo.hasNextPage]).toEqual([written, false]);
    await reader.act('unmute', loud);
    await app.staff.suspend(loud);
    expect(await reader.wholeFeed(2)).toEqual(written);
    await app.staff.suspend(loud, false);
    expect(await reader.wholeFeed(100)).toHaveLength(205);
  });

  test('a returning reader gets the whole feed', async () => {
    const [reader, a] = await following('a');
    const b = await app.signUp('b');
    const [ofB, ofA] = [await b.postMany('b', 3), await a.postMany('a', 10)];
    await app.drain();
    await app.platform.redis.pexpireat(timelineKey(app.config, reader.rowId), 1);
    await a.post('a again');
    await reader.follow(b);
    await app.drain();
    expect(await reader.wholeFeed(5)).toEqual(['a again', ...ofA, ...ofB]);
  });

  test('a reader who follows nobody gets an empty feed and one finished timeline', async () => {
    const reader = await app.signUp('reader');
    const fills = await app.growth('fanline_timeline_fills_total{result="finished"}', async () => {
      for (let read = 0; read < 3; read++)
        expect(await reader.feed()).toMatchObject({ edges: [], pageInfo: { hasNextPage: false } });
    });
    expect(fills).toBe(1);
  });

  test('500 posts at once keep their ids and order at any page size', async () => {
    const [reader, ...authors] = await following('a', 'b', 'c', 'd', 'e');
    const posts = await Promise.all(
      Array.from({ length: 500 }, (_, index) => authors[index % 5].post(`post ${index}`)),
    );
    await app.drain();
    const idsBy = async (first) =>
      nodes(await allPages((page) => reader.feed(page), first)).map((post) => post.id);
    const byOne = await idsBy(1);
    expect(byOne).toEqual(
      posts
        .map((post) => post.id)
        .toSorted()
        .toReversed(),
    );
    expect(await idsBy(3)).toEqual(byOne);
  });
});

describe('reading', () => {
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
    expect(await callsFor(2, 'handle')).toEqual([2, 1]);
    expect(await callsFor(16, 'handle')).toEqual([2, 1]);
    const rich = 'handle followerCount postCount relationship { following }';
    expect(await callsFor(16, rich)).toEqual(await callsFor(2, rich));
  });

  test.runIf(CAN_COUNT_STATEMENTS)('the statements for a page do not grow with hidden authors', async () => {
    const countWith = async (hidden) => {
      const [reader, friend] = await following('friend');
      const written = await friend.postMany('friend', 3);
      await app.drain();
      const subjects = Array.from({ length: hidden }, (_, index) => `hidden_${hidden}_${index}`);
      await importRows(app.config, {
        users: subjects.map((subject) => ({ subject, suspended: true })),
        follows: subjects.map((followee) => ({ follower: reader.subject, followee })),
        posts: subjects.map((author) => ({ author, created_at: Date.now(), text: 'hidden' })),
      });
      await app.stopWorkers();
      const read = async () => expect(texts(await reader.feed({ first: 1 }))).toEqual([written[0]]);
      await read();
      const { length } = await statementsOf(read);
      await app.startWorkers();
      return length;
    };
    const [few, many] = [await countWith(50), await countWith(300)];
    expect([many, few < 10]).toEqual([few, true]);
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
      (await client.ask('query ($id: ID!) { post(id: $id) { feedEdge { cursor node { text } } } }', post))
        .post.feedEdge;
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
});
