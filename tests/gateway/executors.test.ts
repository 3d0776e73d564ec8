// The compiled executor and Apollo Gateway must answer alike, errors and nulls included.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { onUser, startAdded } from '../support/added.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { cases } from '../support/long.ts';
import { CASE, MODERATION } from '../support/moderation.ts';
import { queries } from '../support/operations.ts';
import { OPEN_CLUB, PAGE, upsertSpaces } from '../support/spaces.ts';

const app = useApp({ EXECUTOR: 'compiled', MAX_QUERY_COST: '1000000' }, { split: false });
let planned, viewers, values, reader, suspended;

beforeAll(async () => {
  planned = await app.launchGateway({ EXECUTOR: 'gateway' });
  const accounts = await app.signUpAll('reader', 'friend', 'closed', 'blocker', 'suspended', 'gone');
  const [, friend, closed, blocker, , gone] = accounts;
  [reader, suspended] = [accounts[0], accounts[4]];
  await friend.update({ bio: 'A bio', avatarId: 'face', data: { nested: { list: [1, null] } } });
  const posts = [];
  for (const one of accounts) {
    for (const other of accounts) if (one !== other) await one.follow(other);
    posts.push(await one.post('first', { mediaIds: ['picture'] }), await one.post('second'));
  }
  for (const [index, one] of accounts.entries()) {
    const more = { kind: 'run', data: { km: 5 }, clientId: 'key', quoteId: posts[2 * index + 1].id };
    posts.push(await one.post(`#tea with @${gone.handle}`, more), await one.reply(posts[3], 'a reply'));
    await Promise.all([one.mark('react', posts[3]), one.mark('repost', posts[(2 * index + 3) % 12])]);
    await one.mark('bookmark', posts[3]);
  }
  const [film] = await upsertSpaces(app.staff, [
    { key: 'film', space: { name: 'Film', isListed: true, ...PAGE } },
  ]);
  const club = await friend.makeSpace('Club', { avatarId: 'badge', data: { km: 5 }, ...OPEN_CLUB });
  for (const space of [film, club]) {
    for (const one of [reader, friend, blocker]) await one.join(space);
    posts.push(
      await friend.postIn(space, 'in a space'),
      await reader.postIn(space, 'for a space', { audience: 'SPACE' }),
    );
    await Promise.all([reader.mark('react', posts.at(-2)), app.staff.pin(posts.at(-1), space)]);
  }
  await Promise.all([
    friend.pin(posts[3]),
    reader.followTag('tea'),
    friend.setMembership(club, closed, { state: 'INVITED' }),
  ]);
  await friend.setCloseFriend(reader);
  const list = await reader.makeList('everyone', ...accounts);
  await friend.muteWord('first');
  await closed.update({ isPrivate: true });
  await closed.act('removeFollower', reader).then(() => reader.follow(closed));
  await Promise.all([blocker.act('block', reader), friend.act('mute', blocker), friend.deletePost(posts[2])]);
  await app.staff.decide(friend, 'LABEL', { labels: ['bot'] });
  for (const target of [posts[0], friend, film]) await closed.report(target, 'spam', 'Look');
  await app.staff.setServerData(posts[0], { verified: true });
  await Promise.all([app.staff.suspend(suspended), gone.deleteAccount()]);
  await app.drain();
  viewers = [reader, reader, friend, closed, suspended, app.staff, app.signedOut, await app.signIn('nobody')];
  const ids = [...accounts, ...posts, film, club, film, club].map(({ id }) => id).concat('nonsense');
  const subjects = accounts.map(({ subject }) => subject);
  const cursor = (await reader.feed()).edges[1].cursor;
  values = {
    first: [0, 1, 2, 3, 3, 3, -1],
    after: [null, null, null, cursor],
    since: [cursor, 'bad'],
    FeedOrder: ['NEWEST', 'RANKED'],
    PostOrder: ['NEWEST', 'OLDEST', 'TOP'],
    state: ['MEMBER', 'MEMBER', 'INVITED', 'NONE'],
    role: ['OWNER', 'MEMBER'],
    key: ['film', 'other'],
    keys: [['film', 'other'], []],
    spaces: [true, false],
    id: [...ids, list.id, list.id, (await friend.edges('inbox LIST()', 'node { id }'))[0].node.id],
    userId: ids.slice(0, accounts.length),
    ids: [[], ids.slice(0, 8), ids.slice(8)],
    handle: subjects,
    subject: subjects,
    subjects: [subjects],
    kinds: [['post'], ['run', 'post'], [], ['Bad']],
    reposts: [true, false],
    replies: [true, false],
    kind: ['like', 'like', 'nonsense'],
    tag: ['tea', '#TEA', ''],
    cursor: [cursor, 'bad'],
    authorId: ids.slice(0, accounts.length),
    clientId: ['key', 'other'],
    postId: ids.slice(accounts.length - 1),
    targetId: [posts[0].id, friend.id, film.id, 'nonsense'],
    spaceId: [film.id, club.id],
    isOpen: [true, false],
    types: [[]],
    prefix: ['f', 're', ''],
    text: ['f', 'c', ''],
  };
});
afterAll(() => planned.stop());

