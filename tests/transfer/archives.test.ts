// The posts in the archives of Mastodon and Twitter. All names in them are made up.
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { folderWith, load } from './files.ts';
import { emptyTables, everyRow } from './tables.ts';

const app = useApp({}, { workers: false, split: false });
beforeEach(() => emptyTables(app).then(() => {}));

const ME = { as: 'me' };
const texts = async () =>
  (await app.sql('SELECT text FROM posts WHERE deleted_at IS NULL ORDER BY id')).map(({ text }) => text);

async function myFeed() {
  const me = await app.signInExisting('me');
  const edges = await me.edges('feed LIST()', 'node { text audience replyCount }');
  return edges.map(({ node }) => Object.values(node)).toReversed();
}

describe("Mastodon's outbox", () => {
  const ACTOR = 'https://pond.example/users/heron';
  const [EVERYONE, FOLLOWERS] = ['https://www.w3.org/ns/activitystreams#Public', `${ACTOR}/followers`];
  const ELSEWHERE = 'https://river.example/users/vole';
  const ADDRESSES = {
    public: { to: [EVERYONE], cc: [FOLLOWERS] },
    unlisted: { to: [FOLLOWERS], cc: [EVERYONE] },
    followers: { to: [FOLLOWERS], cc: [] },
    direct: { to: [ELSEWHERE], cc: [] },
    unaddressed: {},
  };
  const uri = (number) => `${ACTOR}/statuses/${number}`;
  const status = (number, visibility, note) => ({
    type: 'Create',
    actor: ACTOR,
    published: `2023-05-0${number}T08:00:00Z`,
    ...ADDRESSES[visibility],
    object: { id: uri(number), type: 'Note', content: `<p>${visibility} ${number}</p>`, ...note },
  });
  const outbox = (...orderedItems) =>
    JSON.stringify({ id: 'outbox.json', type: 'OrderedCollection', orderedItems });

  test('only a public post becomes public, and what is left out is counted', async () => {
    const input = outbox(
      ...Object.keys(ADDRESSES).map((visibility, n) => status(n + 1, visibility)),
      { ...status(6, 'public'), type: 'Announce', object: `${ELSEWHERE}/statuses/9` },
      status(7, 'public', { content: '', attachment: [{ url: '/a.png' }] }),
    );
    expect((await app.cli(['import', 'posts', '-', '--as', 'me'], { input })).stdout).toBe(
      'posts: 3 imported, 1 account created, 2 direct messages skipped, 1 boost skipped, 1 with no text skipped',
    );
    expect(await myFeed()).toEqual([
      ['public 1', 'PUBLIC', 0],
      ['unlisted 2', 'FOLLOWERS', 0],
      ['followers 3', 'FOLLOWERS', 0],
    ]);
  });

  test.for([
    ['paragraphs and escapes', { content: '<p>a &lt;b&gt;  c<br>d</p><p>e</p>' }, 'a <b>  c\nd\n\ne'],
    [
      'links and tags',
      {
        content:
          '<p><a href="https://a.example/long"><span class="invisible">https://</span><span>a.example/long</span></a> <a href="https://pond.example/tags/eel" class="mention hashtag">#<span>eel</span></a></p>',
      },
      'https://a.example/long #eel',
    ],
    [
      'a mention, which must not name an account here',
      {
        content: '<p><a href="https://river.example/@vole" class="u-url mention">@<span>vole</span></a>!</p>',
      },
      '@vole@river.example!',
    ],
    ['a content warning', { summary: 'fish & bones' }, 'CW: fish & bones\n\npublic 1'],
    ['a poll', { type: 'Question', oneOf: [{ name: 'Eel' }, { name: 'Pike' }] }, 'public 1\n\n- Eel\n- Pike'],
  ])('the text is plain with %s', async ([, note, text]) => {
    await load(app, 'posts', outbox(status(1, 'public', note)), ME);
    expect(await texts()).toEqual([text]);
  });

  test('a reply stays in its thread, and is shown to no more people than before', async () => {
    const file = outbox(
      status(1, 'public'),
      status(2, 'unlisted', { inReplyTo: uri(1) }),
      status(3, 'followers', { inReplyTo: uri(2) }),
      status(4, 'public', { inReplyTo: uri(3) }),
    );
    await load(app, 'posts', file, ME);
    expect(await myFeed()).toEqual([['public 1', 'PUBLIC', 1]]);
    expect(await app.sql('SELECT text FROM posts WHERE thread_audience = 0')).toEqual([{ text: 'public 4' }]);
  });

  const ORPHANS = outbox(
    status(1, 'followers', { inReplyTo: `${ELSEWHERE}/statuses/1` }),
    status(2, 'public', { inReplyTo: uri(1) }),
  );

  test('a reply to a post that is not in it is left out until --keep-orphans', async () => {
    expect(await load(app, 'posts', ORPHANS, ME)).toMatchObject({
      tally: { imported: 0, 'replies to missing posts skipped': 2 },
      printed: [expect.stringContaining('--keep-orphans')],
    });
    await load(app, 'posts', ORPHANS, { ...ME, keepOrphans: true });
    expect(await myFeed()).toEqual([['followers 1', 'FOLLOWERS', 1]]);
  });

  test('a sync that forgets --keep-orphans deletes nothing', async () => {
    await load(app, 'posts', ORPHANS, { ...ME, keepOrphans: true });
    await load(app, 'posts', ORPHANS, { ...ME, sync: true, force: true, skipInvalid: true });
    expect(await texts()).toHaveLength(2);
  });

  test.for([
    [
      { ...ME, rows: 'orderedItems', columns: 'text=object.content,created_at=published' },
      /leave out --rows/,
    ],
    [{}, /name its owner with --as/],
  ])('it is refused with %j', async ([options, advice]) => {
    const { error } = await load(app, 'posts', outbox(status(1, 'direct')), options);
    expect([error, await everyRow(app)]).toEqual([expect.stringMatching(advice), []]);
  });
});

