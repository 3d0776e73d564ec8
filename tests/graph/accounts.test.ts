import { expect, test } from 'vitest';
import { SERVICE_KEY, useApp } from '../support/app.ts';
import { allPages, Client, handles, USER_PAGE } from '../support/client.ts';

const app = useApp({ MEDIA_BASE_URL: 'https://media.test/files/' });
const create = async (client, input) =>
  (
    await client.ask(
      'mutation ($input: CreateAccountInput!) { createAccount(input: $input) { user { id displayName subject } } }',
      { input },
    )
  ).createAccount.user;

test('createAccount binds the subject once, however often and at once it is sent', async () => {
  const client = await app.signIn('auth|Ünï 1');
  expect(await client.ask('{ me { id } }')).toEqual({ me: null });
  const [user, ...repeats] = await Promise.all([1, 2, 3, 4].map(() => create(client, { handle: 'First' })));
  expect(user).toMatchObject({ displayName: 'First', subject: 'auth|Ünï 1' });
  expect(repeats).toEqual([user, user, user]);
  await expect(create(client, { handle: 'Second' })).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(create(await app.signIn('other'), { handle: 'FIRST' })).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  await expect(create(app.signedOut, { handle: 'anyone' })).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
  });
  expect(await app.signedOut.ask('{ user(handle: "@fIRST") { id } }')).toEqual({ user: { id: user.id } });
});

test.each([
  ['handle', ''],
  ['handle', 'a b'],
  ['handle', 'é'],
  ['handle', 'x'.repeat(31)],
  ['handle', 'name\n'],
  ['handle', null],
  ['displayName', '😀'.repeat(65)],
  ['displayName', null],
  ['bio', 'x'.repeat(501)],
  ['bio', 'a\0b'],
  ['bio', '\ud83d'],
  ['avatarId', 'x'.repeat(257)],
  ['avatarId', '../secret'],
  ['isPrivate', null],
])('a bad %s is refused by name (case %#)', async (field, value) => {
  await expect((await app.signUp()).update({ [field]: value })).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field,
  });
});

test('updateAccount changes what is given, clears with null, and frees the old handle', async () => {
  const user = await app.signUp('user', { bio: 'bio', avatarId: 'a b/c?d' });
  expect(await user.view(user, 'avatar { url }')).toEqual({
    avatar: { url: 'https://media.test/files/a%20b/c%3Fd' },
  });
  expect(await user.update({ handle: 'Renamed', displayName: '😀'.repeat(64) })).toMatchObject({
    handle: 'Renamed',
    bio: 'bio',
  });
  expect(await user.update({ handle: 'RENAMED', bio: null, avatarId: null })).toMatchObject({
    handle: 'RENAMED',
    bio: null,
    avatar: null,
  });
  const other = await app.signUp();
  await expect(other.update({ handle: 'renamed' })).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await other.update({ handle: user.handle })).toMatchObject({ handle: user.handle });
});