/** An operation is interpreted at its first use and compiled at its second. */
async function expectAlike(viewer, query, variables) {
  const other = new Client(`${planned.url}/graphql`, viewer.headers);
  // Each ranking of For you or TOP may have cursors of its own, and each sealed cursor differs.
  const answerOf = async (client) =>
    JSON.parse(
      JSON.stringify(await client.send(query, variables)).replaceAll(
        /"(Zm9yLXlvdT|dG9wO|~)[\w-]+"/g,
        '"a scroll"',
      ),
    );
  const expected = await answerOf(other);
  for (const client of [viewer, viewer, other]) expect(await answerOf(client), query).toEqual(expected);
  return expected;
}

const CASES = cases(500);

test(
  'generated queries get the same answer from both executors',
  async () => {
    const seen = { data: 0, errors: 0 };
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...viewers.keys()),
        queries(values),
        async (viewer, { query, variables }) => {
          const { status, data, errors } = await expectAlike(viewers[viewer], query, variables);
          expect(status, JSON.stringify(errors)).toBe(200);
          seen.data += Number(JSON.stringify(data).includes('"id":'));
          seen.errors += Number(errors !== undefined);
        },
      ),
      CASES,
    );
    expect(Math.min(seen.data, seen.errors)).toBeGreaterThan(10);
    const runsBy = (executor) => app.metric(`fanline_operations_total{executor="${executor}"}`);
    expect(await runsBy('compiled')).toBeGreaterThan(await runsBy('gateway'));
  },
  CASES.numRuns * 240,
);

test('a queue of cases is the same in both, with each sort of target', async () => {
  const target = ['Post', 'User', 'Space']
    .map((type) => `... on ${type} { labels serverData ${MODERATION} }`)
    .join(' ');
  const query = `{ moderationCases { edges { node { ${CASE} target { __typename ${target} ... on Post { author { handle } can { delete } } } } } } }`;
  const { data } = await expectAlike(app.staff, query);
  expect(data.moderationCases.edges.map(({ node }) => node.target.__typename)).toEqual([
    'Post',
    'User',
    'Space',
  ]);
});

test('a required variable that is not sent has its default', async () => {
  const { data } = await expectAlike(reader, 'query ($n: Int! = 1) { feed(first: $n) { edges { cursor } } }');
  expect(data.feed.edges).toHaveLength(1);
});

test('each set of conditions has its own code', async () => {
  const query =
    'query ($x: Boolean!) { a: me { ...F @include(if: $x) id } b: me { ...F } } fragment F on User { handle }';
  for (const x of [true, false, true, false])
    expect('handle' in (await expectAlike(reader, query, { x })).data.a).toBe(x);
});

test('a suspended account in the answer of a mutation has no posts in either', async () => {
  const query =
    'mutation ($id: ID!) { unmute(userId: $id) { user { id handle postCount posts { edges { cursor } } } } }';
  const { data } = await expectAlike(reader, query, { id: suspended.id });
  expect(data.unmute.user).toEqual({ id: suspended.id, handle: '', postCount: null, posts: null });
});

test('a field that an added subgraph has taken over is answered by that subgraph', async () => {
  const added = await startAdded('own', onUser('followerCount: Int! @federation__override(from: "users")'), {
    _entities: [{ followerCount: 7 }],
  });
  const own = await startApp({ EXTRA_SUBGRAPHS: added.setting }, { workers: false, split: false });
  expect(await (await own.signUp()).ask('{ me { followerCount } }')).toEqual({ me: { followerCount: 7 } });
});

test('an error in a list of several types names the item that failed', async () => {
  const post = await reader.post('among accounts');
  const { errors } = await expectAlike(
    reader,
    'query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Post { feedEdge(cursor: "bad") { cursor } } } }',
    { ids: [reader.id, post.id, suspended.id, reader.id, post.id] },
  );
  expect(errors.map(({ path }) => path)).toEqual([
    ['nodes', 1, 'feedEdge'],
    ['nodes', 4, 'feedEdge'],
  ]);
});