describe("Twitter's archive", () => {
  const tweet = (number, more) => ({
    tweet: { id_str: `${number}`, full_text: `tweet ${number}`, created_at: `2023-05-0${number}`, ...more },
  });
  const part = (number, ...tweets) => `window.YTD.tweets.part${number} = ${JSON.stringify(tweets)}`;
  const answer = (number, parent) => tweet(number, { in_reply_to_status_id_str: `${parent}` });
  const run = (folder, ...flags) =>
    app.cli(['import', 'posts', join(folder, 'tweets.js'), '--as', 'me', ...flags]);

  test('only the last version of an edited tweet is imported', async () => {
    const versions = { editTweetIds: ['1', '2', '3'] };
    const edit = { edit_info: { edit: { initialTweetId: '1', editControlInitial: versions } } };
    const file = part(0, tweet(3, edit), tweet(2, edit), tweet(1, { edit_info: { initial: versions } }));
    expect((await load(app, 'posts', file, ME)).tally).toMatchObject({ 'earlier versions skipped': 2 });
    expect(await texts()).toEqual(['tweet 3']);
  });

  test('a dry run counts every bad row, and says how to keep the replies among them', async () => {
    const file = part(0, tweet(1, { full_text: 'RT @vole: hi' }), answer(2, 77), answer(3, 2));
    expect(await load(app, 'posts', file, { ...ME, dryRun: true })).toMatchObject({
      error: expect.stringMatching(/^3 bad rows/),
      printed: expect.arrayContaining([expect.stringContaining('--keep-orphans')]),
    });
  });

  test('--keep-orphans makes a post of a reply to a missing one, and keeps the thread below it', async () => {
    const folder = await folderWith({ 'tweets.js': part(0, answer(3, 2), answer(2, 77)) });
    await run(folder, '--keep-orphans');
    expect(await myFeed()).toEqual([['tweet 2', 'PUBLIC', 1]]);
    expect((await run(folder, '--keep-orphans')).stdout).toBe('posts: 0 imported, 2 repeats skipped');
  });

  test('--keep-orphans does not publish a reply to a row that is skipped', async () => {
    const folder = await folderWith({
      'tweets.js': part(0, answer(3, 2), tweet(2, { scopes: { followers: true } })),
    });
    expect((await run(folder, '--keep-orphans', '--skip-invalid')).stdout).toContain('0 imported');
  });

  const PARTS = { 'tweets.js': part(0, answer(2, 1), tweet(3)), 'tweets-part1.js': part(1, tweet(1)) };
  const MANIFEST = {
    'manifest.js': `window.__THAR_CONFIG = ${JSON.stringify({
      dataTypes: { tweets: { files: [0, 1].map((number) => ({ globalName: `YTD.tweets.part${number}` })) } },
    })}`,
  };

  test('the parts of a list are read together', async () => {
    const folder = await folderWith({ ...PARTS, ...MANIFEST });
    expect((await run(folder)).stdout).toMatch(/^posts: 3 imported/);
    expect((await run(folder, '--sync')).stdout).toMatch(/No difference\.$/);
  });

  test.for([
    {
      when: 'its manifest names a part that is missing',
      beside: MANIFEST,
      flags: ['--force'],
      cause: /tweets-part1\.js/,
    },
    { when: 'nothing says that it is whole', beside: {}, flags: [], cause: /manifest\.js.*--force/ },
  ])('a list is not synced if $when', async ({ beside, flags, cause }) => {
    await run(await folderWith(PARTS));
    const alone = await folderWith({ 'tweets.js': part(0, tweet(3)), ...beside });
    expect((await run(alone, '--sync', ...flags)).stderr).toMatch(cause);
    expect(await texts()).toHaveLength(3);
  });
});

test.for([
  ['its parent has an audience that cannot be read', 'p,ann,2024-01-01,root,,friends,'],
  ['its parent has a bad date', 'p,ann,someday,root,,only_me,'],
  ['its parent has no author', 'p,,2024-01-01,root,,only_me,'],
  ['its parent has an id that cannot be read', '9.06e17,ann,2024-01-01,root,,only_me,'],
  ['its thread was not public', '', 'close_friends'],
])('--keep-orphans shows a reply to nobody else if %s', async ([, parent, threadAudience = '']) => {
  const file = `id,author,created_at,text,reply_to,audience,thread_audience\n${parent}\nc,bob,2024-01-02,reply,p,,${threadAudience}`;
  expect((await load(app, 'posts', file, { keepOrphans: true, skipInvalid: true })).error).toBeUndefined();
  expect(await app.sql('SELECT text FROM posts WHERE audience <> 3')).toEqual([]);
});
