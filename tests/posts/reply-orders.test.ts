import { afterEach, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost, texts } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { load } from '../transfer/files.ts';

const VOTES = { REACTION_KINDS: 'up,down', QUIET_REACTIONS: 'down' };
const app = useApp(VOTES);
afterEach(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const ORDERS = ['OLDEST', 'NEWEST', 'TOP'];
const repliesTo = (post, order, { reader = app.signedOut, first = 2 } = {}) =>
  reader.entries(ofPost(post, 'replies', `order: ${order}`), first);
const pageOf = async (post, args) =>
  (await app.signedOut.viewPost(post, `replies(${args}) { edges { node { text } } pageInfo { endCursor } }`))
    .replies;

/** A post with a reply for each text, oldest first, and with the votes that make up each score. */
async function postWith(scores) {
  const [host, replier, ...voters] = await app.signUpAll('host', 'replier', 'a', 'b');
  const [root, replies] = [await host.post('root'), {}];
  for (const [text, score] of Object.entries(scores)) {
    replies[text] = await replier.reply(root, text);
    for (const voter of voters.slice(0, Math.abs(score)))
      await voter.mark('react', replies[text], { kind: score > 0 ? 'up' : 'down' });
  }
  await app.drain();
  return { root, replies, host, replier, voters };
}

test('TOP goes by votes, with a reply that is voted down after those that have none', async () => {
  const { root } = await postWith({ old: 0, best: 2, bad: -1, good: 1, worst: -2, fine: 1, new: 0 });
  for (const first of [1, 3, 20])
    expect((await repliesTo(root, 'TOP', { first })).join()).toBe('best,fine,good,new,old,bad,worst');
  expect((await repliesTo(root, 'NEWEST')).join()).toBe('new,fine,worst,good,bad,best,old');
  expect(texts(await pageOf(root, 'order: null, first: 1'))).toEqual(['old']);
});

test('one scroll keeps its order while votes move, and the next has the new one', async () => {
  const { root, replies, host, voters } = await postWith({ a: 2, b: 1, c: -1, d: 0 });
  const { pageInfo } = await pageOf(root, 'order: TOP, first: 1');
  await Promise.all([voters[0].deleteAccount(), voters[1].mark('unreact', replies.a, { kind: 'up' })]);
  await host.mark('react', replies.d, { kind: 'down' });
  await app.drain();
  expect(texts(await pageOf(root, `order: TOP, after: "${pageInfo.endCursor}"`))).toEqual(['b', 'd', 'c']);
  expect(await repliesTo(root, 'TOP')).toEqual(['c', 'b', 'a', 'd']);
});

test("one's own reply is in its place in every order at once", async () => {
  const { root, host } = await postWith({ up: 1, none: 0, down: -1 });
  await app.pauseWorkers();
  await host.reply(root, 'mine');
  const lists = await Promise.all(ORDERS.map((order) => repliesTo(root, order, { reader: host })));
  expect(lists.map(String)).toEqual(['up,none,down,mine', 'mine,down,none,up', 'up,mine,none,down']);
  await app.startWorkers();
});

test('a cursor goes on only in the order that gave it', async () => {
  const { root } = await postWith({ a: 1, b: 0 });
  for (const given of ORDERS) {
    const { pageInfo } = await pageOf(root, `order: ${given}, first: 1`);
    for (const order of ORDERS.filter((other) => other !== given))
      await expect(pageOf(root, `order: ${order}, after: "${pageInfo.endCursor}"`)).rejects.toMatchObject({
        code: 'BAD_USER_INPUT',
        field: 'after',
      });
  }
});

test("a deleted reply leaves no score, and nor does an erased account's", async () => {
  const { root, replies, host, replier } = await postWith({ deleted: 1, erased: -1 });
  const scores = () => app.sql('SELECT score FROM reply_scores WHERE author_id = $1', host.rowId);
  await replier.deletePost(replies.deleted).then(() => app.drain());
  expect(await scores()).toEqual([{ score: -1 }]);
  await replier.deleteAccount().then(() => app.drain());
  expect([await scores(), await host.viewPost(root, 'threadCount')]).toEqual([[], { threadCount: 0 }]);
});

test('the audit mends a score that is missing, wrong or left over, and the count of a thread', async () => {
  const { root, host } = await postWith({ missing: 2, wrong: -1, none: 0 });
  const ofHost = `author_id = ${host.rowId}`;
  for (const damage of [
    `UPDATE reply_scores SET score = 5 WHERE ${ofHost} AND score = -1`,
    `UPDATE reply_scores SET reply_id = 7 WHERE ${ofHost} AND score = 2`,
    `DELETE FROM thread_counts WHERE ${ofHost}`,
  ])
    await app.sql(damage);
  expect(await repliesTo(root, 'TOP')).toEqual(['wrong', 'none', 'missing']);
  const found = await differencesIn(app, { repair: true });
  expect(found.map(({ kind }) => kind).toSorted()).toEqual([...Array(3).fill('reply-score'), 'thread-count']);
  expect(await repliesTo(root, 'TOP')).toEqual(['missing', 'none', 'wrong']);
  expect(await host.viewPost(root, 'threadCount')).toEqual({ threadCount: 3 });
});

test.runIf(CAN_COUNT_STATEMENTS)(
  'the top replies under each post of a page take one read of scores, and no scroll unless a cursor is selected',
  async () => {
    const threads = await Promise.all([1, 2, 3].map(() => postWith({ good: 1, new: 0 })));
    const ids = threads.map(({ root }) => root.id);
    const query = (more) =>
      `query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Post { replies(first: 1, order: TOP) { edges { ${more} node { text } } } } } }`;
    const scrolls = () =>
      app.platform.redis.keys(`${app.config.STORE_PREFIX}:top:${threads[0].host.rowId}:*`);
    const statements = await statementsOf(async () => {
      const { nodes } = await app.signedOut.ask(query(''), { ids });
      expect(nodes.flatMap(({ replies }) => texts(replies))).toEqual(['good', 'good', 'good']);
    });
    expect(statements.filter(({ text }) => text.includes('reply_scores'))).toHaveLength(1);
    expect(await scrolls()).toEqual([]);
    await app.signedOut.ask(query('... { place: cursor }'), { ids });
    expect(await scrolls()).toHaveLength(1);
  },
);

test('a sync that ends a vote and deletes a reply sorts and counts the rest', async () => {
  const own = await startApp(VOTES);
  const host = await own.signUp('host');
  const root = await host.post('root');
  const replies = (ids) =>
    `id,author,text,reply_to,created_at\n${ids
      .split('')
      .map((id, at) => `${id},ann,${id},${root.id},2020-01-0${at + 1}`)
      .join('\n')}`;
  const view = async () => [
    (await repliesTo(root, 'TOP', { reader: host })).join(''),
    (await host.viewPost(root, 'threadCount')).threadCount,
  ];
  await load(own, 'posts', replies('abcd'));
  await load(own, 'reactions', 'user,post,kind\nx,a,up\nx,c,down\nx,d,down');
  expect(await view()).toEqual(['abdc', 4]);
  await load(own, 'reactions', 'user,post,kind\nx,b,down\nx,d,up', { sync: true, force: true });
  expect(await view()).toEqual(['dcab', 4]);
  await load(own, 'posts', replies('abc'), { sync: true, force: true });
  await own.drain();
  expect([await view(), await differencesIn(own)]).toEqual([['cab', 3], []]);
});

test.each([
  ['more than 500 are voted up', (n) => (n % 20 === 0 ? -1 : 1 + (n % 2))],
  ['those with no votes fill the best', (n) => [2, 1, -1, -2][n % 50] ?? 0],
  ['some that are voted down are among the best', (n) => [1, -1, -2, 0][n % 4]],
])('TOP of imported replies is the best 500 and then the rest, when %s', async (_case, scoreOf) => {
  const [host, ...repliers] = await app.signUpAll('host', 'one', 'two');
  const root = await host.post('root');
  const numbers = Array.from({ length: 560 }, (_none, n) => n);
  // Four replies share each millisecond, and their authors alternate.
  const posts = numbers.map((n) => ({
    client_id: `${host.subject}-${n}`,
    author: repliers[n % 2].subject,
    text: String(n),
    reply_to: root.id,
    created_at: new Date(1.7e12 + Math.floor(n / 4)).toISOString(),
  }));
  const reactions = numbers.flatMap((n) =>
    repliers.slice(0, Math.abs(scoreOf(n))).map(({ subject }) => ({
      user: subject,
      post: posts[n].client_id,
      kind: scoreOf(n) > 0 ? 'up' : 'down',
    })),
  );
  await importRows(app.config, { posts, reactions });
  const newest = await repliesTo(root, 'NEWEST', { first: 100 });
  expect(newest).toHaveLength(numbers.length);
  const best = newest.toSorted((a, b) => scoreOf(Number(b)) - scoreOf(Number(a))).slice(0, 500);
  expect(await repliesTo(root, 'TOP', { first: 33 })).toEqual([...new Set([...best, ...newest])]);
  expect(await host.viewPost(root, 'threadCount')).toEqual({ threadCount: numbers.length });
});
