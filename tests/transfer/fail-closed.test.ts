// An import never shows more than its file allowed, and never makes accounts out of a misreading.
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { useApp } from '../support/app.ts';
import { folderWith, jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const SKIP = { skipInvalid: true };
const column = async (select) =>
  (await app.sql(`SELECT ${select} ORDER BY 1`)).map((row) => Object.values(row)[0]);
const subjects = () => column('subject FROM users WHERE NOT deleted');
const POSTS = 'author,created_at,text\nshy,2024-01-01,secret\nann,2024-01-01,open\n';

describe('the rows of a skipped account are skipped too', () => {
  const USERS = 'subject,handle,is_private,suspended\nann,ann,false,\n';
  const BAD_ROWS = {
    'a bad handle': 'shy,s h y,true,',
    'a taken handle': 'shy,ANN,true,',
    'a privacy that cannot be read': 'shy,shy,sometimes,',
    'a line break that is not in quotes': 'shy,shy\nrest,true,',
    'too many cells': 'shy,s,hy,true,,more',
    'a second row that is private': 'shy,shy,false,\nshy,shy,true,',
    'a second row that is bad': 'shy,shy,false,\nshy,shy,maybe,',
  };

  test.for(Object.keys(BAD_ROWS))('with %s', async (fault) => {
    const folder = await folderWith({
      'users.csv': USERS + BAD_ROWS[fault],
      'follows.csv': 'follower,followee\nann,shy\nshy,lone\nann,new\n',
      'posts.csv': POSTS,
    });
    const { exitCode, stderr } = await app.cli(['import', 'all', folder, '--skip-invalid']);
    expect([exitCode, stderr]).toEqual([
      0,
      expect.stringContaining('line 2: the users row of shy was skipped'),
    ]);
    expect([await subjects(), await pairs(app), await column('text FROM posts')]).toEqual([
      ['ann', 'new'],
      ['ann>new'],
      ['open'],
    ]);
  });

  test('by later commands too, until its row is mended', async () => {
    await load(app, 'users', USERS + BAD_ROWS['a bad handle'], SKIP);
    expect((await load(app, 'posts', POSTS)).error).toMatch(/^1 bad row/);
    await load(app, 'users', `${USERS}shy,shy,true,`);
    expect((await load(app, 'posts', POSTS)).tally).toMatchObject({ imported: 2, 'accounts created': 0 });
  });

  test('no account is made while a row whose subject cannot be read is unmended', async () => {
    await load(app, 'users', `${jsonLines([{ subject: 'ann' }])}{"subject":"shy","is_private":tru`, SKIP);
    await load(app, 'posts', POSTS, SKIP);
    expect(await subjects()).toEqual(['ann']);
    await load(app, 'users', jsonLines([{ subject: 'unrelated' }]));
    expect((await load(app, 'posts', POSTS)).printed).toEqual([expect.stringContaining('--forget-skipped')]);
    await load(app, 'users', jsonLines([{ subject: 'shy', is_private: true }]), { forgetSkipped: true });
    expect((await load(app, 'follows', '1,2')).tally).toMatchObject({ 'accounts created': 2 });
  });

  test('an account that exists gets no posts while its row is skipped, and still gets its blocks', async () => {
    await load(app, 'users', 'subject\nshy\n');
    const folder = await folderWith({
      'users.csv': USERS + BAD_ROWS['a bad handle'],
      'blocks.csv': 'user,target\nshy,ann',
      'posts.csv': POSTS,
    });
    await app.cli(['import', 'all', folder, '--skip-invalid']);
    expect([await column('text FROM posts'), await pairs(app, 'blocked_at IS NOT NULL')]).toEqual([
      ['open'],
      ['shy>ann'],
    ]);
  });
});

describe('a deleted account', () => {
  async function deleteAfterExport() {
    await load(app, 'posts', POSTS);
    await load(app, 'follows', 'follower,followee\nann,shy');
    const folder = await folderWith();
    await exportAll(app.config, folder);
    await (await app.signInExisting('shy')).deleteAccount();
    return folder;
  }

  test('is brought back by no file, and only the API makes its subject an account again', async () => {
    const folder = await deleteAfterExport();
    expect(await app.cli(['import', 'all', folder, '--skip-invalid'])).toMatchObject({ exitCode: 0 });
    for (const [kind, file] of Object.entries({
      users: 'subject\nshy',
      posts: POSTS,
      blocks: 'user,target\nann,shy',
    }))
      expect((await load(app, kind, file, SKIP)).printed).toEqual([
        expect.stringContaining('shy was deleted'),
      ]);
    expect(await subjects()).toEqual(['ann']);
    await app.staff.ask('mutation { upsertAccounts(accounts: [{ subject: "shy" }]) { users { id } } }');
    expect((await load(app, 'posts', POSTS)).tally).toMatchObject({ imported: 1 });
  });

  test('is not brought back by an older export if release 1 deleted it, and so kept no hash', async () => {
    const folder = await deleteAfterExport();
    await app.sql('DELETE FROM withheld_subjects');
    await app.cli(['import', 'all', folder, '--skip-invalid']);
    expect(await subjects()).toEqual(['ann']);
  });
});

describe('under --extra-columns, a column that may hide a row', () => {
  const KEEP = { extraColumns: 'data' };
  const ROWS = {
    posts: (n) => ({ author: 'ann', created_at: '2024-01-01', text: `post ${n}` }),
    users: (n) => ({ subject: `user${n}` }),
  };
  const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');

  test.for([
    ['posts', 'visibility', 'Public', 'private'],
    ['posts', 'Post Audience', 'everyone', 2],
    ['posts', 'private', false, true],
    ['posts', 'isPublic', 1, 0],
    ['posts', 'is_deleted', 'f', 't'],
    ['posts', 'discarded_at', null, '2024-02-01'],
    ['posts', 'status', 'published', 'draft'],
    ['posts', 'published', 'yes', 'draft'],
    ['posts', 'status', 'live', 'moderated'],
    ['posts', 'is_private_post', 'no', 'yes'],
    ['posts', 'subscribers_only', '0.0', '1.0'],
    ['posts', 'post_type', 'photo', 'private'],
    ['users', 'settings.locked', false, true],
    ['users', 'private_account', false, true],
    ['users', 'deleted_at', null, '2024-02-01'],
    ['users', 'profile_visibility', 'public', 'friends'],
    ['users', 'account_status', 'active', 'banned'],
  ])('%s: %s lets %j in, and makes %j a bad row', async ([kind, header, ...values]) => {
    const rows = values.map((value, n) => ({ ...ROWS[kind](n), [header]: value }));
    for (const file of [csv(rows), jsonLines(rows)]) {
      const { error, printed } = await load(app, kind, file, KEEP);
      expect([error, printed.at(-1)]).toEqual([
        expect.stringMatching(/^1 bad row/),
        expect.stringMatching(`${header} is .*--ignore-columns`),
      ]);
    }
    expect(await everyRow(app)).toEqual([]);
    expect((await load(app, kind, csv(rows), { ...KEEP, ...SKIP })).tally).toMatchObject({ imported: 1 });
    await emptyTables(app);
    expect((await load(app, kind, csv(rows), { ignoreColumns: header })).tally).toMatchObject({
      imported: 2,
    });
  });

  test('is found inside an object too', async () => {
    const rows = [false, true].map((value, n) => ({
      ...ROWS.users(n),
      settings: { profile: { private: value } },
    }));
    expect((await load(app, 'users', jsonLines(rows), KEEP)).printed.slice(1)).toEqual([
      expect.stringContaining('line 2: settings.profile.private is true'),
    ]);
  });

  test('is not any column with such a word in it', async () => {
    const file = 'subject,state,status,confirmed_at,last_active_at,blocked_count\nann,Lebanon,online,,,3';
    expect((await load(app, 'users', file, KEEP)).tally).toMatchObject({ imported: 1 });
  });
});

test('a column named data is made public only when it is asked for', async () => {
  const file = 'subject,data\nann,"{""a"":1}"';
  expect((await load(app, 'users', file)).printed.at(-1)).toContain('--columns data=data');
  expect(await column('data FROM users')).toEqual([]);
  await load(app, 'users', file, { columns: 'data=data' });
  expect(await column('data FROM users')).toEqual(['{"a":1}']);
});

describe('a block or a mute', () => {
  test.for([
    ['blocks', 'user,target,created_at\nann,bob,0000-00-00', 'blocked_at IS NOT NULL'],
    ['blocks', 'user,target,created_at\nann,bob,May 4, 2024', 'blocked_at IS NOT NULL'],
    ['mutes', 'user,target,until,created_at\nann,bob,never,', 'muted_at IS NOT NULL AND muted_until IS NULL'],
    ['mutes', 'user,target,until,created_at\nann,bob,2999-01-01,soon', 'muted_until IS NOT NULL'],
  ])('is kept in spite of a fault in an optional column: %s, %j', async ([kind, file, isStored]) => {
    const { printed } = await load(app, kind, file, SKIP);
    expect([printed, await pairs(app, isStored)]).toEqual([
      [expect.stringMatching(/^line 2: .*imported without/)],
      ['ann>bob'],
    ]);
  });

  test('is not dropped by --skip-invalid while the users row of its account is unmended', async () => {
    await load(app, 'users', 'subject,is_private\nshy,maybe', SKIP);
    expect((await load(app, 'blocks', 'user,target\nshy,bob', SKIP)).error).toContain('--rejects');
  });

  test('is not dropped by --skip-invalid if its accounts cannot be read', async () => {
    const { error } = await load(app, 'blocks', 'user,target\nann,bob\nann,9.06e17', SKIP);
    expect([error, await everyRow(app)]).toEqual([expect.stringContaining('--rejects'), []]);
  });
});

describe('a file of another kind is refused', () => {
  test.for([
    [
      'blocks',
      'a.csv',
      'Account address,Show boosts\nann@a.example,true',
      /"Show boosts", so it is a list of follows/,
    ],
    ['follows', 'a.csv', 'Account address,Hide notifications\nann@a.example,true', /a list of mutes/],
    ['follows', 'blocked_accounts.csv', 'ann@a.example', /its name says that it is a list of blocks/],
    ['follows', 'a.csv', 'Close friends,ann@a.example\nWork,bob@b.example', /Mastodon's export of lists/],
  ])('as %s: %s with %j', async ([kind, name, content, message]) => {
    const path = join(await folderWith({ [name]: content }), name);
    const { exitCode, stderr } = await app.cli(['import', kind, path, '--as', 'me', '--skip-invalid']);
    expect([exitCode, stderr, await everyRow(app)]).toEqual([1, expect.stringMatching(message), []]);
  });
});

test("one column from psql gives its values, and not the table's frame", async () => {
  await load(
    app,
    'follows',
    ' target_id \n-----------\n         7\n         8\n(2 rows)\n\nTime: 0.412 ms\n',
    { as: 'me' },
  );
  expect(await pairs(app)).toEqual(['me>7', 'me>8']);
});

test.for([
  ['auth0|2\ngithub|3', 'me', ['me>auth0|2', 'me>github|3']],
  ['staff|2\nstaff|3', 'me', ['me>staff|2', 'me>staff|3']],
  ['a|1 b|2\nb|2 a|1', undefined, ['a|1>b|2', 'b|2>a|1']],
  ['1|2\n1|3', undefined, ['1>2', '1>3']],
])('with no header, the bars in %j are read rightly', async ([file, as, expected]) => {
  await load(app, 'follows', file, { as });
  expect(await pairs(app)).toEqual(expected);
});

test('real subjects that look odd are taken, and any other with --odd-names', async () => {
  const real = [
    '12e45',
    'auth0|17',
    'CN=Ann,OU=Staff',
    '{3f2b8c1e-9d4a-4e7b-8a6c-5d1e2f3a4b5c}',
    'none',
    'nan',
  ];
  const follows = (names) => jsonLines(names.map((followee) => ({ follower: 'me', followee })));
  expect((await load(app, 'follows', follows(real))).tally).toMatchObject({ imported: real.length });
  expect((await load(app, 'follows', follows(['n/a']), { oddNames: true })).tally).toMatchObject({
    imported: 1,
  });
});

test('a file whose names mostly match no account says so', async () => {
  await load(app, 'users', 'subject,handle\n1,ann\n2,bob\n');
  expect((await load(app, 'follows', 'follower,followee\nann,bob', { dryRun: true })).printed).toEqual([
    expect.stringContaining('2 of 2 names match no account'),
  ]);
});

test('an export whose names and posts only release 1 allowed imports whole', async () => {
  await load(app, 'posts', POSTS);
  await app.sql(`UPDATE users SET display_name = e'a\\nb'; UPDATE posts SET text = U&'\\200B'`);
  const folder = await folderWith();
  await exportAll(app.config, folder);
  await emptyTables(app);
  expect((await app.cli(['import', 'all', folder])).stdout).toMatch(/users: 2 imported[^]*posts: 2 imported/);
});
