// One process has the rows in memory, and another changes them. The first one's very next read must be right.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client, entryText, nodes, texts } from '../support/client.ts';
import { useCheck } from '../support/moderation.ts';
import { PAGE as OPEN_PAGE, spaceWith, upsertSpaces } from '../support/spaces.ts';
import { LOADED, untilKept } from './kept.ts';

const app = useApp({ FANOUT_THRESHOLD: '3', ...(await useCheck()) });
let other;
beforeAll(async () => void (other = await app.launchGateway()));
afterAll(() => other.stop());

const elsewhere = ({ headers }) => new Client(`${other.url}/graphql`, headers);

const PAGE = 'edges { repostedBy { handle } node { text author { displayName } quoted { text } } }';

async function scene() {
  const [reader, author, sharer] = await app.signUpAll('reader', 'author', 'sharer');
  await reader.follow(sharer);
  const post = await author.post('secret');
  await sharer.post('look', { quoteId: post.id });
  await sharer.reply(post, 'answer');
  await sharer.mark('repost', post);
  await app.drain();
  const read = async (client) => {
    const { one, user, node } = await client.ask(`{
      one: post(id: "${post.id}") { text replies { edges { node { text } } } }
      user(id: "${sharer.id}") { posts(reposts: true) { ${PAGE} } }
      node(id: "${author.id}") { ... on User { displayName } }
    }`);
    const [first, ...rest] = user.posts.edges;
    return {
      text: one?.text,
      replies: nodes(one?.replies)?.length,
      reposted: first.repostedBy ? first.node.text : undefined,
      quoted: (rest[0] ?? first).node.quoted?.text,
      name: node?.displayName,
    };
  };
  return { reader, author, sharer, post, read };
}

const HIDDEN = { text: undefined, replies: undefined, reposted: undefined, quoted: undefined };

const CHANGES = {
  'a deletion': [({ author, post }) => elsewhere(author).deletePost(post), HIDDEN],
  'an edit': [
    ({ author, post }) => elsewhere(author).updatePost(post, { text: 'new' }),
    { text: 'new', reposted: 'new', quoted: 'new' },
  ],
  'a narrower audience': [
    ({ author, post }) => elsewhere(author).updatePost(post, { audience: 'ONLY_ME' }),
    HIDDEN,
  ],
  'going private': [({ author }) => elsewhere(author).update({ isPrivate: true }), HIDDEN],
  'a new name': [({ author }) => elsewhere(author).update({ displayName: 'New' }), { name: 'New' }],
  'a suspension': [({ author }) => elsewhere(app.staff).suspend(author), { ...HIDDEN, name: undefined }],
  'a decision to suspend': [
    ({ author }) => elsewhere(app.staff).decide(author, 'SUSPEND'),
    { ...HIDDEN, name: undefined },
  ],
  'a removal': [({ post }) => elsewhere(app.staff).decide(post, 'REMOVE'), HIDDEN],
  'a held edit': [({ author, post }) => elsewhere(author).updatePost(post, { text: 'HOLD' }), HIDDEN],
  'quotes turned off': [
    ({ author, post }) => elsewhere(author).updatePost(post, { isQuotable: false }),
    { quoted: undefined },
  ],
  'a deleted account': [({ author }) => elsewhere(author).deleteAccount(), { ...HIDDEN, name: undefined }],
  'a block between two others': [
    ({ author, sharer }) => elsewhere(author).act('block', sharer),
    { replies: 0, reposted: undefined },
  ],
  'an undone repost': [
    ({ sharer, post }) => elsewhere(sharer).mark('undoRepost', post),
    { reposted: undefined },
  ],
};

describe.each(['signed in', 'signed out'])('a caller who is %s', (who) => {
  test.each(Object.keys(CHANGES))('sees %s at the next read', async (name) => {
    const [change, expected] = CHANGES[name];
    const cast = await scene();
    await app.pauseWorkers();
    const read = () => cast.read(who === 'signed in' ? cast.reader : app.signedOut);
    const before = await untilKept(app, read);
    expect(before).toEqual({
      text: 'secret',
      replies: 1,
      reposted: 'secret',
      quoted: 'secret',
      name: cast.author.handle,
    });
    await change(cast);
    expect(await read()).toEqual({ ...before, ...expected });
  });
});

