import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { allPages, texts } from '../support/client.ts';

const app = useApp({ MEDIA_BASE_URL: 'https://media.test' });
const edit = async (client, { id }, text) =>
  (
    await client.ask(
      'mutation ($id: ID!, $text: String!) { editPost(id: $id, text: $text) { post { text editedAt } } }',
      { id, text },
    )
  ).editPost.post;

test('twenty retries at once give one post, and another account may use the same clientId', async () => {
  const [a, b] = await app.signUpAll('a', 'b');
  const posts = await Promise.all(
    [...Array(20).fill(a), b].map((author) => author.post('hello', { clientId: 'key' })),
  );
  expect(new Set(posts.map((post) => post.id)).size).toBe(2);
  for (const author of [a, b])
    expect([await author.wholeFeed(), await author.view(author, 'postCount')]).toEqual([
      ['hello'],
      { postCount: 1 },
    ]);
  await expect(a.post('other', { clientId: 'key' })).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('a late retry neither undoes an edit nor revives a deleted post', async () => {
  const author = await app.signUp();
  const post = await author.post('first', { clientId: 'key' });
  expect(await edit(author, post, 'first')).toEqual({ text: 'first', editedAt: null });
  const edited = await edit(author, post, 'second');
  expect(await edit(author, post, 'second')).toEqual({
    text: 'second',
    editedAt: expect.stringMatching(/Z$/),
  });
  expect(await author.post('first', { clientId: 'key' })).toEqual({ id: post.id, text: edited.text });
  await author.deletePost(post);
  await author.deletePost(post);
  await expect(author.post('first', { clientId: 'key' })).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(edit(author, post, 'third')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await author.view(author, 'postCount')).toEqual({ postCount: 0 });
  expect(await app.sql('SELECT text FROM posts WHERE author_id = $1', author.rowId)).toEqual([{ text: '' }]);
});

test('only the author edits, only the author or staff delete, and a hidden post is not revealed', async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const post = await author.post('hello');
  await expect(edit(other, post, 'mine')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(other.deletePost(post)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await author.update({ isPrivate: true });
  await expect(other.deletePost(post)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(app.staff.deletePost({ id: 'p1_1' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await app.staff.deletePost(post);
  expect(await author.wholeFeed()).toEqual([]);
});

test('text is stored as sent, in a variable or a literal', async () => {
  const author = await app.signUp();
  const samples = [
    '😀'.repeat(2048),
    ' a\r\n\tb ',
    "'); DROP TABLE posts; --",
    '`${process.exit()}` \\ " */ \u2028',
    'e\u0301 \ufeff',
    '__MAGIC_INFINITY__',
    '2020-01-01T00:00:00Z',
  ];
  for (const text of samples) {
    await author.post(text);
    await author.ask(`mutation { createPost(input: { text: ${JSON.stringify(text)} }) { post { id } } }`);
  }
  expect(texts(await allPages((page) => author.page(author, 'posts', page), 3))).toEqual(
    samples.flatMap((text) => [text, text]).toReversed(),
  );
});

test.each([
  ['text', { text: 'x'.repeat(2049) }],
  ['text', { text: ' \n' }],
  ['text', { text: 'a\0' }],
  ['text', { text: '\udc00' }],
  ['mediaIds', { mediaIds: Array(11).fill('m') }],
  ['mediaIds', { mediaIds: ['x'.repeat(257)] }],
  ['mediaIds', { mediaIds: [''] }],
  ['clientId', { clientId: 'x'.repeat(65) }],
])('a bad %s is refused by name (case %#)', async (field, input) => {
  await expect((await app.signUp()).post('fine', input)).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field,
  });
});

test('a post may be media alone, and is dated when it was written', async () => {
  const author = await app.signUp();
  const before = Date.now();
  await author.post('', { mediaIds: ['a/b.png', '"{x},NULL\\#'] });
  const { feed } = await author.ask('{ feed { edges { node { createdAt media { mediaId url } } } } }');
  const { createdAt, media } = feed.edges[0].node;
  expect(media).toEqual([
    { mediaId: 'a/b.png', url: 'https://media.test/a/b.png' },
    { mediaId: '"{x},NULL\\#', url: 'https://media.test/%22%7Bx%7D%2CNULL%5C%23' },
  ]);
  expect(Date.parse(createdAt)).toSatisfy((time) => time >= before && time <= Date.now());
});
