import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { ofPost } from '../support/client.ts';
import { IS_LONG } from '../support/long.ts';

const app = useApp();

test('deleting a reply in the middle leaves those below it in the thread', async () => {
  const [ann, bob] = await app.signUpAll('ann', 'bob');
  const root = await ann.post('root');
  const middle = await bob.reply(root, 'middle');
  const last = await ann.reply(middle, 'last');
  await bob.deletePost(middle);
  await app.drain();
  expect(
    await app.signedOut.edges(
      ofPost(root, 'thread'),
      'node { text isReply replyTo { id } threadRoot { text } }',
    ),
  ).toEqual([{ node: { text: 'last', isReply: true, replyTo: null, threadRoot: { text: 'root' } } }]);
  expect(await bob.entries(ofPost(last, 'thread'))).toEqual(['last']);
  expect(await bob.viewPost(root, 'replyCount threadCount threadRoot { id }')).toEqual({
    replyCount: 0,
    threadCount: 1,
    threadRoot: { id: root.id },
  });
});

test('every post of a thread has its count, unless the root is hidden from the caller', async () => {
  const [host, ann, bob] = await app.signUpAll('host', 'ann', 'bob');
  const root = await host.post('root');
  const first = await ann.reply(root, 'first');
  const countsFor = (viewer, ...posts) =>
    Promise.all(posts.map(async (post) => (await viewer.viewPost(post, 'threadCount')).threadCount));
  await app.drain();
  expect(await countsFor(app.signedOut, root, first)).toEqual([1, 1]);
  await bob.reply(first, 'second');
  await Promise.all([ann.act('block', bob), app.drain()]);
  expect(await countsFor(ann, root, first)).toEqual([2, 2]);
  await host.act('block', ann);
  expect(await countsFor(ann, first)).toEqual([0]);
});

test.runIf(IS_LONG)('a chain 300 deep and 300 replies to one post are each there once', async () => {
  const author = await app.signUp('author');
  const root = await author.post('root');
  const [chain, direct] = [[await author.reply(root, 'deep 0')], []];
  while (chain.length < 300) chain.push(await author.reply(chain.at(-1), `deep ${chain.length}`));
  while (direct.length < 300) direct.push(await author.reply(root, `wide ${direct.length}`));
  await app.drain();
  for (const first of [7, 100]) {
    expect(await app.signedOut.entries(ofPost(root, 'thread'), first)).toEqual(
      [...chain, ...direct].map(({ text }) => text),
    );
    expect(await app.signedOut.entries(ofPost(root, 'replies'), first)).toEqual(
      [chain[0], ...direct].map(({ text }) => text),
    );
  }
  expect(await author.viewPost(root, 'replyCount author { postCount }')).toEqual({
    replyCount: 301,
    author: { postCount: 1 },
  });
});

test("one's own reply is listed and counted at once, in its place, and its deletion too", async () => {
  const [ann, bob] = await app.signUpAll('ann', 'bob');
  const root = await ann.post('root');
  const indexed = await bob.reply(root, 'indexed');
  for (const text of ['a', 'b', 'c']) await ann.reply(root, text);
  await app.drain();
  await app.pauseWorkers();
  await ann.reply(root, 'waiting');
  await bob.reply(root, 'mine');
  await app.backendFor(bob).reply(root, 'older', { createdAt: '2020-01-01T00:00:00Z' });
  await bob.deletePost(indexed);
  for (const first of [1, 2, 20])
    for (const list of ['replies', 'thread'])
      expect(await bob.entries(ofPost(root, list), first)).toEqual(['older', 'a', 'b', 'c', 'mine']);
  expect(await bob.viewPost(root, 'replyCount threadCount')).toEqual({ replyCount: 5, threadCount: 5 });
});

test("a private account's reply is for its followers and for the one whom it answers", async () => {
  const [host, answered, fan, stranger] = await app.signUpAll('host', 'answered', 'fan', 'stranger');
  const shy = await app.signUp('shy');
  await fan.follow(shy);
  await shy.update({ isPrivate: true });
  const reply = await shy.reply(await answered.reply(await host.post('root'), 'question'), 'answer');
  const views = await Promise.all([answered, fan, host, stranger].map((viewer) => viewer.viewPost(reply)));
  expect(views.map(Boolean)).toEqual([true, true, false, false]);
});

test("a reply has its root's audience, and a hidden root ends the thread for all but each reply's author", async () => {
  const [host, fan, stranger] = await app.signUpAll('host', 'fan', 'stranger');
  await fan.follow(host);
  const root = await host.post('root', { audience: 'FOLLOWERS' });
  const reply = await fan.reply(root, 'reply');
  expect([await fan.viewPost(reply, 'audience'), await stranger.viewPost(reply)]).toEqual([
    { audience: 'FOLLOWERS' },
    null,
  ]);
  for (const [field, id] of [
    ['replyToId', root.id],
    ['replyToId', reply.id],
    ['quoteId', root.id],
    ['quoteId', 'nonsense'],
  ])
    await expect(stranger.post('no', { [field]: id })).rejects.toMatchObject({ code: 'NOT_FOUND', field });
  await host.deletePost(root);
  expect([await fan.viewPost(reply, 'audience threadRoot { id }'), await host.viewPost(reply)]).toEqual([
    { audience: 'ONLY_ME', threadRoot: null },
    null,
  ]);
  await expect(fan.reply(reply, 'more')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test("the root's author may delete any reply under it, and a reply's author none but their own", async () => {
  const [host, ann, bob] = await app.signUpAll('host', 'ann', 'bob');
  const first = await ann.reply(await host.post('root'), 'first');
  const second = await bob.reply(first, 'second');
  await expect(ann.deletePost(second)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await bob.act('block', host);
  await host.deletePost(second).then(() => host.deletePost(second));
  expect(await bob.viewPost(second)).toBeNull();
});

test('staff cannot answer, quote or react to what only their role lets them see', async () => {
  const [author, moderator] = await app.signUpAll('author', 'moderator');
  const post = await author.post('mine', { audience: 'ONLY_ME' });
  const asStaff = await app.signIn(moderator.subject, { admin: true });
  expect(await asStaff.viewPost(post)).toEqual({ text: 'mine' });
  for (const attempt of [
    () => asStaff.reply(post, 'no'),
    () => asStaff.post('no', { quoteId: post.id }),
    () => asStaff.mark('react', post),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a public quote of a post for followers says that it is a quote, and shows a stranger nothing', async () => {
  const [author, fan, stranger] = await app.signUpAll('author', 'fan', 'stranger');
  await fan.follow(author);
  const quote = await fan.post('', { quoteId: (await author.post('inner', { audience: 'FOLLOWERS' })).id });
  expect(await fan.viewPost(quote, 'isQuote quoted { text }')).toEqual({
    isQuote: true,
    quoted: { text: 'inner' },
  });
  expect(await stranger.viewPost(quote, 'isQuote quoted { text }')).toEqual({ isQuote: true, quoted: null });
});
