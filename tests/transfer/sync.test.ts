import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost } from '../support/client.ts';
import { cases } from '../support/long.ts';
import { folderWith, jsonLines, load } from './files.ts';
import { emptyTables, everyRow, pairs } from './tables.ts';

const app = useApp({ REACTION_KINDS: 'like,wow' });
const clear = () => app.drain().then(() => emptyTables(app));
beforeEach(() => clear().then(() => {}));

const SYNC = { sync: true, force: true };
const texts = async () =>
  (await app.sql('SELECT text FROM posts WHERE deleted_at IS NULL ORDER BY text')).map(({ text }) => text);

/** Every kind's rows in the old app at one step. Accounts and posts only leave, and all else is drawn again. */
function oldApp(seed, step) {
  const random = seededRandom(seed * 100 + step);
  const any = (...items) => items[Math.floor(random() * items.length)];
  const some = (items, share) => items.filter(() => random() < share);
  const time = () => any('2020-01-01', '2021-01-01');
  const subjects = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].slice(0, 7 - Math.floor(step / 2));
  const ties = (share, more = () => ({})) =>
    some(
      subjects.flatMap((source) =>
        subjects.map((target) => ({ source, target, created_at: time(), ...more() })),
      ),
      share,
    );
  const placing = (n) =>
    n % 9 === 3
      ? { spaces: 'club', moderation: n < 2 * step ? 'removed' : null }
      : {
          audience: any('public', 'followers'),
          spaces: n % 9 ? ['film', 'club'] : [],
          taken_out_of: n === 6 && step > 1 ? 'film' : null,
        };
  const spaces = ['club', 'film', 'brief'].slice(0, step < 2 ? 3 : 2);
  const posts = Array.from({ length: 16 + 2 * step }, (_, n) => ({
    id: `n${n}`,
    author: subjects[n % 4],
    created_at: 1_600_000_000 + n,
    text: `${any('one', 'two')} #${any('tea', 'coffee')}`,
    kind: any('post', 'run'),
    data: any(null, { km: 1 }, { km: 2 }),
    ...(n % 3 === 0 ? { reply_to: null, ...placing(n) } : { reply_to: `n${n - 1}` }),
    quote: any(null, n > 0 ? 'n0' : null),
    deleted_at: n < step ? '2022-01-01' : null,
  })).filter((_, n) => n % 3 !== 2 || n > 3 * step);
  const marks = (marked) =>
    subjects.flatMap((user) => marked.map(({ id }) => ({ user, post: id, created_at: time() })));
  const ofEach = (rows) =>
    some(
      subjects.flatMap((user) => rows.map((row) => ({ user, ...row }))),
      0.4,
    );
  return {
    users: subjects.map((subject, n) => ({
      subject,
      handle: `handle_${(n + step) % 7}`,
      display_name: any('One', 'Two'),
      bio: any(null, 'bio'),
      is_private: n % 2 === 0 || step < 2,
      created_at: '2019-01-01',
    })),
    blocks: ties(0.1),
    follows: ties(0.7, () => ({
      state: any('following', 'following', 'requested'),
      shows_reposts: any(true, false),
      notifies_of_posts: any(true, false),
    })),
    close_friends: ties(0.5),
    mutes: ties(0.2, () => ({ until: any(null, '2999-01-01') })),
    spaces: spaces.map((key) => ({
      key,
      name: any('One club', 'Two'),
      about: any(null, 'about'),
      reading: key === 'film' ? 'everyone' : 'members',
      joining: any('request', 'invite'),
      is_listed: any(true, false),
      created_at: '2019-01-01',
    })),
    members: ofEach(spaces.map((space) => ({ space }))).map((row) => ({
      ...row,
      state: any('member', 'member', 'requested', 'invited', 'banned'),
      role: any('member', 'moderator', 'owner'),
      in_home_feed: any(true, false),
      created_at: time(),
    })),
    dismissals: ties(0.2).map(({ source, target }) => ({ source, target })),
    muted_words: ofEach(
      ['x', 'y', 'z'].map((text) => ({ text, created_at: time(), until: any(null, '2999-01-01') })),
    ),
    posts: posts.toReversed(),
    reposts: some(marks(posts.filter((post) => !post.reply_to && post.audience)), 0.3),
    reactions: some(marks(posts), 0.3).map((row) => ({ ...row, kind: any('like', 'wow') })),
    lists: ofEach(
      ['one', 'two'].flatMap((list) => ['a', 'b'].map((member) => ({ list, member, created_at: time() }))),
    ),
    bookmarks: some(marks(posts), 0.3),
    pins: some(
      [
        { post: 'n6', space: 'film' },
        { post: 'n12', space: 'club' },
        { post: 'n15', space: 'club' },
        { post: 'n9', user: 'b' },
      ],
      0.7,
    ).map((row) => ({ ...row, created_at: time() })),
    muted_threads: some(marks(posts), 0.2).map(({ user, post }) => ({
      user,
      post,
      created_at: '2020-01-01',
    })),
    shown_less: some(marks(posts), 0.2).map(({ user, post }) => ({ user, post, created_at: time() })),
    inbox_settings: ofEach([
      { type: 'REACTED', kind: null, from: any('FOLLOWED', 'NOBODY'), push: true },
      { type: 'APP', kind: 'gift', from: 'EVERYONE', push: false },
    ]),
    followed_tags: ofEach(['tea', 'coffee'].map((tag) => ({ tag, created_at: time() }))),
  };
}

