import { gzipSync } from 'node:zlib';
import { IMPORT_LOCK } from '@fanline/platform';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { allPages, nodes, texts } from '../support/client.ts';
import { fanline, until } from '../support/launch.ts';
import { open } from '../support/streams.ts';
import { folderWith, jsonLines, load } from './files.ts';
import { everyRow, pairs } from './tables.ts';

const app = useApp({ TIMELINE_CAP: '20' });

const postsBy = ({ subject }, list, time = '2024-03-04T10:00:00Z') =>
  jsonLines(list.map((text) => ({ author: subject, created_at: time, text })));
const lines = (...rows) => rows.map((row) => row.map((who) => who.subject).join()).join('\n');

async function expectCleanAudit() {
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
}

describe('accounts', () => {
  test('a name that cannot be a handle stays the subject, and its handle shows nothing of it', async () => {
    const holder = await app.signUp('holder');
    const names = [
      'kim.lee@example.com',
      '3f2b8c1e-9d4a-4e7b-8a6c-5d1e2f3a4b5c',
      holder.handle.toUpperCase(),
    ];
    await load(app, 'follows', names.map((name) => `${name},plain`).join('\n'));
    for (const name of names) expect((await app.signInExisting(name)).handle).toMatch(/^user_[\da-f]{16}$/);
    expect((await app.signInExisting('plain')).handle).toBe('plain');
  });

  test('a users file fills in the accounts that a follows file made', async () => {
    await load(app, 'follows', '501,502\n');
    const { tally } = await load(app, 'users', 'id,username,name,bio,protected\n501,wren,Wren,Sings,yes\n');
    expect(tally).toMatchObject({ imported: 0, updated: 1 });
    const wren = await app.signInExisting('501');
    expect(await wren.view(wren, 'handle displayName bio isPrivate followingCount')).toEqual({
      handle: 'wren',
      displayName: 'Wren',
      bio: 'Sings',
      isPrivate: true,
      followingCount: 1,
    });
    expect((await load(app, 'users', 'subject,handle\n502,WREN\n')).printed).toEqual([
      'line 2: the handle WREN is taken',
    ]);
  });
});

describe('relationships', () => {
  test('self-follows, repeats and follows across a block are skipped and counted', async () => {
    const [ann, bob, cat] = await app.signUpAll('ann', 'bob', 'cat');
    await cat.act('block', ann);
    const file = lines([ann, bob], [ann, bob], [ann, ann], [ann, cat], [cat, ann]);
    expect((await load(app, 'follows', file)).tally).toMatchObject({
      imported: 1,
      'repeats skipped': 1,
      'self-references skipped': 1,
      'across a block skipped': 2,
    });
    expect(await ann.list(ann, 'following')).toEqual([bob.handle]);
  });

  test("one person's list only asks to follow a private account", async () => {
    const [ann, bob, cat] = await app.signUpAll('ann', 'bob', 'cat');
    const shy = await app.signUp('shy', { isPrivate: true });
    await load(app, 'follows', lines([shy]), { as: ann.subject });
    await load(app, 'follows', `follower,followee,state\n${lines([bob, shy])},pending\n${lines([cat, shy])}`);
    expect(await shy.list(shy, 'followers')).toEqual([cat.handle]);
    await shy.update({ isPrivate: false });
    await expectCleanAudit();
    expect((await shy.list(shy, 'followers')).toSorted()).toEqual([ann.handle, bob.handle, cat.handle]);
  });
});

test('posts that share a second keep their time and the order of the file', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  const written = Array.from({ length: 2500 }, (_, n) => `post ${n}`);
  await load(app, 'posts', postsBy(author, written.slice(0, 2400)));
  expect((await load(app, 'posts', postsBy(author, written))).tally).toMatchObject({ imported: 100 });
  const query = `query ($first: Int, $after: String) {
    feed(first: $first, after: $after) { edges { node { text createdAt } } pageInfo { hasNextPage endCursor } } }`;
  expect(nodes(await allPages(async (page) => (await reader.ask(query, page)).feed, 100))).toEqual(
    written.toReversed().map((text) => ({ text, createdAt: '2024-03-04T10:00:00.000Z' })),
  );
});