test('counts, a pulled post, an echo and an import each reach a kept page', async () => {
  const [reader, star, friend, ...fans] = await app.signUpAll('reader', 'star', 'friend', 'fan', 'fan');
  for (const fan of [reader, ...fans]) await fan.follow(star);
  for (const followed of [friend, fans[0]]) await reader.follow(followed);
  const old = await app.backendFor(fans[1]).post('old', { createdAt: '2020-01-01T00:00:00Z' });
  await friend.postMany('filler', 4);
  await fans[0].mark('repost', old);
  const read = async () => {
    const fields = 'repostedBy { handle } node { text repostCount replyCount }';
    const { edges } = (await reader.ask(`{ feed(first: 2) { edges { ${fields} } } }`)).feed;
    return edges.map((edge) => `${entryText(edge)} ${edge.node.repostCount} ${edge.node.replyCount}`);
  };
  const after = async (change) => {
    await app.drain();
    await untilKept(app, read);
    await change();
    await app.drain();
    return read();
  };
  const repost = `old via ${fans[0].handle}`;
  expect(await after(() => elsewhere(fans[1]).reply(old, 'reply'))).toEqual([
    `${repost} 1 1`,
    'filler 4 0 0',
  ]);
  expect(await after(() => elsewhere(friend).mark('repost', old))).toEqual([`${repost} 2 1`, 'filler 4 0 0']);
  expect(await after(() => elsewhere(star).post('pulled'))).toEqual(['pulled 0 0', `${repost} 2 1`]);
  const posts = [{ author: star.subject, created_at: Date.now() + 1, text: 'imported' }];
  expect(await after(() => importRows(app.config, { posts }))).toEqual(['imported 0 0', 'pulled 0 0']);
});

/** Gives what `read` answers after a change that it had the rows for in memory. */
async function keptAfter(read, change) {
  await untilKept(app, read);
  await change();
  return read();
}

const TEXTS = '{ edges { node { text } } }';
const GONE = { post: undefined, feed: null, pinned: undefined };
const CHANGES_IN_SPACE = {
  'a new name of a space': [
    ({ owner, space }) => elsewhere(owner).updateSpace(space, { name: 'New' }),
    { name: 'New' },
  ],
  'a space that closes': [
    ({ owner, space }) => elsewhere(owner).updateSpace(space, { reading: 'MEMBERS' }),
    GONE,
  ],
  'a deleted space': [
    ({ owner, space }) => elsewhere(owner).deleteSpace(space),
    { ...GONE, name: undefined },
  ],
  'a post that is taken out': [
    ({ owner, space, post }) => elsewhere(owner).takeOut(space, post),
    { post: undefined, feed: [], pinned: [] },
  ],
  "a moderator's removal": [
    ({ owner, post }) => elsewhere(owner).decide(post, 'REMOVE'),
    { post: undefined, feed: [], pinned: [] },
  ],
  'a removed space': [
    ({ space }) => elsewhere(app.staff).decide(space, 'REMOVE'),
    { ...GONE, name: undefined },
  ],
  'an undone pin': [({ owner, space, post }) => elsewhere(owner).pin(post, space, false), { pinned: [] }],
};

test.each(Object.keys(CHANGES_IN_SPACE))('a visitor sees %s at the next read', async (name) => {
  const [change, expected] = CHANGES_IN_SPACE[name];
  const [space, owner, author] = await spaceWith(app, OPEN_PAGE, 'author');
  const post = await author.postIn(space, 'secret', { audience: 'SPACE' });
  await owner.pin(post, space);
  await app.pauseWorkers();
  const read = async () => {
    const got = await app.signedOut.viewSpace(space, `name feed ${TEXTS} pinnedPosts { text }`);
    const { text } = (await app.signedOut.viewPost(post)) ?? {};
    return {
      name: got?.name,
      post: text,
      feed: texts(got?.feed),
      pinned: got?.pinnedPosts?.map((it) => it.text),
    };
  };
  const before = await untilKept(app, read);
  expect(before).toEqual({ name: 'A space', post: 'secret', feed: ['secret'], pinned: ['secret'] });
  await change({ owner, space, post });
  expect(await read()).toEqual({ ...before, ...expected });
});

/** Each gives a target, and a function with which its owner makes it say something else. */
const TARGETS = {
  'a post': async (owner) => {
    const post = await owner.post('plain');
    return [post, (text) => elsewhere(owner).updatePost(post, { text })];
  },
  'an account': (owner) => [owner, (bio) => elsewhere(owner).update({ bio })],
  'a space': async (owner) => {
    const space = await owner.makeSpace('plain', OPEN_PAGE);
    return [space, (name) => elsewhere(owner).updateSpace(space, { name })];
  },
};