async function importAll(rows, options) {
  const files = Object.entries(rows).map(([kind, some]) => [`${kind}.jsonl`, jsonLines(some)]);
  const flags = { ...options, isFolder: true, columns: 'posts.kind=kind,posts.data=data' };
  const tallies = await importFiles(
    app.config,
    await filesIn(await folderWith(Object.fromEntries(files))),
    flags,
  );
  await app.drain();
  return tallies;
}

/** All that is stored, in the app's own ids, and without what tells of a post's or a block's past. */
async function stored() {
  const folder = await folderWith();
  const files = {};
  for (const kind of Object.keys(await exportAll(app.config, folder)))
    files[kind] = (await readFile(join(folder, `${kind}.jsonl`), 'utf8'))
      .split('\n')
      .filter(Boolean)
      .map(JSON.parse);
  const ids = new Map(files.posts.map((post) => [post.fanline_id, post.client_id]));
  files.posts = files.posts.filter((post) => !post.deleted_at);
  files.spaces = files.spaces.filter((space) => !space.deleted);
  const own = (key, value) =>
    /fanline_id|edited_at|first_digest|thread_audience|_was|follows_ended_at/.test(key)
      ? undefined
      : (ids.get(value) ?? value);
  return {
    rows: Object.entries(files)
      .flatMap(([kind, rows]) => rows.map((row) => kind + JSON.stringify(row, own)))
      .toSorted(),
    otherSides: [await pairs(app, 'blocked_by'), await pairs(app, 'close_friend_of')],
    tags: await app.sql('SELECT tag, count(*) FROM tagged_posts GROUP BY 1 ORDER BY 1'),
    terms: await app.sql('SELECT term, count(*) FROM space_terms GROUP BY 1 ORDER BY 1'),
    keys: await app.sql('SELECT key FROM space_keys ORDER BY 1'),
    reposts: await app.sql(
      'SELECT kind, count(*) FROM posts WHERE repost_id IS NOT NULL GROUP BY 1 ORDER BY 1',
    ),
  };
}

const { seed: firstSeed, numRuns } = cases(1);
const SEEDS = Array.from({ length: numRuns }, (_, n) => firstSeed + n);

test.for(SEEDS)(
  'syncing every kind step by step ends as one import of the last step does (seed %i)',
  async (seed) => {
    const quiet = vi.spyOn(console, 'error').mockImplementation(() => {});
    for (const step of [0, 1, 2, 3]) {
      await importAll(oldApp(seed, step), SYNC);
      expect(await differencesIn(app)).toEqual([]);
    }
    const again = await importAll(oldApp(seed, 3), { sync: true });
    expect(Object.values(again).map(({ imported, updated, ended }) => imported + updated + ended)).toEqual(
      Array(19).fill(0),
    );
    const synced = await stored();
    await clear().then(() => importAll(oldApp(seed, 3)));
    expect(synced).toEqual(await stored());
    quiet.mockRestore();
  },
);

test('a dry run prints the difference, and ending more than a tenth needs --force', async () => {
  const rows = Array.from({ length: 20 }, (_, n) => `1,${n + 2}\n`);
  const sync = (kept, ...flags) =>
    app.cli(['import', 'follows', '-', '--sync', ...flags], { input: kept.join('') });
  await sync(rows);
  const before = await app.drain().then(() => everyRow(app));
  const fewer = [...rows.slice(3), '2,1\n'];
  const dry = await sync(fewer, '--dry-run');
  expect(dry.stdout).toMatch(/end "1" "2"\n[^]*add "2" "1"\n[^]*1 imported, 3 ended, 17 unchanged$/);
  expect(dry.stderr).toContain('3 of 20');
  expect(await sync(fewer)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/3 of 20.*--force/) });
  expect(await everyRow(app)).toEqual(before);
  expect((await sync(rows.slice(2))).stdout).toBe('follows: 0 imported, 2 ended, 18 unchanged');
  expect((await sync(rows.slice(2))).stdout).toMatch(/No difference\.$/);
});

test('a block ends only by a whole file of blocks, and never for a row that could not be read', async () => {
  await load(app, 'blocks', '1,2\n1,3');
  await load(app, 'follows', '2,1\n4,1', SYNC);
  await load(app, 'mutes', '', SYNC);
  const rejects = join(await folderWith(), 'bad.csv');
  const damaged = await load(app, 'blocks', '1,2\n1,#N/A', { ...SYNC, rejects });
  expect(damaged.tally).toMatchObject({
    ended: 0,
    'missing from the file and not ended, since it has bad rows': 1,
  });
  expect([await pairs(app), await pairs(app, 'blocked_at IS NOT NULL')]).toEqual([['4>1'], ['1>2', '1>3']]);
  await load(app, 'blocks', '1,2', SYNC);
  expect(await pairs(app, 'blocked_by')).toEqual(['2>1']);
});