test('user takes exactly one argument, and a malformed one finds nobody', async () => {
  const user = await app.signUp();
  for (const query of ['{ user { id } }', '{ user(id: "u1", handle: "a") { id } }'])
    await expect(user.ask(query)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  for (const text of ['', 'u', 'u-1', 'u99999999999999999999', 'p1_', "'; --", '\0', '\ud83d']) {
    const query =
      'query ($id: ID!, $text: String!) { a: user(id: $id) { id } b: user(handle: $text) { id } c: user(subject: $text) { id } node(id: $id) { id } post(id: $id) { id } }';
    expect(Object.values(await app.staff.ask(query, { id: text, text }))).toEqual([
      null,
      null,
      null,
      null,
      null,
    ]);
  }
  await expect(user.ask('{ user(subject: "x") { id } }')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await app.staff.ask(`{ user(subject: "${user.subject}") { id } }`)).toEqual({
    user: { id: user.id },
  });
});

test('searchUsers pages in handle order and takes the prefix as plain text', async () => {
  for (const handle of ['Zed_b', 'zed_A', 'zedxa', 'zed_c', 'zee'])
    await create(await app.signIn(handle), { handle });
  const query = `query ($prefix: String!, $first: Int, $after: String) { searchUsers(prefix: $prefix, first: $first, after: $after) { ${USER_PAGE} } }`;
  const search = async (prefix) =>
    handles(
      await allPages(async (page) => (await app.signedOut.ask(query, { prefix, ...page })).searchUsers, 2),
    );
  expect(await search('@ZED_')).toEqual(['zed_A', 'Zed_b', 'zed_c']);
  expect([await search('z%'), await search('\0')]).toEqual([[], []]);
});

test('deleteAccount erases the profile and posts, ends every relationship, and frees the handle and subject', async () => {
  const user = await app.signUp('leaver', { bio: 'my life' });
  const others = await app.signUpAll(...Array(60).fill('other'));
  await Promise.all(others.flatMap((other) => [other.follow(user), user.follow(other)]));
  await Promise.all([others[0].act('block', user), user.act('block', others[1]), user.post('my post')]);
  await app.sql(
    `INSERT INTO posts (author_id, id, text) SELECT $1, n, 'old' FROM generate_series(1, 2100) AS n`,
    user.rowId,
  );
  await app.drain();
  await app.pauseWorkers();
  const late = await app.signUp('late');
  await late.follow(user);
  await user.deleteAccount();
  await expect(user.deleteAccount()).rejects.toMatchObject({ code: 'ACCOUNT_REQUIRED' });
  await expect(user.feed()).rejects.toMatchObject({ code: 'ACCOUNT_REQUIRED' });
  const again = await create(user, { handle: user.handle });
  expect(again.id).not.toBe(user.id);
  expect(await user.wholeFeed()).toEqual([]);

  await app.startWorkers();
  await app.drain();
  for (const other of [...others, late])
    expect(await other.view(other, 'followerCount followingCount')).toEqual({
      followerCount: 0,
      followingCount: 0,
    });
  expect(
    await app.sql('SELECT subject, handle, display_name, bio FROM users WHERE id = $1', user.rowId),
  ).toEqual([{ subject: '', handle: '', display_name: '', bio: null }]);
  expect(await app.sql('SELECT FROM posts WHERE author_id = $1', user.rowId)).toEqual([]);
  expect(
    await app.sql(
      'SELECT FROM relationships WHERE $1 IN (user_id, other_id) AND (state > 0 OR blocked_by OR blocked_at IS NOT NULL)',
      user.rowId,
    ),
  ).toEqual([]);
});

test('the service key acts as the subject in Fanline-Subject, and is then not staff', async () => {
  const [user, other] = await app.signUpAll('user', 'other');
  const actAs = (subject, authorization = `Bearer ${SERVICE_KEY}`) =>
    new Client(app.url, { authorization, 'fanline-subject': encodeURIComponent(subject) });
  expect(await actAs(user.subject).ask('{ me { id } }')).toEqual({ me: { id: user.id } });
  expect(await create(actAs('zoë 100%'), { handle: 'made_by_backend' })).toMatchObject({
    subject: 'zoë 100%',
  });
  await expect(actAs(user.subject).suspend(other)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await actAs(other.subject, user.headers.authorization).send('{ me { id } }')).toMatchObject({
    status: 401,
  });
});

test('only staff suspend, and a suspended account reads but cannot write', async () => {
  const [user, other] = await app.signUpAll('user', 'other');
  const post = await user.post('hello');
  await other.follow(user);
  await expect(other.suspend(user)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await (await app.signIn('moderator', { admin: true })).suspend(user);
  const writes = [
    () => user.post('more'),
    () => user.follow(other),
    () => user.update({ bio: 'x' }),
    () => user.deletePost(post),
  ];
  for (const write of writes) await expect(write()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect([await user.wholeFeed(), await other.wholeFeed(), await user.view(user, 'isSuspended')]).toEqual([
    ['hello'],
    [],
    { isSuspended: true },
  ]);
  await app.staff.suspend(user, false);
  expect(await other.wholeFeed()).toEqual(['hello']);
});

test('suspended staff cannot write either', async () => {
  const author = await app.signUp('author');
  const post = await author.post('kept');
  const account = await app.signUp('moderator');
  const moderator = await app.signIn(account.subject, { admin: true });
  await app.staff.suspend(account);
  await expect(moderator.suspend(account, false)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(moderator.deletePost(post)).rejects.toMatchObject({ code: 'FORBIDDEN' });
});
