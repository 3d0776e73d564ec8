// The files that an import writes: rejected rows, and the map of ids.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { folderWith, jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

async function rejectsOf(kind, content, options) {
  const rejects = join(await folderWith(), 'rejects');
  const { tally } = await load(app, kind, content, { ...options, rejects });
  return { tally, text: await readFile(rejects, 'utf8') };
}

test.for([
  ['CSV with a title', 'Our follows\nfollower;followee\n1;2\n2;n/a\n'],
  ['an edge list', '1 2 5\n2 n/a 5\n'],
  ['numbered columns', 'x,2,1\nx,n/a,2\n', { columns: 'follower=3,followee=2', ignoreColumns: 'column_1' }],
  ['JSON Lines', '{"follower":1,"followee":2}\n{"follower":2,"followee":"n/a"}'],
  ['a line that is not JSON', '{"follower":1,"followee":2}\n{"follower":2,"followee":n/a}'],
  [
    'rows under a key',
    '{"r":[{"a":{"id":1},"to":2},{"a":{"id":2},"to":"n/a"}]}',
    { rows: 'r', columns: 'follower=a.id' },
  ],
])('a rejected row of %s is mended and imported with the same flags', async ([, content, options]) => {
  const { tally, text } = await rejectsOf('follows', content, options);
  expect(tally).toMatchObject({ imported: 1, 'bad rows skipped': 1 });
  const again = await rejectsOf('follows', text, options);
  expect(again.text.match(/fanline_error/g)).toHaveLength(1);
  await load(app, 'follows', again.text.replaceAll('n/a', '3'), options);
  expect(await pairs(app)).toEqual(['1>2', '2>3']);
});

test('a rejected row of a symmetric matrix still goes both ways', async () => {
  const { text } = await rejectsOf(
    'follows',
    '%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 0',
  );
  await load(app, 'follows', text.replace(/,0\n/, ',1\n'));
  expect(await pairs(app)).toEqual(['1>2', '2>1']);
});

const tweets = (tweet) =>
  `window.YTD.tweets.part0 = ${JSON.stringify([{ id_str: '1', created_at: '2020-01-01', ...tweet }])}`;

test.for([
  ['a hostile tie', 'follows', '%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 -1'],
  ['a retweet', 'posts', tweets({ full_text: 'RT @ann: hi' }), { as: 'me' }],
  ['a tweet for a few', 'posts', tweets({ full_text: 'hi', scopes: { followers: false } }), { as: 'me' }],
])('%s is rejected again if it is not mended', async ([, kind, content, options]) => {
  const { text } = await rejectsOf(kind, content, options);
  expect((await rejectsOf(kind, text, options)).tally).toMatchObject({ imported: 0, 'bad rows skipped': 1 });
});

test('text in rejected rows is no formula, and comes back exactly', async () => {
  const texts = ['=1+1', '@ann hi', "'=quoted", "'plain", ' -x', 'a,"b"\nc', 'é;🦉'];
  const rows = texts.map((text, n) => `${n},ann,2020-01-01,"${text.replaceAll('"', '""')}",root`);
  const { text } = await rejectsOf('posts', ['id,author,created_at,text,reply_to', ...rows].join('\n'));
  const cells = parse(text, { bom: true });
  expect([cells[1][0], cells.flat().filter((cell) => /^\s*[=+@-]/.test(cell))]).toEqual([
    'line 2: reply_to "root" names no post',
    [],
  ]);
  await load(app, 'posts', 'id,author,created_at,text\nroot,ann,2019-01-01,root');
  expect((await load(app, 'posts', text, { sync: true })).error).toContain('--sync would end all others');
  await load(app, 'posts', text);
  expect((await app.sql('SELECT text FROM posts ORDER BY id')).map((post) => post.text)).toEqual([
    'root',
    ...texts,
  ]);
});

test('rejected rows come from standard input too, and from a folder into a folder', async () => {
  const out = await folderWith();
  await app.cli(['import', 'follows', '-', '--rejects', join(out, 'bad.csv')], { input: '1,2\n3,\n' });
  expect(await readFile(join(out, 'bad.csv'), 'utf8')).toBe(
    '\uFEFFfanline_error,follower,followee\nline 2: followee is missing,3,\n',
  );
  const folder = await folderWith({
    'users.csv': 'subject,handle\nshy,s h y',
    'mutes.csv': '1,2',
    'posts.jsonl': jsonLines([{ author: 'shy', created_at: '2020-01-01', text: 'hi' }]),
  });
  expect(await app.cli(['import', 'all', folder, '--rejects', join(out, 'bad')])).toMatchObject({
    exitCode: 0,
  });
  expect(await readdir(join(out, 'bad'))).toEqual(['posts.jsonl', 'users.csv']);
});

test('the map has each account, post and list once, new or not, and no formula', async () => {
  const folder = await folderWith({
    'users.csv': 'subject\nann\n=cmd()',
    'follows.csv': 'follower,followee\nann,bob',
    'posts.csv': 'id,author,created_at,text\n+1,ann,2020-01-01,hi',
    'lists.csv': 'user,list,member\nann,Pals,bob',
  });
  const path = join(await folderWith(), 'ids.csv');
  const map = () => app.cli(['import', 'all', folder, '--id-map', path]).then(() => readFile(path, 'utf8'));
  const first = await map();
  const [ann, bob, odd] = await Promise.all(
    ['ann', 'bob', '=cmd()'].map((subject) => app.signInExisting(subject)),
  );
  const { postByClientId, userLists } = await ann.ask(
    `{ postByClientId(authorId: "${ann.id}", clientId: "+1") { id } userLists { id } }`,
  );
  expect(parse(first)).toEqual([
    ['kind', 'id', 'owner', 'fanline_id'],
    ['list', 'Pals', 'ann', userLists[0].id],
    ['post', "'+1", 'ann', postByClientId.id],
    ['user', "'=cmd()", '', odd.id],
    ['user', 'ann', '', ann.id],
    ['user', 'bob', '', bob.id],
  ]);
  expect(await map()).toBe(first);
});

test.for([
  [{ idMap: '/no/such/folder/ids.csv' }, /cannot be written/],
  [{ idMap: '.' }, /is a folder/],
  [{ rejects: '.' }, /is a folder/],
  [{ columns: 'follower=0,followee=1' }, /from 1/],
  [{ idMap: 'ids.csv', dryRun: true }, /needs a real import/],
  [{ idMap: 'same.csv', rejects: 'same.csv' }, /a file of their own/],
  [{ force: true }, /is for --sync/],
  [{ extraColumns: 'data' }, /not for follows/],
])('%j is refused before anything is written', async ([options, cause]) => {
  expect([(await load(app, 'follows', '1,2', options)).error, await everyRow(app)]).toEqual([
    expect.stringMatching(cause),
    [],
  ]);
});