test.for([
  ['lacks the column', '', ''],
  ['leaves its cell empty', ',', ','],
  ['says NULL', ',', ',NULL'],
])('nothing is shown to more people by a file that %s', async ([, comma, cell]) => {
  const header = (columns, column) => `${columns}${comma && `,${column}`}\n`;
  await load(app, 'users', 'subject,is_private\nshy,true\nfan,false');
  await load(app, 'follows', 'follower,followee,state\nfan,shy,requested');
  await load(app, 'posts', 'id,author,created_at,text,audience\n1,shy,2020-01-01,old,only_me');
  await load(app, 'users', `${header('subject,bio', 'is_private')}shy,new${cell}\nfan,new${cell}`, SYNC);
  await load(app, 'follows', `${header('follower,followee', 'state')}fan,shy${cell}`, SYNC);
  await load(
    app,
    'posts',
    `${header('id,author,created_at,text', 'audience')}1,shy,2020-01-01,new${cell}`,
    SYNC,
  );
  const shy = await app.signInExisting('shy');
  expect(
    await shy.ask('{ me { bio isPrivate followerCount } feed { edges { node { text audience } } } }'),
  ).toEqual({
    me: { bio: 'new', isPrivate: true, followerCount: 0 },
    feed: { edges: [{ node: { text: 'new', audience: 'ONLY_ME' } }] },
  });
});

test("under --as, only that account's rows are compared", async () => {
  await load(app, 'follows', '1,2\n1,3\n2,3');
  await load(app, 'follows', '3', { ...SYNC, as: '1' });
  expect(await pairs(app)).toEqual(['1>3', '2>3']);
});

test('posts and comments in two files leave each other alone', async () => {
  const posts = 'id,author,created_at,text\nA,ann,2020-01-01,post';
  const comments = 'id,post_id,author,created_at,text\nB,A,bob,2020-01-02,comment';
  await load(app, 'posts', `${posts}\nC,ann,2020-01-01,gone`);
  await load(app, 'posts', `${comments}\nD,A,bob,2020-01-02,gone`);
  for (const file of [posts, comments])
    expect((await load(app, 'posts', file, SYNC)).tally).toMatchObject({ ended: 1 });
  expect(await texts()).toEqual(['comment', 'post']);
});

test('a post keeps its id, thread and retry through an edit, and can neither move nor come back', async () => {
  const [ann, bob] = await app.signUpAll('ann', 'bob');
  const post = await ann.post('first', { clientId: 'A' });
  const reply = await bob.reply(post, 'answer', { clientId: 'B' });
  await ann.deletePost(await ann.post('regret', { clientId: 'C' }));
  const row = (author, { id }, cells) => ({
    author: author.subject,
    created_at: Number(BigInt(id.slice(1).split('_')[0]) >> 21n),
    ...cells,
  });
  const rows = [
    row(ann, post, { id: 'A', text: `second @${bob.handle}` }),
    row(bob, reply, { id: 'B', text: 'now for all to see', reply_to: null }),
    row(ann, post, { id: 'C', text: 'regret' }),
  ];
  const { tally, printed } = await load(app, 'posts', jsonLines(rows), { ...SYNC, skipInvalid: true });
  expect(tally).toMatchObject({ updated: 1, 'deleted here and not brought back': 1 });
  expect(printed).toEqual([expect.stringMatching(/^line 2: .*cannot move/)]);
  expect(await bob.viewPost(post, 'editedAt mentions { user { id } }')).toEqual({
    editedAt: expect.any(String),
    mentions: [{ user: { id: bob.id } }],
  });
  expect(await ann.post('first', { clientId: 'A' })).toEqual({ id: post.id, text: rows[0].text });
  expect(await ann.entries(ofPost(post, 'thread'))).toEqual(['answer']);
  const later = await load(app, 'posts', jsonLines([{ ...rows[0], created_at: '2020-01-01' }]), SYNC);
  expect(later.printed).toEqual([expect.stringContaining('another created_at')]);
});

test('an account that is gone from the file is erased, and its handle is free at once', async () => {
  await load(app, 'users', 'subject,handle\n1,wren\n2,otter');
  await load(app, 'posts', 'author,created_at,text\n1,2020-01-01,erased\n2,2020-01-01,kept');
  expect((await load(app, 'users', 'subject,handle\n2,wren', SYNC)).tally).toMatchObject({
    updated: 1,
    ended: 1,
  });
  await app.drain();
  expect([await texts(), (await app.signInExisting('2')).handle]).toEqual([['kept'], 'wren']);
});

test("a handle stays taken if its holder's own row is bad", async () => {
  await load(app, 'users', 'subject,handle\n1,wren\n2,otter\n3,heron');
  const { printed } = await load(app, 'users', 'subject,handle\n1,otter\n2,heron', { skipInvalid: true });
  expect(printed).toEqual(['line 3: the handle heron is taken', 'line 2: the handle otter is taken']);
});
