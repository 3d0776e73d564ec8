// Each test has a kind of post of its own, so that one app serves them all.
import { importRows } from '../../cli/src/transfer/import.ts';
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';

const HOUR_MS = 3_600_000;
const app = useApp({ REACTION_KINDS: 'like,wow,down', QUIET_REACTIONS: 'down' });

let [kind, tests] = ['', 0];
beforeEach(() => void (kind = `kind${tests++}`));

const ago = (hours) => new Date(Date.now() - hours * HOUR_MS);
const post = (author, text, hours = 0, more = {}) =>
  app.backendFor(author).post(text, { kind, createdAt: ago(hours), ...more });

async function page(reader, first = 100, after = null) {
  await app.drain();
  const { edges, pageInfo } = (
    await reader.ask(
      `query ($kinds: [String!], $first: Int, $after: String) {
        forYou(kinds: $kinds, first: $first, after: $after) { edges { reason node { id text } } pageInfo { endCursor } } }`,
      { kinds: [kind], first, after },
    )
  ).forYou;
  return { posts: edges.map(({ node, reason }) => ({ reason, ...node })), ...pageInfo };
}
const textsFor = async (reader, first) => (await page(reader, first)).posts.map(({ text }) => text);
const reasonFor = async (reader, { id }) => (await page(reader)).posts.find((it) => it.id === id)?.reason;

/** Each of so many imported accounts reacts to each post. Calls with one `name` use the same accounts. */
const crowdReacts = (name, count, posts, hours = 0) =>
  importRows(app.config, {
    reactions: posts.flatMap(({ id }) =>
      Array.from({ length: count }, (_, n) => ({
        user: `${kind}${name}${n}`,
        post: id,
        created_at: +ago(hours),
      })),
    ),
  });

const markSeen = async (reader, postIds) =>
  (await reader.ask('mutation ($postIds: [ID!]!) { markSeen(postIds: $postIds) { accepted } }', { postIds }))
    .markSeen.accepted;

test('a post that is rising now comes before a newer one with more reactions from yesterday', async () => {
  const [reader, a, b] = await app.signUpAll('reader', 'a', 'b');
  await crowdReacts('crowd', 60, [await post(a, 'yesterday', 20)], 19);
  await crowdReacts('crowd', 40, [await post(b, 'rising', 30)], 1);
  expect(await textsFor(reader)).toEqual(['rising', 'yesterday']);
});

test('what similar accounts liked comes first, straight after an import', async () => {
  const [reader, other, a, b, c] = await app.signUpAll('reader', 'other', 'a', 'b', 'c');
  const [shared, theirs] = [await post(a, 'shared', 5), await post(b, 'theirs', 5)];
  await crowdReacts('strangers', 80, [await post(c, 'popular', 1)]);
  await reader.mark('react', shared);
  expect(await textsFor(reader)).toEqual(['popular', 'theirs']);
  await crowdReacts('alike', 20, [shared, theirs], 2);
  expect((await page(reader)).posts).toMatchObject([
    { text: 'theirs', reason: 'LIKED_BY_SIMILAR' },
    { text: 'popular', reason: 'POPULAR' },
  ]);
  expect((await textsFor(other))[0]).toBe('popular');
});

describe('two accounts are no longer similar', () => {
  test.each([
    ['once the other is private', (s) => s.twin.update({ isPrivate: true })],
    ['once the other is suspended', (s) => app.staff.suspend(s.twin)],
    ['once the other blocks the reader', (s) => s.twin.act('block', s.reader)],
    ['once the reader mutes the other', (s) => s.reader.act('mute', s.twin)],
    ['once the post that links them is private', (s) => s.author.update({ isPrivate: true })],
    [
      'by a quiet reaction',
      (s) => s.twin.mark('unreact', s.shared).then(() => s.twin.mark('react', s.shared, { kind: 'down' })),
    ],
  ])('%s', async (_name, change) => {
    const [reader, author] = await readerFollowing(app, 'author');
    const [twin, stranger] = await app.signUpAll('twin', 'stranger');
    const [shared, theirs] = [await post(author, 'shared'), await post(stranger, 'theirs')];
    await Promise.all([reader.mark('react', shared), twin.mark('react', shared), twin.mark('react', theirs)]);
    expect(await reasonFor(reader, theirs)).toBe('LIKED_BY_SIMILAR');
    await change({ reader, author, twin, shared });
    expect(await reasonFor(reader, theirs)).toBe('POPULAR');
  });
});

