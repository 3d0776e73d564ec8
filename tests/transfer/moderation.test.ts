import { afterEach, beforeEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { casesOf, moderationOf } from '../support/moderation.ts';
import { faultsIn, jsonLines, load, spaceOf } from './files.ts';
import { emptyTables, everyRow } from './tables.ts';

const app = useApp();
beforeEach(() =>
  emptyTables(app)
    .then(() => load(app, 'spaces', 'key,name,reading\nfilm,Film,everyone'))
    .then(() => {}),
);
afterEach(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const SYNC = { sync: true, force: true };
const ASKED = { columns: 'labels=labels,server_data=server_data' };
const ALL_ASKED = { columns: `${ASKED.columns},moderator_labels=moderator_labels` };
const UNTIL = { until: '2099-01-01T00:00:00Z' };

/** A file of ann's posts in the film's space, each of which has its id as its text, with a tag. */
const posts = (rows) =>
  jsonLines(
    Object.entries(rows).map(([id, row]) => ({
      id,
      text: `${id} #tea`,
      author: 'ann',
      created_at: '2020-01-01',
      spaces: 'film',
      ...row,
    })),
  );
const inStates = (...states) =>
  posts(Object.fromEntries(states.map((moderation, at) => ['abcde'[at], { moderation }])));

const ann = async (fields = 'id') => (await app.staff.ask(`{ user(handle: "ann") { ${fields} } }`)).user;
const postOf = async (id, fields = 'id') =>
  (
    await app.staff.ask(
      `{ post: postByClientId(authorId: "${(await ann()).id}", clientId: "${id}") { ${fields} } }`,
    )
  ).post;
const stateOf = async (target) => (await moderationOf(app.staff, target)).state;
const inForce = async () =>
  (await app.sql('SELECT action, until FROM decisions WHERE in_force ORDER BY 1')).map(
    ({ action, until }) => `${action}${until ? ' for a time' : ''}`,
  );
const waiting = async () =>
  (await casesOf(app.staff, '', 'content'))
    .map(({ content }) => content?.text[0])
    .toSorted()
    .join('');

async function seen() {
  await app.drain();
  const idsIn = async (list) =>
    (await app.signedOut.entries(list))
      .map((text) => text[0])
      .toSorted()
      .join('');
  return {
    profile: await idsIn('user(handle: "ann") { posts LIST() }'),
    space: await idsIn(ofSpace(await spaceOf(app, 'film'), 'feed', 'order: TOP')),
    tag: await idsIn('taggedPosts LIST(tag: "tea")'),
    count: (await app.signedOut.ask('{ user(handle: "ann") { postCount } }')).user.postCount,
  };
}

test("a post's state decides where it is listed and counted, when it is new and when a sync changes it", async () => {
  await load(app, 'posts', inStates('clear', 'Held', 'LIMITED', 'removed', 'withdrawn'));
  await load(app, 'reactions', 'user,post\nx,a\nx,b\nx,c\nx,d');
  expect([await seen(), await waiting()]).toEqual([{ profile: 'ac', space: 'ac', tag: 'a', count: 2 }, 'b']);
  expect(await differencesIn(app)).toEqual([]);

  await load(app, 'posts', inStates('held', 'clear', 'removed', 'limited', 'clear'), SYNC);
  expect([await seen(), await waiting()]).toEqual([{ profile: 'bd', space: 'bd', tag: 'b', count: 2 }, 'a']);
  await app.staff.decide(await postOf('a'), 'RESTORE');
  expect(await seen()).toEqual({ profile: 'abd', space: 'abd', tag: 'ab', count: 3 });
});

test('a sync that changes the state of a reply changes no count', async () => {
  const file = (moderation) => posts({ a: {}, b: { reply_to: 'a', moderation } });
  await load(app, 'posts', file('clear'));
  await load(app, 'posts', file('removed'), SYNC);
  expect([await stateOf(await postOf('b')), (await seen()).count]).toEqual(['REMOVED', 1]);
});

test('a sync that ends a hold closes its case, unless somebody has reported the post', async () => {
  await load(app, 'posts', inStates('clear', 'held'));
  await (await app.signUp('reporter')).report(await postOf('a'));
  await load(app, 'posts', inStates('held', 'held'), SYNC);
  expect(await waiting()).toBe('ab');
  await load(app, 'posts', inStates('clear'), SYNC);
  expect(await waiting()).toBe('a');
});

test('an empty cell loosens nothing, and neither does a file without --sync', async () => {
  const many = Array.from('abcdefghijkl');
  const header =
    'id,author,created_at,text,reply_policy,is_quotable,labels,moderator_labels,moderation,server_data';
  const file = (cells) => `${header}\na,ann,2020-01-01,a,${cells}`;
  const stored = () => postOf('a', 'replyPolicy isQuotable serverData labels moderation { state }');
  const strict = {
    replyPolicy: 'NOBODY',
    isQuotable: false,
    serverData: { a: 1 },
    labels: expect.arrayContaining(['own', ...many]),
    moderation: { state: 'REMOVED' },
  };
  await load(app, 'posts', file(`nobody,no,own,${many.join(' ')},removed,"{""a"":1}"`), ALL_ASKED);
  expect(await stored()).toEqual(strict);

  await load(app, 'posts', 'id,author,created_at,text\na,ann,2020-01-01,a', SYNC);
  expect((await load(app, 'posts', file('nobody,no,own,[],clear,'), ALL_ASKED)).tally).toMatchObject({
    'repeats skipped': 1,
  });
  expect(await stored()).toEqual(strict);
  await load(app, 'posts', file(',,,,,'), { ...SYNC, ...ALL_ASKED });
  expect(await stored()).toEqual({ ...strict, serverData: null });
  await load(app, 'posts', file('everyone,yes,{},[],clear,'), { ...SYNC, ...ALL_ASKED });
  expect(await stored()).toEqual({
    replyPolicy: 'EVERYONE',
    isQuotable: true,
    serverData: null,
    labels: [],
    moderation: { state: 'CLEAR' },
  });
});

test('without --sync, a file that would hide a stored post says so', async () => {
  await load(app, 'posts', inStates('clear'));
  expect((await load(app, 'posts', inStates('removed'))).printed).toEqual([
    expect.stringContaining('to change them, pass --sync'),
  ]);
});

test('a sync takes out of force the decisions that it overrides, and no others', async () => {
  await load(app, 'posts', inStates('clear'));
  const post = await postOf('a');
  await app.staff.decide(post, 'LIMIT', UNTIL);
  await app.staff.decide(post, 'LABEL', { labels: ['old'], ...UNTIL });
  const after = (row, options) =>
    load(app, 'posts', posts({ a: row }), { ...SYNC, ...options }).then(inForce);
  expect(await after({ moderation: 'limited', text: 'new' })).toEqual([
    'LABEL for a time',
    'LIMIT for a time',
  ]);
  expect(await after({ moderation: 'removed' })).toEqual(['LABEL for a time', 'LIMIT for a time']);
  expect(await after({ moderation: 'limited' })).toEqual(['LABEL for a time', 'LIMIT']);
  await app.staff.decide(post, 'REMOVE', UNTIL);
  expect(
    await after(
      { moderation: 'clear', moderator_labels: ['old', 'new'] },
      { columns: 'moderator_labels=moderator_labels' },
    ),
  ).toEqual([]);
});

test("an account's limit takes its posts off the tags' pages, and only --sync lifts it", async () => {
  await load(app, 'users', 'subject,limited\nann,true');
  await load(app, 'posts', inStates('clear'));
  const tagged = async (cell, options) => {
    await load(app, 'users', `subject,limited\nann,${cell}`, options);
    return (await seen()).tag;
  };
  expect([
    await tagged('false'),
    await tagged('', SYNC),
    await tagged('false', SYNC),
    await tagged('true'),
  ]).toEqual(['', '', 'a', '']);
});

test('a limit waits under a suspension, whichever of them a file sets or lifts', async () => {
  const after = (cells, options) =>
    load(app, 'users', `subject,suspended,limited\nann,${cells}`, options)
      .then(() => ann())
      .then(stateOf);
  expect(await after('true,true')).toBe('SUSPENDED');
  const rows = await everyRow(app);
  for (const cells of ['true,true', 'true,false']) await after(cells, SYNC);
  expect(await everyRow(app)).toEqual(rows);
  expect(await after('false,', SYNC)).toBe('LIMITED');
  expect(await after('true,')).toBe('SUSPENDED');
  await app.staff.suspend(await ann(), false);
  expect(await stateOf(await ann())).toBe('LIMITED');
  await app.staff.decide(await ann(), 'SUSPEND', UNTIL);
  expect([await after('false,false', SYNC), await inForce()]).toEqual(['CLEAR', []]);
});

test('only --sync restores a space', async () => {
  const film = await spaceOf(app, 'film');
  const after = (cell, options) =>
    load(app, 'spaces', `key,moderation\nfilm,${cell}`, options).then(() => stateOf(film));
  expect(await after('limited')).toBe('LIMITED');
  await app.staff.decide(film, 'REMOVE', UNTIL);
  expect([await after('clear'), await after('limited'), await after('', SYNC)]).toEqual(
    Array(3).fill('REMOVED'),
  );
  expect([await after('clear', SYNC), await inForce()]).toEqual(['CLEAR', []]);
});

test.for([
  ['users', 'subject', 'ann'],
  ['spaces', 'key', 'film'],
])(
  'the labels and server data of %s are read only if asked for, and only --sync takes them off',
  async ([kind, key, name]) => {
    const view = (fields) => (kind === 'users' ? ann(fields) : spaceOf(app, name, fields));
    const file = (cells) => `${key},labels,server_data\n${name},${cells}`;
    const after = (cells, options) =>
      load(app, kind, file(cells), { ...ASKED, ...options }).then(() => view('labels serverData'));
    expect((await load(app, kind, file('a,'))).printed).toContainEqual(
      expect.stringContaining('only with --columns server_data=server_data'),
    );
    const set = { labels: ['a', 'b'], serverData: { x: 1 } };
    expect([await after('a b,"{""x"":1}"'), await after('a,')]).toEqual([set, set]);
    expect(await after(',', SYNC)).toEqual({ labels: ['a', 'b'], serverData: null });
    expect(await after('[],', SYNC)).toEqual({ labels: [], serverData: null });
    expect(await faultsIn(app, kind, file('Loud!,'), ASKED)).toEqual([
      expect.stringContaining('labels must each be'),
    ]);
  },
);

const FILES = {
  posts: ['author,created_at,text', 'ann,2020-01-01,a'],
  users: ['subject,bio', 'ann,hi'],
  spaces: ['key,name', 'film,Film'],
};

test.for([
  ['posts', 'is_spam', 'moderation'],
  ['posts', 'comments_disabled', 'reply_policy'],
  ['posts', 'NSFW', 'labels'],
  ['users', 'silenced_at', 'limited'],
  ['spaces', 'quarantined', 'moderation'],
])("in a file of %s, an app's column %s is pointed at %s", async ([kind, own, column]) => {
  const { error } = await load(app, kind, `${FILES[kind].join(`,${own}\n`)},1`);
  expect(error).toContain(`${own} may belong in a column ${column}`);
});

test.for([
  ['posts', 'reply_policy'],
  ['posts', 'is_quotable'],
  ['users', 'limited'],
  ['spaces', 'moderation'],
])('a row of %s that ends before its %s is a bad row', async ([kind, column]) => {
  expect(await faultsIn(app, kind, FILES[kind].join(`,${column}\n`))).toEqual([
    expect.stringContaining(column),
  ]);
});
