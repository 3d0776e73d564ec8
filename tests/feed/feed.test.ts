import { timelineKey } from '@fanline/feed';
import { describe, expect, test } from 'vitest';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { allPages, nodes, texts } from '../support/client.ts';
import { IS_LONG } from '../support/long.ts';

const app = useApp({ TIMELINE_CAP: '20', FANOUT_THRESHOLD: '3' });
const WRITES = 'fanline_timeline_writes_per_post_sum';

const following = (...names) => readerFollowing(app, ...names);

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

  test.runIf(IS_LONG)('500 posts at once keep their ids and order at any page size', async () => {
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