test('ten accounts cannot lift a post for strangers, nor above what a similar reader follows', async () => {
  const [newcomer, a, b] = await app.signUpAll('newcomer', 'a', 'b');
  const [reader, friend] = await readerFollowing(app, 'friend');
  const ring = await app.signUpAll(...Array.from({ length: 10 }, (_, n) => `ring${n}`));
  const [bait, pushed] = [await post(a, 'bait', 50), await post(ring[0], 'pushed', 0.2)];
  await Promise.all([post(b, 'plain', 0.1), post(friend, 'followed', 6), reader.mark('react', bait)]);
  await Promise.all(
    ring.flatMap((it) => [
      it.mark('react', bait),
      it.mark('react', pushed),
      it.mark('react', pushed, { kind: 'wow' }),
      it.mark('repost', pushed),
      it.reply(pushed, 'one'),
      it.reply(pushed, 'two'),
    ]),
  );
  expect(await textsFor(newcomer, 3)).toEqual(['plain', 'pushed', 'followed']);
  expect(await textsFor(reader, 1)).toEqual(['followed']);
});

test('ten similar accounts cannot bring back a post that a crowd liked long ago', async () => {
  const [reader, a, b, c] = await app.signUpAll('reader', 'a', 'b', 'c');
  const [bait, pushed] = [await post(a, 'bait', 5), await post(b, 'pushed', 9000)];
  await Promise.all([
    post(c, 'plain', 6),
    reader.mark('react', bait),
    crowdReacts('past', 40, [pushed], 8900),
  ]);
  await crowdReacts('ring', 10, [bait, pushed]);
  expect(await textsFor(reader)).toEqual(['plain', 'pushed']);
});

test('followed accounts fill half of a page, however well other posts score', async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const strangers = await app.signUpAll(...Array.from({ length: 11 }, (_, n) => `stranger${n}`));
  const hits = await Promise.all(strangers.map((author) => post(author, 'hit')));
  await Promise.all([20, 21, 22, 23, 100].map((hours) => post(friend, `${hours} hours old`, hours)));
  await Promise.all([crowdReacts('alike', 30, hits), reader.mark('react', hits[0])]);
  const followed = [20, 21, 22, 23].flatMap((hours) => ['hit', `${hours} hours old`]);
  expect(await textsFor(reader)).toEqual([...followed, ...Array(6).fill('hit'), '100 hours old']);
});

test.each([
  ['reacts to', (reader, old) => reader.mark('react', old), 'older'],
  ['reposts', (reader, old) => reader.mark('repost', old), 'older'],
  ['answers', (reader, old) => reader.reply(old, 'reply'), 'older'],
  ['votes down', (reader, old) => reader.mark('react', old, { kind: 'down' }), 'newer'],
])(
  "an author's posts rise only by what speaks for them, after the reader %s one",
  async (_name, engage, first) => {
    const [reader, a, b] = await readerFollowing(app, 'a', 'b');
    const [old] = await Promise.all([post(a, 'old', 50), post(a, 'older', 2), post(b, 'newer', 1)]);
    expect(await textsFor(reader, 1)).toEqual(['newer']);
    await engage(reader, old);
    expect(await textsFor(reader, 1)).toEqual([first]);
  },
);

