import { expect, test } from 'vitest';
import { eventsOf, inboxOf, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { useCheck } from '../support/moderation.ts';
import { load } from '../transfer/files.ts';

const app = useApp(await useCheck());

const setBell = (fan, author, notifiesOfPosts = true) => fan.updateFollow(author, { notifiesOfPosts });

async function fanAndAuthor() {
  const [fan, author] = await readerFollowing(app, 'author');
  await setBell(fan, author);
  return [fan, author];
}

/** The items that the author has caused, in the order of their texts. */
const itemsFrom = async (fan, author) =>
  (await app.drain().then(() => inboxOf(fan)))
    .map((item) => item.replace(` by ${author.handle}`, ''))
    .toSorted();

test('a bell tells of each post for followers, and of no reply, repost, SPACE post or backdated post', async () => {
  const [fan, author] = await fanAndAuthor();
  const space = await author.makeSpace('Town', { reading: 'EVERYONE', joining: 'OPEN' });
  const post = await author.post('a');
  await author.post('b', { audience: 'FOLLOWERS' });
  await author.postIn(space, 'c', { audience: 'PUBLIC' });
  await author.reply(post, 'reply');
  await author.mark('repost', post);
  await author.postIn(space, 'for the space', { audience: 'SPACE' });
  await app.backendFor(author).post('backdated', { createdAt: new Date(Date.now() - 1000) });
  await author.post('for others', { audience: 'CLOSE_FRIENDS' });
  expect(await itemsFrom(fan, author)).toEqual(['POSTED: a', 'POSTED: b', 'POSTED: c']);
  expect(await unreadOf(fan)).toBe(3);
  await fan.act('mute', author);
  expect(await inboxOf(fan)).toEqual([]);
});

test('a post that mentions or quotes someone gives them that item alone, even after an edit', async () => {
  const [fan, author] = await fanAndAuthor();
  const [own, edited] = [await fan.post('mine'), await author.post('plain')];
  const events = await eventsOf(app, async () => {
    await author.post(`@${fan.handle}`);
    await author.post('look', { quoteId: own.id });
    await author.updatePost(edited, { text: `now @${fan.handle}` });
  });
  expect(await itemsFrom(fan, author)).toEqual([
    `MENTIONED: @${fan.handle}`,
    `MENTIONED: now @${fan.handle}`,
    'QUOTED: look',
  ]);
  expect(events.filter(({ detail }) => detail === 'POSTED')).toEqual([]);
});

test('a post finds the bells that were on when it was written, however late the workers are', async () => {
  const [[early, author], late] = [await fanAndAuthor(), await app.signUp('late')];
  await late.follow(author);
  await app.pauseWorkers();
  await author.post('a');
  await setBell(late, author);
  await setBell(early, author);
  await author.post('b');
  await app.startWorkers();
  expect([await itemsFrom(early, author), await itemsFrom(late, author)]).toEqual([
    ['POSTED: a', 'POSTED: b'],
    ['POSTED: b'],
  ]);
  await setBell(late, author, false);
  await author.post('c');
  expect(await itemsFrom(late, author)).toEqual(['POSTED: b']);
});

test.each(['CLOSE_FRIENDS', 'ONLY_ME'])(
  'a post that is for %s when a worker comes to it shows once it is widened, and does not notify',
  async (audience) => {
    const [fan, author] = await fanAndAuthor();
    await app.pauseWorkers();
    const posts = [await author.post('a', { audience }), await author.post('b')];
    await author.updatePost(posts[1], { audience });
    await app.startWorkers();
    expect(await itemsFrom(fan, author)).toEqual([]);
    for (const post of posts) await author.updatePost(post, { audience: 'PUBLIC' });
    expect(await itemsFrom(fan, author)).toEqual(['POSTED: a', 'POSTED: b']);
    expect(await unreadOf(fan)).toBe(0);
  },
);

test('a held post notifies when it is released, and not again after a held edit', async () => {
  const [[fan, author], late] = [await fanAndAuthor(), await app.signUp('late')];
  const post = await author.post('HOLD');
  expect(await itemsFrom(fan, author)).toEqual([]);
  await late.follow(author).then(() => setBell(late, author));
  const notified = async (work) =>
    (await eventsOf(app, work)).filter(({ detail }) => detail === 'POSTED').map(({ userId }) => userId);
  expect(await notified(() => app.staff.decide(post, 'RESTORE'))).toEqual([fan.id]);
  // As after the days for which a notification is remembered.
  await app.sql('DELETE FROM inbox_rings');
  for (const change of [{ labels: ['spoiler'] }, { text: 'HOLD again' }])
    expect(
      await notified(() => author.updatePost(post, change).then(() => app.staff.decide(post, 'RESTORE'))),
    ).toEqual([]);
});

test('each of many bells notifies once, but one that was turned on after the post', async () => {
  const [late, author] = await readerFollowing(app, 'author');
  const fans = Array.from({ length: 1200 }, (_, number) => `fan ${number},${author.subject},true\n`);
  await load(app, 'follows', `follower,followee,notifies_of_posts\n${fans.join('')}`);
  const last = await app.signUp('last');
  await last.follow(author);
  await app.pauseWorkers();
  await author.post('hello');
  for (const fan of [late, last]) await setBell(fan, author);
  await app.startWorkers();
  await app.drain();
  const stored = await app.sql(
    'SELECT FROM inbox_items WHERE key LIKE $1 AND ring = 1',
    `POSTED_${author.rowId}_%`,
  );
  expect([stored.length, await inboxOf(late), await inboxOf(last)]).toEqual([1200, [], []]);
});
