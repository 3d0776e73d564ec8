import { Meter } from '@fanline/platform';
import { beforeAll, expect, test, vi } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { handles, USER_PAGE } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({}, { workers: false });
const named = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}_${index}`);
const aliases = (count, field) =>
  named('a', count)
    .map((alias, index) => `${alias}: ${field(index)}`)
    .join(' ');
const rowsIn = (statements) => statements.reduce((sum, { rows }) => sum + rows, 0);

let loner, viewer;

// The loner has 3,000 followers and follows 4,000 others, and only the oldest follower is followed back.
beforeAll(async () => {
  await importRows(app.config, {
    follows: [
      { follower: 'friend', followee: 'loner', created_at: '2001-01-01' },
      { follower: 'loner', followee: 'friend' },
      ...named('fan', 3000).map((follower) => ({ follower, followee: 'loner' })),
      ...named('idol', 4000).map((followee) => ({ follower: 'loner', followee })),
      ...['loner', ...named('idol', 50)].map((followee) => ({ follower: 'viewer', followee })),
    ],
  });
  [loner, viewer] = await Promise.all(['loner', 'viewer'].map((subject) => app.signInExisting(subject)));
});

test.runIf(CAN_COUNT_STATEMENTS)('aliases of friends load no account that is not a friend', async () => {
  const statements = await statementsOf(async () => {
    const lists = await app.signedOut.view(
      loner,
      aliases(10, () => `friends(first: 1) { ${USER_PAGE} }`),
    );
    expect(Object.values(lists).map(handles)).toEqual(Array(10).fill(['friend']));
  });
  expect(rowsIn(statements)).toBeLessThan(50);
});

test.runIf(CAN_COUNT_STATEMENTS)('followersYouKnow makes no statement for each row', async () => {
  const known = `followersYouKnow(first: 3) { ${USER_PAGE} }`;
  const query = `{ me { following(first: 50) { edges { node { ${known} } } } } }`;
  expect((await statementsOf(() => viewer.ask(query))).length).toBeLessThan(12);
});

test('past the budget for index rows, a list stops short with a cursor that reaches its end', async () => {
  const lists = Object.values(
    await app.signedOut.view(
      loner,
      aliases(50, (index) => `friends(first: ${index + 1}) { ${USER_PAGE} }`),
    ),
  );
  const short = lists.filter(({ pageInfo }) => pageInfo.hasNextPage);
  expect(short.length).toBeGreaterThan(10);
  expect(lists.filter((list) => handles(list).includes('friend'))).toHaveLength(50 - short.length);
  expect(short.length).toBeLessThan(40);
  const rest = await app.signedOut.page(loner, 'friends', { after: short[0].pageInfo.endCursor });
  expect(handles(rest)).toEqual(['friend']);
});

test('a list that is asked for many times is charged once, and lists that use the budget leave the feed its own', async () => {
  const same = await loner.view(
    loner,
    aliases(80, () => `followersYouKnow(first: 1) { ${USER_PAGE} }`),
  );
  expect(Object.values(same).map(handles)).toEqual(Array(80).fill(['friend']));
  const lists = aliases(60, (index) => `friends(first: ${index + 1}) { edges { cursor } }`);
  const { feed } = await loner.ask(`{ me { ${lists} } feed { headCursor edges { cursor } } }`);
  expect(feed.edges).toEqual([]);
});

test('friends are found beyond the 20,000 followers that one statement looks at', async () => {
  const [hub, friend] = await app.signUpAll('hub', 'friend');
  await importRows(app.config, {
    follows: [
      { follower: friend.subject, followee: hub.subject, created_at: '2001-01-01' },
      { follower: hub.subject, followee: friend.subject },
    ],
  });
  await app.sql(
    `INSERT INTO followers (user_id, follower_id, since, version, state) SELECT $1, n, '2010-01-01', 1, 2 FROM generate_series(1, 25000) AS n`,
    hub.rowId,
  );
  // It follows more accounts than follow it, so its followers are the side that is read.
  await app.sql('UPDATE following_counts SET following = 30000 WHERE user_id = $1', hub.rowId);
  expect(await app.signedOut.list(hub, 'friends')).toEqual([friend.handle]);
});

test('the lists of one operation share one budget for hidden rows, also across fetches from a subgraph', async () => {
  const [star, fan] = await app.signUpAll('star', 'fan');
  await importRows(app.config, {
    follows: [{ follower: fan.subject, followee: star.subject, created_at: '2001-01-01' }],
  });
  await app.sql(
    `INSERT INTO followers (user_id, follower_id, since, version, state) SELECT $1, n, '2010-01-01', 1, 2 FROM generate_series(1, 8000) AS n`,
    star.rowId,
  );
  const post = await star.post('hello');
  // Each alias is a fetch of its own from the users subgraph.
  const fullPagesOf = async (count) => {
    const field = () => `post(id: "${post.id}") { author { followers(first: 1) { ${USER_PAGE} } } }`;
    const posts = Object.values(await app.signedOut.ask(`{ ${aliases(count, field)} }`));
    return posts.filter(({ author }) => author.followers.edges.length > 0).length;
  };
  expect(await fullPagesOf(2)).toBe(2);
  expect(await fullPagesOf(10)).toBeLessThan(3);
});

test.each([
  [
    'friends',
    `me { following(first: 100) { edges { node { ${aliases(2, () => 'friends(first: 1) { edges { cursor } }')} } } } }`,
  ],
  [
    'followersYouKnow',
    `me { following(first: 100) { edges { node { ${aliases(2, () => 'followersYouKnow(first: 1) { edges { cursor } }')} } } } }`,
  ],
])('%s is priced by the follows that it may have to read', async (_field, selection) => {
  await expect(viewer.ask(`{ ${selection} }`)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('aliases of a feed that comes from Postgres are refused once they have used the budget', async () => {
  const { data, errors } = await loner.send(
    `{ ${aliases(60, () => 'feed(first: 1) { edges { cursor } }')} }`,
  );
  const served = Object.values(data).filter(Boolean).length;
  expect(served).toSatisfy((count) => count >= 10 && count < 40);
  expect(errors.map(({ extensions }) => extensions.code)).toEqual(Array(60 - served).fill('LIMIT_EXCEEDED'));
});

test.runIf(CAN_COUNT_STATEMENTS)('what is loaded below a page is charged to the caller too', async () => {
  let quoted = await viewer.post('first');
  for (let count = 0; count < 10; count++) quoted = await viewer.post('next', { quoteId: quoted.id });
  const chargeFor = async (depth) => {
    const counted = vi.spyOn(Meter.prototype, 'countKeys');
    await viewer.view(
      viewer,
      `posts { edges { node { ${'quoted { '.repeat(depth)} id ${'}'.repeat(depth)} } } }`,
    );
    const keys = counted.mock.calls.reduce((sum, [some]) => sum + some, 0);
    counted.mockRestore();
    return keys;
  };
  await chargeFor(5);
  expect(await chargeFor(5)).toBeGreaterThan((await chargeFor(0)) + 40);
});
