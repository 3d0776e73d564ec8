import { expect, test } from 'vitest';
import { eventsOf, inboxOf, unreadOf } from '../support/activity.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { readerFollowing } from '../support/cast.ts';
import { ofList, ofPost, ofUser } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { open } from '../support/streams.ts';

const app = useApp();

test('a muted word hides posts from every feed and the inbox at once, and leaves profiles and threads whole', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const list = await reader.makeList('all', author);
  const rest = `#${author.handle} @${reader.handle}`;
  const words = ['Cat!', 'c++ tips', '黒猫です', 'category'];
  for (const word of words) await author.post(`${word} ${rest}`);
  const root = await reader.post('my cat', { audience: 'FOLLOWERS', kind: 'own' });
  await reader.reply(root, 'cat').then(() => app.pauseWorkers());
  const firstWords = (all) =>
    all
      .filter((text) => text.endsWith(rest))
      .map((text) => text.slice(0, -rest.length - 1))
      .toSorted();
  const everywhere = async () =>
    [
      await reader.wholeFeed(),
      await reader.entries(ofList(list, 'feed')),
      await reader.entries(`taggedPosts LIST(tag: "${author.handle}")`),
      (await reader.edges('forYou LIST()', 'node { text }')).map(({ node }) => node.text),
      (await inboxOf(reader)).map((item) => item.split(': ')[1]),
    ].map(firstWords);

  for (const word of ['cat', 'c++', '猫']) await reader.muteWord(word);
  expect(await everywhere()).toEqual(Array(5).fill(['category']));
  expect(await unreadOf(reader)).toBe(1);
  expect(await reader.entries('feed LIST(kinds: "own")')).toEqual(['my cat']);
  expect(await reader.entries(ofUser(author, 'posts'))).toHaveLength(4);
  expect(await reader.entries(ofPost(root, 'thread'))).toEqual(['cat']);

  await Promise.all([reader.muteWord('CAT', false), reader.muteWord('c++', '2020-01-01T00:00:00Z')]);
  await app.sql(`UPDATE muted_words SET until = '2020-01-01' WHERE user_id = $1`, reader.rowId);
  expect(await everywhere()).toEqual(Array(5).fill(words.toSorted()));
});

test('it looks at a repost and at a quoted post, but tells nothing of a hidden one', async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const stranger = await app.signUp('stranger');
  await friend.follow(stranger);
  const [shown, hidden] = [await stranger.post('cat'), await stranger.post('cat', { audience: 'FOLLOWERS' })];
  await Promise.all([friend.mark('repost', shown), friend.post('of an open one', { quoteId: shown.id })]);
  await friend.post('of a hidden one', { quoteId: hidden.id }).then(() => app.drain());
  expect(await reader.wholeFeed()).toHaveLength(3);
  await reader.muteWord('cat');
  expect(await reader.wholeFeed()).toEqual(['of a hidden one']);
});

test('a word that is muted while someone listens stops their notices and notifications, and not those of others', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const streams = [reader, author].map((client) =>
    open('WebSocket', client, 'subscription { postAdded { node { text } } }'),
  );
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(2);
  await reader.muteWord('cat');
  const first = `cat @${reader.handle}`;
  expect(await eventsOf(app, () => author.post(first))).toMatchObject([{ type: 'post.created' }]);
  await author.post('dog');
  await expect
    .poll(() => streams.map(({ results }) => results.map(({ data }) => data.postAdded.node.text)))
    .toEqual([['dog'], [first, 'dog']]);
});

test('an account keeps up to 100 words, each once, and bad ones are refused by name', async () => {
  const me = await app.signUp('me');
  const until = '2999-01-01T00:00:00.000Z';
  await me.muteWord(' Tea ');
  expect(await me.muteWord('TEA', until)).toEqual([{ text: 'Tea', until }]);
  for (const text of ['', ' \u200B', 'a'.repeat(101), 'a\0', 'ﷺ'.repeat(100)])
    await expect(me.muteWord(text)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'text' });
  await expect(me.muteWord('a', 'soon')).rejects.toMatchObject({ field: 'until' });

  const outcomes = await Promise.allSettled(
    Array.from({ length: 105 }, (_, number) => me.muteWord(`word ${number}`)),
  );
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(6).fill('LIMIT_EXCEEDED'));
  expect(await me.muteWord('tea')).toHaveLength(100);
  expect(await me.muteWord('tea', '2020-01-01T00:00:00Z')).toHaveLength(99);
  expect(await me.muteWord('another')).toHaveLength(100);
  expect(await (await app.signUp('other')).ask('{ mutedWords { text } }')).toEqual({ mutedWords: [] });
});

test.runIf(CAN_COUNT_STATEMENTS)('a page takes no further statement for muted words', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  await author.postMany('post', 9);
  await app.pauseWorkers();
  const read = () => reader.feed({ first: 5 });
  await read();
  const { length } = await statementsOf(read);
  await reader.muteWord('cat');
  expect(
    await app.growth(TIMELINE_READS, async () => expect(await statementsOf(read)).toHaveLength(length)),
  ).toBe(1);
});

test('the audit renews a key that an earlier release stored', async () => {
  const reader = await app.signUp('reader');
  await reader.muteWord('spi\u200Bder');
  await app.sql(`UPDATE muted_words SET key = 'spi der' WHERE user_id = $1`, reader.rowId);
  expect(await differencesIn(app, { repair: true })).toMatchObject([{ kind: 'muted-words' }]);
  await reader.muteWord('spider', false);
  expect(await reader.ask('{ mutedWords { text } }')).toEqual({ mutedWords: [] });
});
