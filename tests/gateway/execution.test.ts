// Compiled operations must mean what the specification says, as they do in a subgraph that runs apart.
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { sendOver, STREAMS } from '../support/streams.ts';

const app = useApp();

test('@skip and @include mean what they say, through fragments that repeat a field', async () => {
  const user = await app.signUp('user', { bio: 'bio' });
  await user.post('hello');
  const query = `query ($a: Boolean!, $b: Boolean!) { feed { edges { node { id ...Text @include(if: $a) ...Both @skip(if: $b) } } } }
    fragment Text on Post { text author { handle } } fragment Both on Post { text author { bio @include(if: $a) isPrivate } }`;
  const nodeFor = async (a, b) => (await user.ask(query, { a, b })).feed.edges[0].node;
  const id = expect.any(String);
  expect(await nodeFor(true, true)).toEqual({ id, text: 'hello', author: { handle: user.handle } });
  expect(await nodeFor(false, false)).toEqual({ id, text: 'hello', author: { isPrivate: false } });
  expect(await nodeFor(true, false)).toEqual({
    id,
    text: 'hello',
    author: { handle: user.handle, bio: 'bio', isPrivate: false },
  });
  expect(await nodeFor(false, true)).toEqual({ id });
});

test('a condition on one use of a fragment leaves its other uses alone', async () => {
  const user = await app.signUp('user', { bio: 'bio' });
  const query = `query ($x: Boolean!, $id: ID!) { a: me { id ...F @include(if: $x) } b: user(id: $id) { ...F } }
    fragment F on User { handle bio }`;
  expect(await user.ask(query, { x: false, id: user.id })).toEqual({
    a: { id: user.id },
    b: { handle: user.handle, bio: 'bio' },
  });
});

test('a variable that is not sent leaves its input field out, and its argument at the default', async () => {
  const user = await app.signUp('user', { bio: 'kept' });
  const update = `mutation ($name: String, $bio: String, $handle: String) {
    updateAccount(input: { displayName: $name, bio: $bio, handle: $handle }) { user { displayName bio } } }`;
  expect((await user.ask(update, { name: 'New' })).updateAccount.user).toEqual({
    displayName: 'New',
    bio: 'kept',
  });
  await user.postMany('post', 21);
  expect(
    (await user.ask('query ($n: Int) { feed(first: $n) { edges { cursor } } }')).feed.edges,
  ).toHaveLength(20);
});

test('a mutation does not run after an earlier one has failed', async () => {
  const user = await app.signUp();
  const { errors } = await user.send(
    'mutation { updateAccount(input: { handle: "" }) { user { id } } deleteAccount { deletedId } }',
  );
  expect(errors).toMatchObject([{ extensions: { code: 'BAD_USER_INPUT' } }]);
  expect(await user.ask('{ me { id } }')).toEqual({ me: { id: user.id } });
});

const named = (name) =>
  `query ($${name}: Int) { searchUsers(prefix: "named", first: $${name}) { edges { ${name}: node { ${name}: handle } } } }`;

test.each(['constructor', 'toString', 'hasOwnProperty', 'then', '__isNode'])(
  '%s is an alias and a variable like any other',
  async (name) => {
    await app.signUp('named');
    const { edges } = (await app.signedOut.ask(named(name), { [name]: 1 })).searchUsers;
    expect(JSON.stringify(edges)).toMatch(new RegExp(`^\\[{"${name}":{"${name}":"named_\\d+"}}]$`));
  },
);

test.each(['HTTP', ...STREAMS])('__proto__ is refused as a name over %s', async (transport) => {
  await app.signUp('named');
  for (const query of [
    named('__proto__'),
    '{ searchUsers(prefix: "named") { edges { __proto__: node { __proto__: id } } } }',
  ])
    expect((await sendOver(transport, app.signedOut, query)).errors).toMatchObject([
      { message: expect.stringContaining('__proto__'), extensions: { code: 'BAD_USER_INPUT' } },
    ]);
});
