import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { ofUser } from '../support/client.ts';

const app = useApp();
const refusal = (field, code = 'BAD_USER_INPUT') => ({ code, field });

test("a post carries the app's kind and data, and needs no text then", async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const data = { km: 5.2, splits: [301, 298], note: 'a\u0000b \ud800' };
  const run = await author.post('', { kind: 'run', data, clientId: 'r1' });
  const fields = 'kind data audience clientId isReply isQuote';
  const shown = { kind: 'run', data, audience: 'PUBLIC', isReply: false, isQuote: false };
  expect(await author.viewPost(run, fields)).toEqual({ ...shown, clientId: 'r1' });
  expect(await app.staff.viewPost(run, fields)).toEqual({ ...shown, clientId: 'r1' });
  expect(await other.viewPost(run, fields)).toEqual({ ...shown, clientId: null });
  expect(await other.viewPost(await author.post('plain'), 'kind data')).toEqual({ kind: 'post', data: null });
});

test.each([
  ['kind', { kind: 'Run' }],
  ['kind', { kind: '' }],
  ['kind', { kind: 'a'.repeat(33) }],
  ['data', { data: [1] }],
  ['data', { data: { long: 'a'.repeat(8192) } }],
  ['text', { text: ' ', kind: 'run' }],
  ['audience', { replyToId: 'p1_1', audience: 'PUBLIC' }],
])('createPost refuses a bad %s: %j', async (field, input) => {
  await expect((await app.signUp()).post('text', input)).rejects.toMatchObject(refusal(field));
});

test('feeds, counts and profiles keep the kinds that are asked for', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const { headCursor } = await reader.feed();
  // The word null must not be taken for no value in a list that Postgres reads.
  for (const [index, kind] of ['run', 'null', ...Array(30).fill('post'), 'photo', 'run'].entries())
    await author.post(`${kind} ${index}`, { kind });
  await app.drain();
  for (const first of [1, 2, 20]) {
    expect(await reader.entries('feed LIST(kinds: ["run", "null", "run"])', first)).toEqual([
      'run 33',
      'null 1',
      'run 0',
    ]);
    expect(await reader.entries(ofUser(author, 'posts', 'kinds: ["photo", "null"]'), first)).toEqual([
      'photo 32',
      'null 1',
    ]);
  }
  const count = (kinds) => `newPostCount(since: "${headCursor}", kinds: ${kinds})`;
  expect(await reader.ask(`{ runs: ${count('"run"')} none: ${count('[]')} all: ${count('null')} }`)).toEqual({
    runs: 2,
    none: 0,
    all: 34,
  });
  for (const kinds of ['["Run"]', JSON.stringify(Array(21).fill('run'))])
    await expect(reader.ask(`{ ${count(kinds)} }`)).rejects.toMatchObject(refusal('kinds'));
});

