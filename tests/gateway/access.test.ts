import { expect, onTestFinished, test } from 'vitest';
import { startAdded } from '../support/added.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { fanline, launchApart } from '../support/launch.ts';
import { sendOver, STREAMS } from '../support/streams.ts';

const app = useApp({
  REQUIRE_SIGN_IN: 'on',
  BACKEND_ONLY: 'createPost, editPost, updateAccount',
  RATE_LIMITS: 'on',
  POSTS_PER_MINUTE: '1',
  FOLLOWS_PER_MINUTE: '1',
  FOLLOWS_PER_DAY: '1',
  REFOLLOWS_PER_HOUR: '1',
});
const TRANSPORTS = ['HTTP', ...STREAMS];
const codeOf = async (transport, client, query, variables) =>
  (await sendOver(transport, client, query, variables)).errors?.[0].extensions.code;

test.each(TRANSPORTS)('over %s, a signed-out caller reads the schema and nothing else', async (transport) => {
  const read = '{ __typename ... { ...Root } } fragment Root on Query { __schema: user(handle: "a") { id } }';
  expect(await codeOf(transport, app.signedOut, read.replace('__schema: ', ''))).toBe('UNAUTHENTICATED');
  expect(await codeOf(transport, app.signedOut, read)).toBe('UNAUTHENTICATED');
  expect(await codeOf(transport, app.signedOut, '{ __schema { queryType { name } } }')).toBeUndefined();
  for (const caller of [app.staff, await app.signIn('no account yet')])
    expect(await codeOf(transport, caller, '{ user(handle: "a") { id } }')).toBeUndefined();
});

test.each(TRANSPORTS)(
  'over %s, only the service key runs a backend-only mutation, and none beside it runs',
  async (transport) => {
    const [me, other] = await app.signUpAll('me', 'other');
    const both = `mutation { mute(userId: "${other.id}") { me { id } } ...Hidden }
    fragment Hidden on Mutation { mute2: createPost(input: { text: "a" }) { post { id } } }`;
    const effects = () => me.ask('{ me { postCount } mutedUsers { edges { node { id } } } }');
    for (const caller of [me, await app.signIn(me.subject, { admin: true })])
      expect(await codeOf(transport, caller, both)).toBe('FORBIDDEN');
    expect(await effects()).toEqual({ me: { postCount: 0 }, mutedUsers: { edges: [] } });
    expect(await codeOf(transport, app.backendFor(me), both)).toBeUndefined();
    expect(await effects()).toMatchObject({ me: { postCount: 1 }, mutedUsers: { edges: [{}] } });
  },
);

test('a subgraph that runs apart keeps both settings, for any gateway', async () => {
  const posts = await launchApart(['posts'], app.settings);
  onTestFinished(() => posts.stop());
  const url = `${posts.url}/graphql`;
  await expect(new Client(url).ask('{ post(id: "p1_1") { id } }')).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
  });
  await expect(new Client(url, (await app.signUp()).headers).post('a')).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
  expect((await new Client(url).ask('{ _service { sdl } }'))._service.sdl).toContain('createPost');
});

test("an unknown name stops the start, and an added subgraph's mutation is a known one", async () => {
  for (const roles of [[], ['posts']])
    expect(
      await fanline(['serve', ...roles], {
        ...app.settings,
        PORT: '0',
        BACKEND_ONLY: 'createPost,craetePost',
      }),
    ).toMatchObject({
      exitCode: 1,
      stderr: 'fanline: BACKEND_ONLY: there is no mutation named craetePost',
    });
  const added = await startAdded('likes', 'type Query { likes: Int } type Mutation { like: Int }', {
    like: 1,
  });
  const other = await startApp({ EXTRA_SUBGRAPHS: added.setting, BACKEND_ONLY: 'like' }, { workers: false });
  await expect((await other.signUp()).ask('mutation { like }')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await other.staff.ask('mutation { like }')).toEqual({ like: 1 });
});

test('keeping editPost for the backend keeps updatePost too', async () => {
  const me = await app.signUp('me');
  const post = await app.backendFor(me).post('checked');
  await expect(me.updatePost(post, { text: 'unchecked' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await app.backendFor(me).updatePost(post, { text: 'checked again' })).toMatchObject({ id: post.id });
});

test("the service key is exempt from follow and post rates, and uses none of the account's", async () => {
  const [me, first, second] = await app.signUpAll('me', 'first', 'second');
  const backend = app.backendFor(me);
  for (let turn = 0; turn < 3; turn++) {
    await Promise.all([backend.post('again'), backend.follow(first)]);
    await backend.act('unfollow', first);
  }
  await me.follow(second);
  await expect(me.follow(first)).rejects.toMatchObject({ code: 'RATE_LIMITED' });
});

test('serve does not start with JWKS_URL alone, and says what to set', async () => {
  expect(await fanline(['serve'], { ...app.settings, JWKS_URL: app.url, PORT: '0' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('needs JWT_ISSUER and JWT_AUDIENCE'),
  });
});

test('the service key alone is told how to act for a person', async () => {
  await expect(app.staff.post('hello')).rejects.toMatchObject({
    code: 'ACCOUNT_REQUIRED',
    message: expect.stringContaining('Fanline-Subject'),
  });
});

test.each([
  ['@skip', 'query ($x: Boolean = true) { me { id handle @skip(if: $x) } }'],
  [
    '@include in a fragment',
    'query ($x: Boolean = true) { ...Me } fragment Me on Query { me @include(if: $x) { id } }',
  ],
  ['a required argument', 'query ($x: ID = "p1_1") { post(id: $x) { id } }'],
  [
    'a required input field',
    'mutation ($x: String = "a") { createAccount(input: { handle: $x }) { user { id } } }',
  ],
])("a null variable for %s is the client's error", async (_place, query) => {
  expect(await codeOf('HTTP', await app.signUp(), query, { x: null })).toBe('BAD_USER_INPUT');
});
