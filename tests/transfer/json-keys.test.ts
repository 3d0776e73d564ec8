// Which keys of a JSON row are read, and which of the others may go into `data`.
import { beforeEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { jsonLines, load } from './files.ts';
import { emptyTables, everyRow } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

test.for(['privee', 'compte.privee'])(
  '--columns is_private=%s stops the import if no row has it',
  async (key) => {
    const file = jsonLines([{ subject: 'shy', prive: true, compte: { prive: true } }]);
    expect((await load(app, 'users', file, { columns: `is_private=${key}` })).error).toContain(
      `no row has ${key}`,
    );
    expect(await everyRow(app)).toEqual([]);
  },
);

test('a key that --columns names may be missing from most rows, or lie under a null', async () => {
  const file = jsonLines([
    { subject: 'a', about: null },
    { subject: 'b', Prive: true },
  ]);
  const { tally } = await load(app, 'users', file, { columns: 'is_private=prive,bio=about.text' });
  expect(tally).toMatchObject({ imported: 2 });
});

test.for([
  ['a nested object', '{"subject":"a","auth":{"local":{"password":"x"}}}', /password in auth/],
  ['an array', '{"subject":"a","logins":[{"email":"a@b.example"}]}', /email in logins/],
  ['JSON in a cell', 'subject,prefs\na,"{""api_key"":""x""}"', /api_key in prefs/],
  ['a column named data', '{"subject":"a","data":{"phone":"1"}}', /phone in data/],
  ['privacy in a column named data', '{"subject":"a","data":{"private":true}}', /data\.private is true/],
])('--extra-columns publishes no secret in %s', async ([, file, cause]) => {
  const { printed } = await load(app, 'users', file, { extraColumns: 'data' });
  expect([printed.at(-1), await everyRow(app)]).toEqual([expect.stringMatching(cause), []]);
});

test('_key and _parent mean nothing unless --columns names them', async () => {
  const post = { author: 'ann', created_at: '2020-01-01', text: 'hi' };
  const file = JSON.stringify({ days: { monday: { posts: { first: post } } } });
  await load(app, 'posts', file, { rows: 'days.*.posts', extraColumns: 'data' });
  expect(await app.sql('SELECT reply_to_id, data FROM posts')).toEqual([{ reply_to_id: null, data: null }]);
});

test('an object whose fields --columns has all taken leaves nothing in data', async () => {
  const file = jsonLines([{ who: { ids: { uid: 'ann' } }, town: { name: 'Ely', mayor: 'Bob' } }]);
  await load(app, 'users', file, { columns: 'subject=who.ids.uid,bio=town.mayor', extraColumns: 'data' });
  expect(await app.sql('SELECT bio, data FROM users')).toEqual([
    { bio: 'Bob', data: '{"town":{"name":"Ely"}}' },
  ]);
});
