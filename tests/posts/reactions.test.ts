import { expect, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { readerFollowing } from '../support/cast.ts';
import { Client, ofPost } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const [HEART, BARE_HEART] = ['\u2764\uFE0F', '\u2764'];
const app = useApp({ REACTION_KINDS: `wow, like, ${HEART}, 👍`, MAX_QUERY_COST: '100000' });
const COUNTS = 'myReactions reactionCounts { kind count }';

test('50 accounts react twice at once and 30 race to take it back: the count and the list are both 20', async () => {
  const [author, ...fans] = await app.signUpAll('author', ...Array(50).fill('fan'));
  const post = await author.post('hello');
  const twice = (mutation, some) => Promise.all([...some, ...some].map((fan) => fan.mark(mutation, post)));
  await twice('react', fans);
  await Promise.all([twice('unreact', fans.slice(20)), app.stopWorkers().then(() => app.startWorkers())]);
  await app.drain();
  expect(await author.viewPost(post, COUNTS)).toEqual({
    myReactions: [],
    reactionCounts: [{ kind: 'like', count: 20 }],
  });
  expect((await author.people(ofPost(post, 'reactors'), 3)).toSorted()).toEqual(
    fans
      .slice(0, 20)
      .map(({ handle }) => handle)
      .toSorted(),
  );
});

test("each answer counts the caller's own change once, whatever the worker has done", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('hello');
  await author.mark('react', post);
  await app.drain();
  const countAfter = async (mutation) =>
    (await fan.mark(mutation, post, { fields: COUNTS })).reactionCounts[0].count;
  for (let round = 0; round < 21; round++)
    expect([await countAfter('react'), await countAfter('unreact')]).toEqual([2, 1]);
  await app.pauseWorkers();
  expect(await countAfter('react')).toBe(2);
  expect(await fan.people(ofPost(post, 'reactors'), 1)).toEqual([fan.handle, author.handle]);
});

test("kinds come in the operator's order, and no other is taken", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('hello');
  for (const kind of ['❤️', 'wow']) await fan.mark('react', post, { kind });
  await author.mark('react', post, { kind: '❤️' });
  await app.drain();
  expect(await fan.viewPost(post, COUNTS)).toEqual({
    myReactions: ['wow', '❤️'],
    reactionCounts: [
      { kind: 'wow', count: 1 },
      { kind: '❤️', count: 2 },
    ],
  });
  expect(await fan.people(ofPost(post, 'reactors', 'kind: "❤️"'))).toEqual([author.handle, fan.handle]);
  for (const [mutation, kind] of [
    ['react', 'angry'],
    ['react', 'repost'],
    ['unreact', 'repost'],
    ['unreact', 'a:b'],
  ])
    await expect(fan.mark(mutation, post, { kind })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'kind',
    });

  const fewer = await startApp({ REACTION_KINDS: 'wow' }, { urls: app.stores.urls, workers: false });
  const elsewhere = new Client(fewer.url, fan.headers);
  expect(await elsewhere.mark('unreact', post, { kind: '❤️', fields: 'myReactions' })).toEqual({
    myReactions: ['wow'],
  });
  expect(await fan.viewPost(post, 'myReactions')).toEqual({ myReactions: ['wow'] });
});

test('reactedPosts has the latest reaction first, and refuses the cursor of another list', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const [one, two, three] = [await author.post('one'), await author.post('two'), await author.post('three')];
  for (const post of [two, three, one]) await fan.mark('react', post);
  await fan.mark('unreact', three);
  expect(await fan.entries('reactedPosts LIST()', 1)).toEqual(['one', 'two']);
  const { headCursor } = await author.feed();
  await expect(
    fan.ask(`{ reactedPosts(after: "${headCursor}") { edges { cursor } } }`),
  ).rejects.toMatchObject({ field: 'after' });
});

test('across a block, neither is listed to the other', async () => {
  const [author, ann, bob] = await app.signUpAll('author', 'ann', 'bob');
  const post = await author.post('hello');
  for (const fan of [ann, bob]) await fan.mark('react', post);
  await ann.act('block', bob);
  await app.drain();
  const lists = await Promise.all(
    [ann, bob, author].map((viewer) => viewer.people(ofPost(post, 'reactors'))),
  );
  expect(lists).toEqual([[ann.handle], [bob.handle], [bob.handle, ann.handle]]);
});

test.runIf(CAN_COUNT_STATEMENTS)('a rich page takes the same store calls at 5 posts as at 100', async () => {
  const [reader, ...friends] = await readerFollowing(app, ...Array(5).fill('friend'));
  const stranger = await app.signUp('stranger');
  for (let round = 0; round < 30; round++) {
    const [first, ...others] = friends;
    await first.mark('repost', await stranger.post('reposted'));
    for (const friend of others) {
      const post = await friend.post('quoting', { quoteId: (await stranger.post('quoted')).id });
      await Promise.all([reader.mark('react', post), stranger.reply(post, 'reply')]);
    }
  }
  await app.drain();
  await app.pauseWorkers();
  const callsFor = async (first) => {
    const read = () =>
      reader.ask(`{ feed(first: ${first}) { edges { repostedBy { handle } node {
        text author { handle } replyCount repostCount repostedByMe ${COUNTS} quoted { text author { handle } } } } } }`);
    await read();
    return (await statementsOf(read)).length;
  };
  expect(await callsFor(100)).toBe(await callsFor(5));
});

test('an emoji is one kind with or without its variation selector', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('hello');
  for (const kind of [BARE_HEART, HEART, '👍\uFE0F']) await fan.mark('react', post, { kind });
  expect(await fan.viewPost(post, COUNTS)).toEqual({
    myReactions: [HEART, '👍'],
    reactionCounts: [
      { kind: HEART, count: 1 },
      { kind: '👍', count: 1 },
    ],
  });
  expect(await fan.people(ofPost(post, 'reactors', `kind: "${BARE_HEART}"`))).toEqual([fan.handle]);
  expect(await fan.entries(`reactedPosts LIST(kind: "${BARE_HEART}")`)).toEqual(['hello']);
  expect(await fan.mark('unreact', post, { kind: BARE_HEART, fields: 'myReactions' })).toEqual({
    myReactions: ['👍'],
  });
});

test('an import stores a kind as the setting spells it', async () => {
  const fan = await app.signUp('fan');
  const post = await fan.post('hello');
  await importRows(app.config, { reactions: [{ user: fan.subject, post: post.id, kind: BARE_HEART }] });
  expect(await fan.viewPost(post, 'myReactions')).toEqual({ myReactions: [HEART] });
});

test('the setting keeps the first of two spellings of a kind', () => {
  const { REACTION_KINDS } = readConfig({ REACTION_KINDS: `${HEART},like,${BARE_HEART}` });
  expect(REACTION_KINDS).toEqual([HEART, 'like']);
});

test('after the setting spells a kind differently, the audit moves its reactions', async () => {
  const before = await startApp({ REACTION_KINDS: BARE_HEART });
  const fan = await before.signUp('fan');
  const post = await fan.post('hello');
  await fan.mark('react', post, { kind: BARE_HEART });
  await before.drain();
  const after = await startApp({ REACTION_KINDS: HEART }, { urls: before.stores.urls, workers: false });
  expect(await differencesIn(after, { repair: true })).toMatchObject([{ kind: 'reaction-kind' }]);
  expect(await new Client(after.url, fan.headers).viewPost(post, COUNTS)).toEqual({
    myReactions: [HEART],
    reactionCounts: [{ kind: HEART, count: 1 }],
  });
});
