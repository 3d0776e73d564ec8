import { afterEach, beforeEach, expect, test } from 'vitest';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { eventsOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { faultsIn, folderWith, jsonLines, load, spaceOf } from './files.ts';
import { emptyTables } from './tables.ts';

const app = useApp();
let club, film, member, outsider;
beforeEach(async () => {
  await emptyTables(app);
  [member, outsider] = await app.signUpAll('member', 'outsider');
  await load(app, 'spaces', 'key,name,reading\nrun club,Club,members\nfilm,Film,everyone');
  await load(app, 'members', `user,space\n${member.subject},run club`);
  [club, film] = [await spaceOf(app, 'run club'), await spaceOf(app, 'film')];
});
afterEach(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const SYNC = { sync: true, force: true };
const IN_CLUB = { spaces: 'run club' };

/** A file of ann's posts, each of which has its id as its text. */
const posts = (rows) =>
  jsonLines(
    Object.entries(rows).map(([id, row]) => ({
      id,
      text: id,
      author: 'ann',
      created_at: '2020-01-01',
      ...row,
    })),
  );
const seenBy = (viewer) => viewer.entries('user(handle: "ann") { posts LIST(replies: true) }');
const stored = async () => (await app.sql('SELECT text FROM posts ORDER BY 1')).map(({ text }) => text);

test('a post in a space for members is for them, with its replies, unless its row gives an audience', async () => {
  const { printed } = await load(
    app,
    'posts',
    posts({
      inside: IN_CLUB,
      reply: { reply_to: 'inside' },
      comment: { reply_to: 'reply', ...IN_CLUB },
      review: { spaces: 'film' },
      both: { spaces: '{film,"run club"}', audience: 'public' },
    }),
  );
  expect(printed).toContainEqual(
    expect.stringContaining('gives 1 of the new posts an audience of their own'),
  );
  expect(await seenBy(outsider)).toEqual(['both', 'review']);
  expect(await member.entries('feed LIST()')).toEqual(['both', 'inside']);
  expect(await outsider.entries(ofSpace(film, 'feed'))).toEqual(['both', 'review']);
  expect(await outsider.ask('{ user(handle: "ann") { postCount } }')).toEqual({ user: { postCount: 2 } });
});

test.for([
  [{ spaces: 'nowhere' }, 'spaces "nowhere" names no space'],
  [{ spaces: ['film', 'nowhere'], audience: 'public' }, 'spaces "nowhere" names no space'],
  [{ spaces: ['film', 'run club'] }, 'only if an audience is given'],
  [{ audience: 'space' }, 'exactly one space'],
  [{ spaces: Array.from('abcdefghijk') }, 'at most 10'],
  [{ spaces: 'film', taken_out_of: 'run club' }, 'taken_out_of may name only'],
  [{ reply_to: 'open', ...IN_CLUB }, "a reply is where its thread's root is"],
  [{ reply_to: 'open', thread_audience: 'space' }, "a reply's audience must be SPACE under a SPACE post"],
  [{ reply_to: 'inside', thread_audience: 'only_me' }, "a reply's audience must be SPACE under a SPACE post"],
])('a post with %j is a bad row, and so is a reply to it', async ([row, fault]) => {
  const file = posts({ bad: row, below: { reply_to: 'bad' }, open: {}, inside: IN_CLUB });
  expect(await faultsIn(app, 'posts', file, { keepOrphans: true })).toEqual([
    expect.stringContaining(fault),
    expect.stringContaining('line 2'),
  ]);
  expect(await stored()).toEqual(['inside', 'open']);
});

test.for(['film,members,soon', ',members,2020-01-01'])(
  'no post goes into a stored space that the skipped row %j may have closed',
  async (row) => {
    const folder = await folderWith({
      'spaces.csv': `key,reading,created_at\nrun club,members,2020-01-01\n${row}`,
      'posts.jsonl': posts({ review: { spaces: 'film' }, inside: IN_CLUB }),
    });
    await importFiles(app.config, await filesIn(folder), { isFolder: true, rejects: await folderWith() });
    expect(await stored()).toEqual(['inside']);
  },
);

test.for(['group_id', 'Club', 'community_key'])(
  'the column %s is never passed over in silence',
  async (column) => {
    const file = `author,created_at,text,${column}\nann,2020-01-01,inside,run club\nann,2020-01-01,open,`;
    const advice = expect.stringContaining(`--columns spaces=${column}`);
    expect((await load(app, 'posts', file)).error).toEqual(advice);
    expect(await faultsIn(app, 'posts', file, { extraColumns: 'data' })).toEqual([advice]);
    await load(app, 'posts', file, { columns: `spaces=${column}` });
    expect([await seenBy(outsider), await member.entries('feed LIST()')]).toEqual([['open'], ['inside']]);
  },
);

test.for(['space', 'moderation'])('a row that ends before its %s is a bad row', async (column) => {
  const file = `author,created_at,text,${column}\nann,2020-01-01,open,\nann,2020-01-01,cut`;
  expect(await faultsIn(app, 'posts', file)).toEqual([expect.stringMatching(`line 3: .*${column}`)]);
});

test("--sync changes no audience to or from SPACE, and no post's spaces", async () => {
  await load(app, 'posts', posts({ a: IN_CLUB, b: { spaces: 'film' }, c: {}, d: IN_CLUB }));
  const file = posts({
    a: { audience: 'public' },
    b: { spaces: 'film', audience: 'space' },
    c: IN_CLUB,
    d: { spaces: null },
  });
  expect(await faultsIn(app, 'posts', file, SYNC)).toEqual([
    expect.stringContaining('line 3: the stored post has other spaces'),
    'line 1: audience cannot change to or from SPACE',
    'line 2: audience cannot change to or from SPACE',
  ]);
  expect(await seenBy(outsider)).toEqual(['c', 'b']);
});

test('a row may leave out one of its stored spaces only once that is deleted', async () => {
  const placed = (spaces) => posts({ both: { spaces, audience: 'public' } });
  await load(app, 'posts', placed(['film', 'run club']));
  expect(await faultsIn(app, 'posts', placed('film'), SYNC)).toEqual([
    expect.stringContaining('other spaces'),
  ]);
  await app.staff.deleteSpace(club);
  expect(await faultsIn(app, 'posts', placed('film'), SYNC)).toEqual([]);
});

test('--sync edits, deletes and takes out placed posts, with events that name their spaces', async () => {
  const both = { spaces: ['film', 'run club'], audience: 'public' };
  const first = { edited: IN_CLUB, spam: IN_CLUB, both, rude: { reply_to: 'edited' } };
  await load(app, 'posts', posts({ ...first, gone: IN_CLUB })).then(() => app.drain());
  const file = posts({
    edited: { ...IN_CLUB, text: 'new' },
    spam: { ...IN_CLUB, taken_out_of: 'run club' },
    both: { ...both, taken_out_of: 'film' },
    rude: { reply_to: 'edited', moderation: 'removed' },
  });
  const events = await eventsOf(app, () => load(app, 'posts', file, SYNC));
  expect(
    events
      .map(({ type, postClientId, spaceKeys }) => `${type} ${postClientId} ${spaceKeys}`.trim())
      .toSorted(),
  ).toEqual([
    'import.finished null',
    'post.deleted gone run club',
    'post.taken-out both film',
    'post.taken-out spam run club',
    'post.updated edited run club',
    'post.updated rude run club',
    'post.updated spam run club',
  ]);
  expect(await member.entries(ofSpace(club, 'feed'))).toEqual(['both', 'new']);
  expect(await outsider.entries(ofSpace(film, 'feed'))).toEqual([]);
  expect(await seenBy(member)).not.toContain('rude');
  const back = (spam) =>
    posts({ ...first, edited: { ...IN_CLUB, text: 'new' }, spam: { ...IN_CLUB, ...spam } });
  for (const spam of [{}, { moderation: 'clear', taken_out_of: 'run club' }])
    expect((await load(app, 'posts', back(spam), SYNC)).tally).toMatchObject({
      updated: 0,
      'repeats skipped': 4,
    });
  await load(app, 'posts', back({ moderation: 'clear' }), SYNC).then(() => app.drain());
  expect(await member.entries(ofSpace(club, 'feed'))).toEqual(['both', 'spam', 'new']);
  expect(await outsider.entries(ofSpace(film, 'feed'))).toEqual([]);
});

test('imported reactions sort a space, and so do those that a sync ends', async () => {
  await load(app, 'posts', posts({ a: IN_CLUB, b: IN_CLUB, c: IN_CLUB }));
  const topAfter = (...file) =>
    load(app, 'reactions', ...file).then(() => member.entries(ofSpace(club, 'feed', 'order: TOP')));
  expect(await topAfter('user,post\nx,a\ny,a\nx,b')).toEqual(['a', 'b', 'c']);
  expect(await topAfter('user,post\nx,b', SYNC)).toEqual(['b', 'c', 'a']);
  expect(await faultsIn(app, 'reposts', 'user,post\nx,a')).toEqual([
    'line 2: a SPACE post cannot be reposted',
  ]);
});

test('a pin must be of a post that its place takes, and a pin that nobody sees gives up its room', async () => {
  const five = Object.fromEntries(Array.from('abcde', (id) => [id, IN_CLUB]));
  await load(app, 'posts', posts({ ...five, f: IN_CLUB, open: {} }));
  const rows = [
    ...Array.from('abcdef', (id) => `${id},run club,`),
    'open,film,',
    'a,,ann',
    'open,,bob',
    'open,,ann',
    'open,,',
  ];
  expect(await faultsIn(app, 'pins', `post,space,user\n${rows.join('\n')}`)).toEqual([
    'line 12: space or user must be given',
    'line 8: post must be one that the space lists',
    expect.stringContaining("line 9: with no space, post must be one of the user's own"),
    expect.stringContaining("line 10: with no space, post must be one of the user's own"),
    'line 7: at most 5 posts may be pinned in one place',
  ]);
  await load(app, 'posts', posts({ ...five, a: { deleted_at: '2021-01-01' }, f: IN_CLUB, open: {} }), SYNC);
  await load(app, 'pins', 'post,space\nf,run club');
  const texts = ({ pinnedPosts }) => pinnedPosts.map(({ text }) => text).join('');
  expect(texts(await member.viewSpace(club, 'pinnedPosts { text }'))).toBe('fedcb');
  expect(texts((await outsider.ask('{ user(handle: "ann") { pinnedPosts { text } } }')).user)).toBe('open');
});