test.each(Object.keys(TARGETS))(
  'the kept row of %s follows the check, decisions and serverData',
  async (sort) => {
    const [owner, staff] = [await app.signUp('owner'), elsewhere(app.staff)];
    const [target, say] = await TARGETS[sort](owner);
    await app.pauseWorkers();
    const read = async () => {
      const { labels, serverData, moderation } = await owner.viewNode(
        target,
        'labels serverData moderation { state }',
      );
      return [moderation.state, labels, serverData];
    };
    for (const [change, expected] of [
      [() => say('LABEL'), ['CLEAR', ['checked'], null]],
      [() => say('plain'), ['CLEAR', [], null]],
      [() => staff.decide(target, 'LABEL', { labels: ['decided'] }), ['CLEAR', ['decided'], null]],
      [() => staff.decide(target, 'LIMIT'), ['LIMITED', ['decided'], null]],
      [() => staff.decide(target, 'RESTORE'), ['CLEAR', [], null]],
      [() => staff.setServerData(target, { score: 1 }), ['CLEAR', [], { score: 1 }]],
      [() => staff.setServerData(target, null), ['CLEAR', [], null]],
    ])
      expect(await keptAfter(read, change)).toEqual(expected);
  },
);

test("an account's kept data follows each update", async () => {
  const owner = await app.signUp('owner');
  await app.pauseWorkers();
  const read = async () => (await app.signedOut.view(owner, 'data')).data;
  for (const data of [{ city: 'Lund' }, { city: 'Turku' }, null])
    expect(await keptAfter(read, () => elsewhere(owner).update({ data }))).toEqual(data);
});

test('kept lists lose a limited or removed post, and gain it again when it is restored', async () => {
  const [space, , author, member] = await spaceWith(app, OPEN_PAGE, 'author', 'member');
  const [tagFollower, staff] = [await app.signUp('reader'), elsewhere(app.staff)];
  await tagFollower.followTag('restored');
  const post = await author.postIn(space, '#restored');
  const read = async () => [
    texts(await tagFollower.feed()).length,
    texts(await member.feed()).length,
    (await app.signedOut.viewSpace(space, 'postCount')).postCount,
    (await app.signedOut.view(author, 'postCount')).postCount,
  ];
  const after = (change) => app.drain().then(() => keptAfter(read, () => change().then(() => app.drain())));
  for (const [target, action, expected] of [
    [post, 'REMOVE', [0, 0, 0, 0]],
    [post, 'LIMIT', [0, 1, 1, 1]],
    [author, 'LIMIT', [0, 1, 1, 1]],
    [post, 'RESTORE', [0, 1, 1, 1]],
    [author, 'RESTORE', [1, 1, 1, 1]],
  ])
    expect(await after(() => staff.decide(target, action)), action).toEqual(expected);
});

test('a kept key follows its space through making, deleting and making again', async () => {
  const staff = elsewhere(app.staff);
  const read = async () => (await app.signedOut.ask('{ space(key: "film:1") { id name } }')).space;
  const make = (name) => () => upsertSpaces(staff, [{ key: 'film:1', space: { name, ...OPEN_PAGE } }]);
  await app.pauseWorkers();
  const first = await keptAfter(read, make('First'));
  expect(first).toMatchObject({ name: 'First' });
  expect(await keptAfter(read, make('Renamed'))).toEqual({ id: first.id, name: 'Renamed' });
  expect(await keptAfter(read, () => staff.deleteSpace(first))).toBeNull();
  expect(await keptAfter(read, make('Second'))).toMatchObject({ name: 'Second' });
});

test("a space's kept totals and newest entries follow its members and posts", async () => {
  const [space, owner, reader] = await spaceWith(app, OPEN_PAGE, 'reader');
  const visitor = await app.signUp('visitor');
  const read = async () => {
    const { memberCount, postCount } = await app.signedOut.viewSpace(space, 'memberCount postCount');
    return [memberCount, postCount, texts(await reader.feed({ first: 2 }))];
  };
  const after = (change) => app.drain().then(() => keptAfter(read, () => change().then(() => app.drain())));
  let post;
  expect(await after(() => elsewhere(visitor).join(space))).toEqual([3, 0, []]);
  expect(await after(async () => (post = await elsewhere(visitor).postIn(space, 'hello')))).toEqual([
    3,
    1,
    ['hello'],
  ]);
  expect(await after(() => elsewhere(owner).takeOut(space, post))).toEqual([3, 0, []]);
  expect(await after(() => elsewhere(visitor).leave(space))).toEqual([2, 0, []]);
});

