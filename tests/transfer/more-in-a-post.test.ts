import { afterEach, beforeEach, expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { POLL, resultOf, vote } from '../support/polls.ts';
import { FAR_OFF } from '../support/times.ts';
import { eventsOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { Client } from '../support/client.ts';
import { contentsOf, faultsIn, folderWith, jsonLines, load } from './files.ts';
import { emptyTables } from './tables.ts';

const app = useApp({ REACTION_KINDS: "like,down,wow,j'aime", EXCLUSIVE_REACTIONS: 'like,down' });
beforeEach(() => emptyTables(app).then(() => {}));
afterEach(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const SYNC = { sync: true, force: true };
const PAST = '2021-01-01T00:00:00.000Z';
const CAT = { mediaId: 'cat', type: 'image/webp', width: 4, height: 3, alt: 'A "cat" \\ é' };
const DRINKS = { options: ['tea', 'milk', 'rum'], closesAt: FAR_OFF };

const posts = (rows) =>
  jsonLines(
    Object.entries(rows).map(([id, row]) => ({
      id,
      text: `${id} #tea`,
      author: 'ann',
      created_at: '2020-01-01',
      ...row,
    })),
  );

async function postOf(id, fields = 'id') {
  const { user } = await app.staff.ask('{ user(handle: "ann") { id } }');
  const query = `{ post: postByClientId(authorId: "${user.id}", clientId: "${id}") { ${fields} } }`;
  return (await app.staff.ask(query)).post;
}
const resultIn = async (id) => resultOf(await postOf(id, POLL));
const publicly = async () =>
  (await new Client(app.url).ask('{ user(handle: "ann") { postCount posts { edges { node { text } } } } }'))
    .user;
const shownIds = async () => {
  const { postCount, posts: page } = await publicly();
  expect(postCount).toBe(page.edges.length);
  return page.edges
    .map(({ node }) => node.text[0])
    .toSorted()
    .join('');
};

test('an export has attachments, polls, votes and expiry, and imports whole', async () => {
  const [ann, bob] = await app.signUpAll('ann', 'bob');
  const poll = await ann.post('', {
    poll: { ...DRINKS, isMultiple: true },
    attachments: [CAT, { mediaId: 'b' }],
    expiresAt: FAR_OFF,
  });
  await Promise.all([vote(bob, poll, 0, 2), vote(ann, poll, 1), bob.mark('react', poll)]);
  await app
    .backendFor(ann)
    .post('gone', { createdAt: '2020-01-01T00:00:00Z', expiresAt: PAST, mediaIds: ['c'] });
  await app.drain();
  const stored = () =>
    app.sql('SELECT media_ids, attachments, poll, expires_at, is_expired, due_at FROM posts ORDER BY id');
  const [folder, again, before] = [await folderWith(), await folderWith(), await stored()];
  await exportAll(app.config, folder);
  await emptyTables(app);
  for (const options of [{}, SYNC]) await importFiles(app.config, await filesIn(folder), options);
  await exportAll(app.config, again);
  expect(await stored()).toEqual(before);
  const [first, second] = [await contentsOf(folder), await contentsOf(again)];
  for (const file of ['posts.jsonl', 'votes.jsonl', 'reactions.jsonl'])
    expect(second[file]).toBe(first[file]);
  expect(resultOf(await bob.viewPost(poll, POLL))).toBe('2 voters: tea 1, milk 1, rum 1; mine 0,2');
});

test('what is past at an import is history, and what is still to come happens', async () => {
  const rows = {
    a: { expires_at: PAST },
    b: { expires_at: FAR_OFF },
    c: { poll: { ...DRINKS, closesAt: PAST } },
    d: { poll: DRINKS },
  };
  const typesOf = async (changes, options) =>
    (
      await eventsOf(app, async () =>
        expect((await load(app, 'posts', posts({ ...rows, ...changes }), options)).error).toBeUndefined(),
      )
    )
      .map(({ type }) => type)
      .filter((type) => /^(post|poll)/.test(type))
      .toSorted();
  expect(await typesOf({})).toEqual([]);
  expect(await shownIds()).toBe('bcd');
  expect(
    await typesOf({ a: {}, b: { expires_at: PAST }, d: { poll: { ...DRINKS, closesAt: PAST } } }, SYNC),
  ).toEqual(['post.expired', 'post.updated', 'post.updated']);
  expect(await shownIds()).toBe('cd');
});

test("a sync cannot change a poll's options, open it again, or bring an expired post back", async () => {
  const closed = { poll: { ...DRINKS, closesAt: PAST } };
  await load(
    app,
    'posts',
    posts({ a: { expires_at: PAST }, b: { poll: DRINKS }, c: { poll: DRINKS }, d: closed }),
  );
  const changed = posts({
    a: { expires_at: FAR_OFF },
    b: { poll: { options: ['rum', 'tea'] } },
    c: {},
    d: { poll: { options: DRINKS.options } },
  });
  expect((await load(app, 'posts', changed, SYNC)).printed.filter((line) => line.startsWith('line'))).toEqual(
    [
      'line 1: the stored post has expired, and cannot come back',
      'line 2: the stored post has a poll, of which only closesAt can change',
      'line 3: the stored post has a poll, of which only closesAt can change',
      'line 4: the stored poll has closed, and cannot open again',
    ],
  );
});

test('either column for media changes both in a sync, as in an update', async () => {
  const sync = async (row) => {
    expect((await load(app, 'posts', posts({ a: row }), SYNC)).error).toBeUndefined();
    const [{ media_ids: ids, attachments }] = await app.sql('SELECT media_ids, attachments FROM posts');
    return [ids, attachments];
  };
  expect(await sync({ attachments: [CAT] })).toEqual([['cat'], JSON.stringify([CAT])]);
  expect(await sync({})).toEqual([['cat'], JSON.stringify([CAT])]);
  expect(await sync({ media_ids: ['b', 'cat'] })).toEqual([
    ['b', 'cat'],
    JSON.stringify([{ mediaId: 'b' }, CAT]),
  ]);
  expect(await sync({ attachments: [{ mediaId: 'c' }] })).toEqual([['c'], null]);
  expect(await sync({ attachments: [CAT], media_ids: [] })).toEqual([['cat'], JSON.stringify([CAT])]);
  expect(await sync({ media_ids: ['b'] })).toEqual([['b'], null]);
});

test('a cell of the wrong shape is a bad row that names the cause', async () => {
  const rows = {
    a: { attachments: [{ mediaId: 'a', caption: 'lost' }] },
    b: { attachments: ['a.png'] },
    c: { attachments: [CAT], media_ids: ['other'] },
    d: { poll: { choices: ['a', 'b'] } },
    e: { expires_at: 'never' },
  };
  const faults = await faultsIn(app, 'posts', posts({ ...rows, f: {} }));
  expect(faults).toEqual(
    [/caption/, /attachments.*expected object/, /stands in for/, /poll.options/, /expires_at/].map((cause) =>
      expect.stringMatching(cause),
    ),
  );
});

test("a voter's rows make one vote, which must fit the poll", async () => {
  await load(
    app,
    'posts',
    posts({ one: { poll: DRINKS }, many: { poll: { ...DRINKS, isMultiple: true } }, none: {} }),
  );
  const rows = [
    'bob,many,2',
    'bob,many,0',
    'cy,many,"[1,2]"',
    'bob,one,1',
    'cy,one,0',
    'cy,one,1',
    'di,one,3',
    'di,none,0',
    'di,many,tea',
  ];
  expect((await faultsIn(app, 'votes', ['user_id,post_id,option', ...rows].join('\n'))).toSorted()).toEqual([
    expect.stringContaining('line 10: options must be one or more positions'),
    'line 6: this user chose 2 options, and the poll takes one',
    'line 7: this user chose 2 options, and the poll takes one',
    'line 8: this user chose option 3, and the poll has 0 to 2; options are counted from 0',
    'line 9: post has no poll',
  ]);
  expect(await resultIn('many')).toBe('2 voters: tea 1, milk 1, rum 2; mine ');
  expect(await resultIn('one')).toBe('1 voters: tea 0, milk 1, rum 0; mine ');
});

test('a stored vote outlasts another in a file, unless that is synced', async () => {
  await load(app, 'posts', posts({ root: {}, a: { poll: DRINKS, reply_to: 'root' } }));
  await load(app, 'votes', 'user,post,options\nbob,a,0\ncy,a,0');
  await load(app, 'reactions', 'user,post,kind\nbob,a,down\nbob,a,wow');
  const kinds = async () =>
    (await postOf('a', 'reactionCounts { kind }')).reactionCounts.map(({ kind }) => kind);
  for (const [options, result, reactions] of [
    [{}, '2 voters: tea 2, milk 0, rum 0; mine ', ['down', 'wow']],
    [SYNC, '1 voters: tea 0, milk 1, rum 0; mine ', ['like', 'wow']],
  ]) {
    await load(app, 'votes', 'user,post,options\nbob,a,1', options);
    await load(app, 'reactions', 'user,post\nbob,a', options);
    expect([await resultIn('a'), await kinds()]).toEqual([result, reactions]);
  }
  expect(await faultsIn(app, 'reactions', 'user,post,kind\ndi,a,like\ndi,a,wow\ndi,a,down')).toEqual([
    'line 4: line 2 gives the same post another of EXCLUSIVE_REACTIONS from the same user',
  ]);
});

test('--extra-columns fills `data`, and no other JSON field', async () => {
  await load(app, 'posts', posts({ a: { mood: 'calm' } }), { extraColumns: 'data' });
  const empty = { serverData: null, poll: null, attachments: [] };
  expect(await postOf('a', 'data serverData poll { isClosed } attachments { mediaId }')).toEqual({
    data: { mood: 'calm' },
    ...empty,
  });
});