test('a post that the reader has reacted to or reposted is left out, but not one whose poll they voted in', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const [liked, down, reposted] = await Promise.all(
    ['liked', 'down', 'reposted'].map((text) => post(author, text)),
  );
  const poll = await post(author, 'poll', 0, { poll: { options: ['a', 'b'], closesAt: ago(-1) } });
  await Promise.all([
    reader.mark('react', liked),
    reader.mark('react', down, { kind: 'down' }),
    reader.mark('repost', reposted),
    reader.ask('mutation ($id: ID!) { vote(postId: $id, options: [0]) { post { id } } }', { id: poll.id }),
  ]);
  expect(await textsFor(reader)).toEqual(['poll']);
});

describe('what was seen', () => {
  test('is in no later scroll, while its own scroll and other readers keep it', async () => {
    const [reader, friend] = await readerFollowing(app, 'friend');
    const stranger = await app.signUp('stranger');
    const posts = await Promise.all([1, 2, 3, 4].map((n) => post(n % 2 ? friend : stranger, `post ${n}`, n)));
    await friend.mark('repost', posts[1]);
    const top = await page(reader, 1);
    const rest = (await page(reader, 100, top.endCursor)).posts;
    const seen = [...top.posts, ...rest].filter(({ text }) => text !== 'post 3').map(({ id }) => id);
    expect(await markSeen(reader, [...seen, seen[0]])).toBe(3);
    expect(await textsFor(reader)).toEqual(['post 3']);
    expect((await page(reader, 100, top.endCursor)).posts).toEqual(rest);
    expect(await textsFor(await app.signUp('other'))).toHaveLength(4);
  });

  test('is kept for the last 2,000 different posts, until it expires or the account is erased', async () => {
    const [reader, author] = await readerFollowing(app, 'author');
    await markSeen(reader, [(await post(author, 'first')).id]);
    const others = (from, length) => Array.from({ length }, (_, n) => `p${from + n}_1`);
    for (let from = 0; from < 1900; from += 100) await markSeen(reader, others(from, 100));
    await markSeen(reader, others(0, 100)).then(() => markSeen(reader, others(1900, 99)));
    expect(await textsFor(reader)).toEqual([]);
    await markSeen(reader, others(2000, 1));
    expect(await textsFor(reader)).toEqual(['first']);
    const ttl = () => app.platform.redis.ttl(`${app.config.STORE_PREFIX}:seen:${reader.rowId}`);
    expect(await ttl()).toBeGreaterThan(0);
    await reader.deleteAccount().then(() => app.drain());
    expect(await ttl()).toBe(-2);
  });

  test.each([[['u1']], [Array(101).fill('p1_1')]])('refuses bad or too many ids', async (ids) => {
    await expect(markSeen(await app.signUp('reader'), ids)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'postIds',
    });
  });
});

describe('showLess', () => {
  test('leaves the post out and ranks its author lower, for that reader alone', async () => {
    const [reader, a, b] = await readerFollowing(app, 'a', 'b');
    const [unwanted] = await Promise.all([post(a, 'unwanted', 3), post(a, 'newer', 1), post(b, 'older', 2)]);
    await reader.mark('showLess', unwanted).then(() => reader.mark('showLess', unwanted));
    expect(await textsFor(reader)).toEqual(['older', 'newer']);
    expect(await textsFor(await app.signUp('other'))).toEqual(['newer', 'older', 'unwanted']);
  });

  test('tells nothing of a hidden post', async () => {
    const [reader, author] = await app.signUpAll('reader', 'author');
    const hidden = await post(author, 'hidden', 0, { audience: 'FOLLOWERS' });
    await expect(reader.mark('showLess', hidden)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('keeps the latest 500', async () => {
    const [reader, author] = await readerFollowing(app, 'author');
    const [first, last] = [await post(author, 'first'), await post(author, 'last')];
    await reader.mark('showLess', first);
    await app.sql(
      'INSERT INTO shown_less SELECT $1, n, 1, now() FROM generate_series(1, 499) AS n',
      reader.rowId,
    );
    await reader.mark('showLess', last);
    expect(await textsFor(reader)).toEqual(['first']);
  });
});
