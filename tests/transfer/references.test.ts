// Rows name posts by the app's own ids.
import { beforeEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { jsonLines, load } from './files.ts';
import { emptyTables } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const postsFile = (...rows) =>
  jsonLines(rows.map((row) => ({ author: 'ann', created_at: '2020-01-01', text: String(row.id), ...row })));
async function find(subject, clientId, fields) {
  const author = await app.signInExisting(subject);
  const query = `{ post: postByClientId(authorId: "${author.id}", clientId: "${clientId}") { ${fields} } }`;
  return (await author.ask(query)).post;
}
const column = async (select) =>
  (await app.sql(`SELECT ${select} ORDER BY 1`)).map((row) => Object.values(row)[0]);

test('a chain of 300 in any order becomes one thread, which later files go on', async () => {
  const chain = Array.from({ length: 300 }, (_, n) => ({ id: n + 1, parent_id: n || null }));
  const shuffled = chain.toSorted((a, b) => ((a.id * 131) % 300) - ((b.id * 131) % 300));
  await load(app, 'posts', postsFile({ id: 'q', quote_id: 7 }, ...shuffled));
  await load(app, 'posts', postsFile({ id: 'last', author: 'bob', in_reply_to_id: '300' }));
  await load(app, 'reactions', 'user_id,post_id\nbob,1');
  await load(app, 'reposts', 'user,post\nbob,1');
  expect(await find('bob', 'last', 'replyTo { text } threadRoot { text repostCount myReactions }')).toEqual({
    replyTo: { text: '300' },
    threadRoot: { text: '1', repostCount: 1, myReactions: ['like'] },
  });
  expect(await find('ann', 'q', 'quoted { text }')).toEqual({ quoted: { text: '7' } });
  expect(await column('count(*)::int FROM thread_replies')).toEqual([300]);
});

test('a row that hangs from a missing post, a bad row or itself is bad, and leaves no account', async () => {
  const file = postsFile(
    { id: 'good' },
    { id: 'orphan', reply_to: 'nowhere', author: 'orphan' },
    { id: 'below', reply_to: 'orphan', author: 'below' },
    { id: 'quoting', quote: 'below' },
    { id: 'egg', reply_to: 'hen' },
    { id: 'hen', reply_to: 'egg' },
    { id: 'onlooker', quote: 'hen' },
  );
  const { tally, printed } = await load(app, 'posts', file, { skipInvalid: true });
  expect(tally).toMatchObject({ imported: 1, 'accounts created': 1, 'bad rows skipped': 6 });
  expect(printed.join('\n')).toMatch(
    /^.*--keep-orphans\nline 2: reply_to "nowhere" names no post\n.*row is bad\n.*row is bad\n.*circle.*\n.*circle.*\n.*row is bad$/,
  );
  expect([await column('subject FROM users'), await column('key FROM user_keys')]).toEqual([
    ['ann'],
    ['h:ann', 's:ann'],
  ]);
});

test('under --keep-orphans, a comment whose parent is missing answers the root of its thread', async () => {
  await load(app, 'posts', postsFile({ id: 1, audience: 'only_me' }));
  await load(app, 'posts', postsFile({ id: 3, post_id: 1, parent_id: 2 }), { keepOrphans: true });
  expect(await find('ann', 3, 'replyTo { text }')).toEqual({ replyTo: { text: '1' } });
});

test('an id that two authors use names neither post, unless the row gives the author', async () => {
  await load(app, 'posts', postsFile({ id: 7 }, { id: 7, author: 'bob', audience: 'only_me' }));
  expect((await load(app, 'reactions', 'user,post\nann,7')).printed).toEqual([
    expect.stringMatching(/2 posts.*post_author/),
  ]);
  expect((await load(app, 'posts', postsFile({ id: 8, reply_to: 7 }))).printed).toEqual([
    expect.stringContaining('reply_to_author'),
  ]);
  await load(app, 'reactions', 'user,post,post_author\nbob,7,bob');
  expect([await find('ann', 7, 'reactionCounts { count }'), await find('bob', 7, 'myReactions')]).toEqual([
    { reactionCounts: [] },
    { myReactions: ['like'] },
  ]);
});

test('the answers to a deleted post keep their place, and its likes are skipped', async () => {
  await load(
    app,
    'posts',
    postsFile({ id: 1 }, { id: 2, reply_to: 1, deleted_at: '2021-01-01' }, { id: 3, reply_to: 2 }),
  );
  expect((await load(app, 'reactions', 'user,post\nann,2')).tally).toMatchObject({
    imported: 0,
    'of deleted posts skipped': 1,
  });
  expect(await find('ann', 3, 'replyTo { text } threadRoot { text }')).toEqual({
    replyTo: null,
    threadRoot: { text: '1' },
  });
});

test('posts that were imported without their ids, as release 1 did, take them and are not doubled', async () => {
  const file = postsFile({ id: 1 }, { id: 2 });
  await load(app, 'posts', file, { ignoreColumns: 'id' });
  expect((await load(app, 'posts', file)).tally).toMatchObject({ imported: 0, 'repeats skipped': 2 });
  expect(await column('client_id FROM posts')).toEqual(['1', '2']);
});

test('an id that a spreadsheet has rounded is a bad row', async () => {
  expect((await load(app, 'posts', postsFile({ id: '9.06E+17' }))).printed).toEqual([
    expect.stringContaining('rounded'),
  ]);
});

test('--extra-columns keeps unknown columns in data, but none that is ignored, secret or hiding', async () => {
  const file = 'id,author,created_at,text,km,shoes,data,email,draft\n1,ann,2020-01-01,run,5,,"{""a"":1}",x,';
  const options = { extraColumns: 'data', skipInvalid: true };
  expect((await load(app, 'posts', file, options)).error).toContain('--ignore-columns email');
  const { tally } = await load(app, 'posts', `${file}\n2,ann,2020-01-01,unfinished,,,,,true`, {
    ...options,
    ignoreColumns: 'email',
  });
  expect(tally).toMatchObject({ imported: 1, 'bad rows skipped': 1 });
  expect(await find('ann', 1, 'data')).toEqual({ data: { km: '5', a: 1 } });
  await load(app, 'users', jsonLines([{ subject: 'ann', badges: ['early'], level: 3 }]), options);
  expect(await column('data FROM users')).toEqual(['{"badges":["early"],"level":3}']);
});
