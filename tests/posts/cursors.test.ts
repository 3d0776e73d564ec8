// What an operation can learn of hidden rows by spending its budget.
import { parsePostId, postCursor } from '@fanline/posts';
import { beforeAll, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';

const app = useApp();
const PAGE = '{ edges { cursor } pageInfo { hasNextPage endCursor } }';
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

let hoarder;

beforeAll(async () => {
  const posts = (author, count, audience, text) =>
    times(count, (index) => ({ author, text, audience, created_at: new Date(1e12 + index).toISOString() }));
  await importRows(app.config, {
    users: [
      { subject: 'hoarder' },
      { subject: 'patient', is_private: true },
      { subject: 'hidden_name', suspended: true },
      ...times(700, (index) => ({ subject: `spam_${index}`, suspended: true })),
      { subject: 'spam_z' },
    ],
    posts: [
      ...posts('hoarder', 1, 'public', 'the oldest'),
      ...posts('hoarder', 2000, 'only_me', '#filler'),
      ...posts('spam_0', 700, 'public', '#spam'),
      ...posts('patient', 600, 'public', '#diagnosis'),
    ],
  });
  hoarder = await app.signInExisting('hoarder');
});

const hoard = (args = '') => `user(id: "${hoarder.id}") { posts(first: 1 ${args}) ${PAGE} }`;

/** Signed out, after 90 aliases of a list with many hidden rows. */
const afterSpending = (list, selection) =>
  app.signedOut.ask(`{ ${times(90, (index) => `a${index}: ${list}`).join(' ')} ${selection} }`);

/** The same with pages so large that their second batches take the whole budget, just before those of the selection. */
const withNothingLeft = (list, selection) =>
  app.signedOut.ask(`{ ${times(60, (index) => `a${index}: ${list}`).join(' ')} ${selection} }`);
const LARGE = 'first: 100) { pageInfo { hasNextPage } }';

test('the cursor of a list that stops short names no row, and goes on in that list alone, in any process', async () => {
  const { endCursor } = (await afterSpending(hoard(), '')).a89.posts.pageInfo;
  expect(Buffer.from(endCursor, 'base64url').toString()).not.toMatch(/post:|\d{12}/);
  const other = await app.launchGateway();
  const { user } = await new Client(`${other.url}/graphql`)
    .ask(`{ ${hoard(`after: "${endCursor}"`)} }`)
    .finally(() => other.stop());
  expect([user.posts.edges.length, user.posts.pageInfo.hasNextPage]).toEqual([1, false]);
  for (const misuse of [
    `taggedPosts(tag: "filler", after: "${endCursor}") ${PAGE}`,
    `user(handle: "spam_z") { posts(after: "${endCursor}") ${PAGE} }`,
    hoard(`replies: true, after: "${endCursor}"`),
    hoard(`after: "${endCursor.slice(0, -8)}"`),
    hoard('after: "~"'),
  ])
    await expect(app.signedOut.ask(`{ ${misuse} }`)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'after',
    });
});

test('a search that stops short names no hidden account, and paging reaches its end', async () => {
  for (const search of ['findUsers(text: "spam"', 'searchUsers(prefix: "spam"']) {
    const { endCursor } = (await afterSpending(`${search}, first: 0) ${PAGE}`, '')).a89.pageInfo;
    expect(Buffer.from(endCursor, 'base64url').toString()).not.toContain('spam');
    const { rest } = await app.signedOut.ask(
      `{ rest: ${search}, after: "${endCursor}") { edges { node { handle } } } }`,
    );
    expect(rest.edges).toEqual([{ node: { handle: 'spam_z' } }]);
  }
});

test.each([
  ['taggedPosts(tag: "diagnosis"', 'taggedPosts(tag: "unused"', 'taggedPosts(tag: "spam"'],
  ['findUsers(text: "hidden"', 'findUsers(text: "unused"', 'findUsers(text: "spam"'],
  ['searchUsers(prefix: "hidden"', 'searchUsers(prefix: "unused"', 'searchUsers(prefix: "spam"'],
])(
  '%s) answers as a search with no match does, however the budget is spent',
  async (hidden, unused, spender) => {
    const answer = await withNothingLeft(
      `${spender}, ${LARGE}`,
      `hidden: ${hidden}, first: 0) ${PAGE} unused: ${unused}, first: 0) ${PAGE}`,
    );
    expect(answer.hidden).toEqual(answer.unused);
  },
);

test('a cursor that a caller has made cannot find the time of a hidden post', async () => {
  const victim = await app.signUp();
  const key = parsePostId((await victim.post('a diary', { audience: 'ONLY_ME' })).id);
  const from = (id) =>
    `user(id: "${victim.id}") { posts(first: 0, after: "${postCursor({ ...key, id })}") ${PAGE} }`;
  const { above, below } = await withNothingLeft(
    `user(id: "${hoarder.id}") { posts(after: "${postCursor(key)}", ${LARGE} }`,
    `above: ${from(key.id + 1n)} below: ${from(key.id - 1n)}`,
  );
  expect(above).toEqual(below);
});

test("an account's posts leave the index of tags when it goes private, and come back when it goes public", async () => {
  const me = await app.signUp();
  await me.post('#while_public');
  await me.update({ isPrivate: true });
  await me.post('#while_private');
  await app.drain();
  expect(await app.sql('SELECT FROM tagged_posts WHERE author_id = $1', me.rowId)).toEqual([]);
  await me.update({ isPrivate: false });
  await app.drain();
  for (const tag of ['while_public', 'while_private'])
    expect(await app.signedOut.entries(`taggedPosts LIST(tag: "${tag}")`)).toEqual([`#${tag}`]);
});