test('updatePost changes only what it is given, and a change of audience is no edit', async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const post = await author.post('one', { mediaIds: ['a'], data: { a: 1, b: 2 } });
  const update = (changes) =>
    author.updatePost(post, changes, 'text media { mediaId } data audience editedAt');
  const before = {
    text: 'one',
    media: [{ mediaId: 'a' }],
    data: { a: 1, b: 2 },
    audience: 'PUBLIC',
    editedAt: null,
  };
  expect(await update({ text: 'one', data: { b: 2, a: 1 } })).toEqual(before);
  expect(await update({ audience: 'FOLLOWERS' })).toEqual({ ...before, audience: 'FOLLOWERS' });
  expect(await update({ text: '', data: null, audience: 'PUBLIC' })).toEqual({
    ...before,
    text: '',
    data: null,
    editedAt: expect.any(String),
  });
  await expect(update({ mediaIds: [] })).rejects.toMatchObject(refusal('text'));
  for (const field of ['text', 'mediaIds', 'audience'])
    await expect(update({ [field]: null })).rejects.toMatchObject(refusal(field));
  await expect(other.updatePost(post, { text: 'mine' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(
    author.updatePost(await author.reply(post, 'reply'), { audience: 'ONLY_ME' }),
  ).rejects.toMatchObject(refusal('audience'));
});

test('a retry gives the same post after any change, and other content under its clientId is refused', async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const [quoted, parent] = [await other.post('quoted'), await other.post('parent')];
  const input = { clientId: 'key', kind: 'run', data: { a: 1, b: { c: 2, d: 3 } }, quoteId: quoted.id };
  const first = await author.post('text', input);
  const others = [
    { kind: 'walk' },
    { data: { a: 1 } },
    { quoteId: parent.id },
    { replyToId: parent.id },
    { audience: 'ONLY_ME' },
  ];
  for (const change of [{}, { audience: 'FOLLOWERS', data: null }]) {
    await author.updatePost(first, change);
    expect(
      await author.post('text', { ...input, audience: 'PUBLIC', data: { b: { d: 3, c: 2 }, a: 1 } }),
    ).toEqual(first);
    for (const differing of others)
      await expect(author.post('text', { ...input, ...differing })).rejects.toMatchObject(
        refusal('clientId', 'CONFLICT'),
      );
  }
  await other.deletePost(quoted);
  expect(await author.post('text', input)).toEqual(first);
});

test('the digest of a post is the one that earlier releases store', async () => {
  const author = await app.signUp('author');
  const first = await author.post('first');
  const key = first.id.slice(1).split('_').toReversed().join();
  const recipes = [
    { input: { mediaIds: ['a.png'], kind: 'run' }, recipe: ['text', ['a.png']] },
    { input: { data: { b: 1, a: 2 } }, recipe: ['text', [], '{"a":2,"b":1}', 0, ',,,'] },
    { input: { audience: 'ONLY_ME' }, recipe: ['text', [], 'null', 3, ',,,'] },
    { input: { replyToId: first.id }, recipe: ['text', [], 'null', 0, `${key},,`] },
    { input: { quoteId: first.id }, recipe: ['text', [], 'null', 0, `,,${key}`] },
  ];
  for (const [at, { input, recipe }] of recipes.entries()) {
    await author.updatePost(await author.post('text', { ...input, clientId: `${at}` }), { text: 'edited' });
    const stored = 'SELECT first_digest FROM posts WHERE author_id = $1 AND client_id = $2';
    expect(await app.sql(stored, author.rowId, `${at}`)).toEqual([
      { first_digest: hash('sha256', JSON.stringify(recipe), 'base64url') },
    ]);
  }
});

test('postByClientId is for the author and staff', async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const post = await author.post('hello', { clientId: 'row 17' });
  const find = async (client, clientId = 'row 17') =>
    (
      await client.ask(
        `query ($key: String!) { postByClientId(authorId: "${author.id}", clientId: $key) { id } }`,
        { key: clientId },
      )
    ).postByClientId;
  expect([await find(author), await find(app.staff), await find(author, 'a\0')]).toEqual([
    { id: post.id },
    { id: post.id },
    null,
  ]);
  await expect(find(other)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(find(app.signedOut)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await author.deletePost(post);
  expect(await find(author)).toBeNull();
});

test('the service key alone can backdate, and posts of one moment all keep their places', async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  const backend = app.backendFor(author);
  const createdAt = '2020-05-06T07:08:09.123Z';
  await author.post('now');
  const old = await backend.post('first', { createdAt });
  await backend.post('second', { createdAt });
  await backend.post('oldest', { createdAt: '1970-01-01T00:00:00Z' });
  await app.drain();
  expect(await reader.wholeFeed(2)).toEqual(['now', 'second', 'first', 'oldest']);
  expect(await reader.viewPost(old, 'createdAt')).toEqual({ createdAt });
  await expect(author.post('no', { createdAt })).rejects.toMatchObject(refusal('createdAt', 'FORBIDDEN'));
  for (const bad of ['2999-01-01T00:00:00Z', 'yesterday'])
    await expect(backend.post('no', { createdAt: bad })).rejects.toMatchObject(refusal('createdAt'));
});

test('deleting a post erases its data and mentions too', async () => {
  const author = await app.signUp('author');
  const post = await author.post(`@${author.handle}`, {
    data: { secret: 1 },
    quoteId: (await author.post('other')).id,
  });
  await author.deletePost(post);
  expect(
    await app.sql(
      'SELECT text, data, mentions, quote_id FROM posts WHERE author_id = $1 AND deleted_at IS NOT NULL',
      author.rowId,
    ),
  ).toEqual([{ text: '', data: null, mentions: [], quote_id: null }]);
});

test("release 1's queries show no reply, and a repost as its original", async () => {
  const [reader, friend] = await readerFollowing(app, 'friend');
  const original = await (await app.signUp('stranger')).post('original');
  await friend.post('own');
  await friend.reply(original, 'reply');
  await friend.mark('repost', original);
  await app.drain();
  expect(await reader.wholeFeed()).toEqual(['original', 'own']);
  expect(await reader.view(friend, 'postCount posts { edges { node { text } } }')).toEqual({
    postCount: 1,
    posts: { edges: [{ node: { text: 'own' } }] },
  });
  const [{ cursor }] = (await reader.feed()).edges;
  const row = { id: `p${Buffer.from(cursor, 'base64url').toString().split(':').slice(1).join('_')}` };
  expect(await friend.viewPost(row)).toBeNull();
  for (const attempt of [
    () => friend.deletePost(row),
    () => friend.updatePost(row, { text: 'x' }),
    () => friend.mark('react', row),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a change of audience leaves the stored data as it was written', async () => {
  const me = await app.signUp();
  const { id } = await me.post('hello', { data: { a: 1, b: 2 } });
  const update =
    'mutation ($input: UpdatePostInput!) { updatePost(input: $input) { post { data editedAt } } }';
  const { updatePost } = await me.ask(update, { input: { id, data: { b: 2, a: 1 }, audience: 'ONLY_ME' } });
  expect(JSON.stringify(updatePost.post)).toBe('{"data":{"a":1,"b":2},"editedAt":null}');
});