describe('into a live system', () => {
  test('cached feeds are exact afterwards, and the audit finds nothing', async () => {
    const [reader, friend, old, foe, bore] = await app.signUpAll('reader', 'friend', 'old', 'foe', 'bore');
    for (const author of [friend, old, foe, bore]) await reader.follow(author);
    const olds = await old.postMany('old', 3);
    const friends = await friend.postMany('friend', 6);
    await Promise.all([foe.post('foe'), bore.post('bore')]);
    await app.drain();
    // The index has yet to hear of this when the import follows again.
    await app.pauseWorkers();
    await reader.act('unfollow', old);
    await reader.feed();

    await load(app, 'follows', [friend, old, foe, bore].map((one) => one.subject).join('\n'), {
      as: reader.subject,
      sync: true,
      header: false,
    });
    await load(app, 'blocks', lines([foe, reader]));
    await load(
      app,
      'mutes',
      `user,target,until\n${lines([reader, bore])},2099-01-01\n${lines([reader, friend])},2020-01-01`,
    );
    await app.startWorkers();
    await app.drain();
    await reader.feed();
    await load(app, 'posts', postsBy(friend, ['newest'], Date.now()) + postsBy(friend, ['oldest']));

    const expected = ['newest', ...friends, ...olds, 'oldest'];
    expect(await reader.wholeFeed(2)).toEqual(expected);
    const read = async () => expect(texts(await reader.feed({ first: 3 }))).toEqual(expected.slice(0, 3));
    expect(await app.growth(TIMELINE_READS, read)).toBe(1);
    await expectCleanAudit();
  });

  test("a small import keeps the timelines that it does not touch, and a large one's feeds are exact too", async () => {
    const [reader, newcomer, author] = await app.signUpAll('reader', 'newcomer', 'author');
    await reader.follow(author);
    const olds = await author.postMany('old', 6);
    await app.drain();
    const firstPages = () =>
      Promise.all([reader, newcomer].map(async (one) => texts(await one.feed({ first: 2 }))));
    const fillsAfter = async (kind, file, page) => {
      await load(app, kind, file);
      return app.growth('fanline_timeline_fills_total', async () =>
        expect(await firstPages()).toEqual([page, page]),
      );
    };
    await firstPages();

    expect(await fillsAfter('follows', lines([newcomer, author]), olds.slice(0, 2))).toBe(1);
    expect(await fillsAfter('posts', postsBy(author, ['small'], Date.now()), ['small', olds[0]])).toBe(0);
    const crowd = Array.from({ length: 1000 }, (_, n) => postsBy({ subject: `crowd${n}` }, ['theirs']));
    expect(
      await fillsAfter('posts', crowd.join('') + postsBy(author, ['large'], Date.now()), ['large', 'small']),
    ).toBe(2);
    await expectCleanAudit();
  });

  test('imported posts give no notices', async () => {
    const [reader, author] = await app.signUpAll('reader', 'author');
    await reader.follow(author);
    const { results } = open('WebSocket', reader, 'subscription { postAdded { node { text } } }');
    const heard = () => results.map(({ data }) => data.postAdded.node.text);
    await until(() => author.post('live').then(() => heard().length > 0));
    await load(app, 'posts', postsBy(author, ['imported'], Date.now()));
    await app.drain();
    await author.post('last');
    await until(() => heard().includes('last'));
    expect(heard().filter((text) => text !== 'live')).toEqual(['last']);
  });
});

test('an import works on a Postgres that cannot watch its connection, as on Windows', async () => {
  // Postgres refuses -1 everywhere, with the same error code as it refuses 1000 on Windows.
  const query = Reflect.get(pg.Client.prototype, 'query');
  const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(function (sql, ...rest) {
    return query.call(this, sql.replace?.(/(?<=connection_check_interval = )\d+/, '-1') ?? sql, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  expect(await load(app, 'follows', '901,902')).toMatchObject({ tally: { imported: 1 } });
});

describe('the command', () => {
  test('a dry run counts and writes nothing, and a second run changes nothing', async () => {
    const folder = await folderWith({
      'users.csv': 'subject,handle\n601,finch\n',
      'follows.txt.gz': gzipSync('601 602\n602 603\n'),
      'blocks.tsv': '603\t602\n',
      'mutes.csv': '601,603\n',
      'posts.jsonl': postsBy({ subject: '602' }, ['one', 'two']),
      'likes.csv': '',
    });
    await app.drain();
    const before = await everyRow(app);
    const dry = await app.cli(['import', 'all', folder, '--dry-run']);
    expect(await everyRow(app)).toEqual(before);
    const real = await app.cli(['import', 'all', folder]);
    expect(real.stdout).toContain('follows: 1 imported, 1 across a block skipped');
    expect(real.stderr).toContain('files left out: likes.csv');
    expect(dry.stdout).toBe(
      `This is a dry run, and nothing is written. An import would end with:\n${real.stdout}`,
    );
    const after = await everyRow(app);
    expect((await app.cli(['import', 'all', folder])).stdout).toContain(
      'posts: 0 imported, 2 repeats skipped',
    );
    expect(await everyRow(app)).toEqual(after);
  });

  test('it reads gzip from standard input, and exits 1 on a bad row', async () => {
    const input = gzipSync('701,702\n701,703\n704,\n');
    expect(await app.cli(['import', 'follows', '-'], { input })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/line 3: followee is missing\nfanline: .*Nothing was written\.$/),
    });
    expect(await app.cli(['import', 'follows', '-', '--skip-invalid'], { input })).toMatchObject({
      exitCode: 0,
      stdout: 'follows: 2 imported, 3 accounts created, 1 bad row skipped',
    });
  });

  test('killed with its rows half written, it leaves nothing and can be run again', async () => {
    const run = () => fanline(['import', 'follows', '-'], app.settings, { input: '801,802\n' });
    const blocker = await app.pool.connect();
    await blocker.query('BEGIN; LOCK followers IN SHARE MODE');
    const killed = run();
    const locks = `SELECT FROM pg_locks WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
    await until(async () => {
      await blocker.query('SELECT');
      return (await app.sql(`${locks} AND NOT granted AND relation = 'followers'::regclass`)).length > 0;
    });
    killed.kill('SIGKILL');
    await until(async () => (await blocker.query(`${locks} AND objid = ${IMPORT_LOCK}`)).rowCount === 0);
    await blocker.query('ROLLBACK');
    blocker.release();
    expect(await pairs(app, `a.subject = '801'`)).toEqual([]);
    expect((await run()).stdout).toBe('follows: 1 imported, 2 accounts created');
    expect((await app.cli(['audit'])).exitCode).toBe(0);
  });
});