test("a tag's kept entries gain a new post, an edited one, and those of an account that goes public", async () => {
  const [reader, author, shy] = await app.signUpAll('reader', 'author', 'shy');
  await Promise.all([reader.followTag('kept'), shy.update({ isPrivate: true })]);
  const [, plain] = [await shy.post('first #kept'), await author.post('second')];
  const read = async () => texts(await reader.feed({ first: 3 }));
  const after = (change) => app.drain().then(() => keptAfter(read, () => change().then(() => app.drain())));
  expect(await after(() => elsewhere(author).post('third #kept'))).toEqual(['third #kept']);
  expect(await after(() => elsewhere(author).updatePost(plain, { text: 'second #kept' }))).toHaveLength(2);
  expect(await after(() => elsewhere(shy).update({ isPrivate: false }))).toHaveLength(3);
});

test("a reader's kept routes follow each change of a membership or a followed tag", async () => {
  const [space, owner] = await spaceWith(app, { ...OPEN_PAGE, joining: 'REQUEST' });
  const reader = await app.signUp('reader');
  await owner.postIn(space, 'placed');
  await owner.post('#routed');
  await elsewhere(reader).join(space);
  await app.pauseWorkers();
  const read = async () => texts(await reader.feed());
  const set = (by, state) => () => elsewhere(by).setMembership(space, reader, { state });
  for (const [change, expected] of [
    [set(owner, 'MEMBER'), ['placed']],
    [() => elsewhere(reader).join(space, false), []],
    [() => elsewhere(reader).join(space), ['placed']],
    [() => elsewhere(reader).leave(space), []],
    [set(app.staff, 'MEMBER'), ['placed']],
    [set(owner, 'BANNED'), []],
    [() => elsewhere(reader).followTag('routed'), ['#routed']],
    [() => elsewhere(reader).followTag('routed', false), []],
  ])
    expect(await keptAfter(read, change), String(change)).toEqual(expected);
});

test('a new reply reaches both kept lists of its thread', async () => {
  const [author, replier] = await app.signUpAll('author', 'replier');
  const post = await author.post('root');
  const lists = 'replies { edges { node { text } } } thread { edges { node { text } } }';
  const read = async (client = author) => Object.values(await client.viewPost(post, lists)).map(texts);
  await app.pauseWorkers();
  expect(await untilKept(app, read)).toEqual([[], []]);
  await elsewhere(replier).reply(post, 'reply');
  expect(await read(replier)).toEqual([['reply'], ['reply']]);
  await app.startWorkers();
  await app.drain();
  expect(await read()).toEqual([['reply'], ['reply']]);
});

test('a post that did not exist shows once it does', async () => {
  const author = await app.signUp('author');
  const createdAt = '2021-01-01T00:00:00Z';
  const post = { id: `p${(BigInt(Date.parse(createdAt)) << 21n) + 1n}_${author.rowId}` };
  const read = async () => [await author.viewPost(post), nodes(await author.page(author, 'posts')).length];
  expect(await untilKept(app, read)).toEqual([null, 0]);
  await elsewhere(app.backendFor(author)).post('late', { createdAt });
  expect(await read()).toEqual([{ text: 'late' }, 1]);
});

test('the memory stays within MEMORY_MB', async () => {
  const small = await startApp({ MEMORY_MB: '1' });
  const text = 'x'.repeat(2000);
  const posts = Array.from({ length: 600 }, (_, at) => ({ author: 'wordy', created_at: 1e12 + at, text }));
  await importRows(small.config, { posts });
  const author = await small.signInExisting('wordy');
  const read = async () => expect(await author.wholeFeed(100)).toHaveLength(600);
  await untilKept(small, () => author.feed());
  await read();
  expect(await small.growth(LOADED, read)).toBeGreaterThan(300);
  const bytes = (await small.scrape()).match(/(?<=^fanline_memory_bytes )\d+/gm).map(Number);
  expect(Math.max(...bytes)).toBeLessThanOrEqual(2 ** 20);
  expect(Math.max(...bytes)).toBeGreaterThan(2 ** 19);
});
