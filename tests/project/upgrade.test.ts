// Between `fanline migrate` and `fanline migrate --finish`, processes of release 2 may still serve. Here SQL stands in for
// them; `npm run test:upgrade` runs real ones.
import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { migrate } from '@fanline/platform';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { TABLES } from '../../cli/src/features.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { notify, setInbox, setThreadMuted } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost } from '../support/client.ts';
import { fanline } from '../support/launch.ts';
import { Check } from '../support/moderation.ts';
import { askAsRelease2, connectAsRelease2, restoreDump, SHUT_OUT } from '../support/old-releases.ts';
import { upsertSpaces } from '../support/spaces.ts';
import { folderWith, load } from '../transfer/files.ts';

const FINISH = 'fanline migrate --finish';

async function unfinishedApp(settings) {
  const { urls } = await restoreDump();
  expect((await fanline(['migrate'], urls)).stderr).toContain(FINISH);
  return startApp({ REACTION_KINDS: 'like,wow', ...settings }, { urls });
}

const finish = (app) => migrate(app.config, MIGRATIONS, undefined, { finish: true });

test('the source names release 1 only in its migrations', async () => {
  const folders = [
    'bench',
    'cli',
    'examples',
    'gateway',
    'platform',
    'prisma',
    'react',
    'scripts',
    'subgraphs',
  ];
  const search = ['grep', '-IilE', 'release.?1([^0-9]|$)|first release', '--', ...folders];
  const files = (await execa('git', search)).stdout.split('\n');
  expect(files.filter((file) => !file.startsWith('prisma/migrations/'))).toEqual([]);
});

test('a write that shows replies to more people waits for the finish', async () => {
  const app = await unfinishedApp();
  const [shy, imported] = [
    await app.signUp('shy', { isPrivate: true }),
    await app.signUp('imported', { isPrivate: true }),
  ];
  const post = await shy.post('a');
  await shy.updatePost(post, { audience: 'ONLY_ME' });
  const row = { author: imported.subject, client_id: 'b', text: 'b', created_at: '2020-01-01' };
  await importRows(app.config, { posts: [{ ...row, audience: 'only_me' }] });
  const writes = [
    () => shy.updatePost(post, { audience: 'FOLLOWERS' }),
    () => shy.update({ isPrivate: false }),
  ];
  const users = await app.sql('SELECT subject FROM users WHERE NOT deleted');
  const files = {
    posts: JSON.stringify([{ ...row, audience: 'public' }]),
    users: JSON.stringify(
      users.map(({ subject }) => ({ subject, is_private: subject !== imported.subject })),
    ),
  };
  const sync = (kind) => load(app, kind, files[kind], { sync: true, force: true });
  for (const write of writes)
    await expect(write()).rejects.toMatchObject({
      code: 'FORBIDDEN',
      message: expect.stringContaining(FINISH),
    });
  for (const kind of Object.keys(files)) expect((await sync(kind)).error).toContain(FINISH);
  for (const command of ['status', 'doctor']) expect((await app.cli([command])).stdout).toContain(FINISH);

  expect(await app.cli(['migrate', '--finish'])).toMatchObject({ exitCode: 0, stderr: '' });
  for (const write of writes) await write();
  for (const kind of Object.keys(files)) expect((await sync(kind)).error).toBeUndefined();
  expect((await app.cli(['migrate', '--finish'])).stdout).toBe('The database is up to date.');
  expect((await app.cli(['status', '--wait'])).stdout).not.toContain(FINISH);
});

test('spaces, pins, followed tags, inbox choices, polls, details of media and expiry wait for the finish', async () => {
  const app = await unfinishedApp();
  const user = await app.signUp();
  const post = await user.post('pinned');
  const followed = await app.signUp();
  await user.follow(followed);
  const writes = [
    () => user.makeSpace('Club'),
    () => upsertSpaces(app.staff, [{ key: 'film', space: { name: 'Film' } }]),
    () => user.pin(post),
    () => user.followTag('tea'),
    async () =>
      user.ask(`mutation { markFeedRead(upTo: "${(await user.feed()).headCursor}") { feedMarker } }`),
    () => user.updateFollow(followed, { showsReposts: false }),
    () => setInbox(user, { type: 'REACTED', push: false }),
    () => setThreadMuted(user, post),
    () => user.mark('showLess', post),
    () => user.post('a', { poll: { options: ['a', 'b'] } }),
    () => user.post('a', { expiresAt: '2099-01-01T00:00:00Z' }),
    () => user.updatePost(post, { attachments: [{ mediaId: 'a', alt: 'A' }] }),
  ];
  for (const [kind, row] of Object.entries({
    spaces: { key: 'club', name: 'Club' },
    pins: { user: user.subject, post: post.id },
    followed_tags: { user: user.subject, tag: 'coffee' },
    feed_markers: { user: user.subject, read_up_to: post.id },
    follows: { follower: followed.subject, followee: user.subject, notifies_of_posts: true },
    inbox_settings: { user: user.subject, type: 'REPLIED', push: false },
    muted_threads: { user: user.subject, post: post.id },
    shown_less: { user: followed.subject, post: post.id },
    posts: { author: user.subject, created_at: '2020-01-01', text: 'a', expires_at: '2021-01-01' },
  }))
    writes.push(() => importRows(app.config, { [kind]: [row] }));
  for (const write of writes) await expect(write()).rejects.toThrow(FINISH);
  await finish(app);
  for (const write of writes) await write();
});

test('moderation waits for the finish, and until then a suspension leaves no record', async () => {
  const check = await new Check().start();
  onTestFinished(() => check.stop());
  const app = await unfinishedApp(check.settings);
  const [author, reporter] = await app.signUpAll('author', 'reporter');
  const post = await author.post('hello');
  await expect(author.post('REFUSE')).rejects.toMatchObject({ refusedBy: 'check' });
  await app.staff.deletePost(await author.post('gone'));
  await app.staff.suspend(reporter);
  expect(await author.view(reporter, 'id')).toBeNull();
  await app.staff.suspend(reporter, false);
  const writes = [
    () => reporter.report(post),
    () => app.staff.decide(post, 'LIMIT'),
    () => author.appeal(post),
    () => app.staff.setServerData(author, { verified: true }),
    () => author.post('HOLD'),
    () => author.update({ bio: 'LABEL' }),
    ...[{ replyPolicy: 'NOBODY' }, { isQuotable: false }, { labels: ['spoiler'] }].flatMap((more) => [
      () => author.post('a', more),
      () => author.updatePost(post, more),
    ]),
    ...[
      { users: [{ subject: 'imported', limited: true }] },
      { posts: [{ author: author.subject, created_at: '2020-01-01', text: 'a', moderation: 'held' }] },
      { cases: [{ target: reporter.id, queue: 'staff', is_open: true, since: '2020-01-01', round: 1 }] },
    ].map((rows) => () => importRows(app.config, rows)),
  ];
  for (const write of writes) await expect(write()).rejects.toThrow(FINISH);
  expect(await app.sql('SELECT owner_id FROM decisions UNION ALL SELECT owner_id FROM cases')).toEqual([]);
  await finish(app);
  for (const write of writes) await write();
});

test("the finish shuts an open session of release 2 out of every table, and leaves the app's sessions alone", async () => {
  const app = await unfinishedApp();
  const old = await connectAsRelease2(app.config.DATABASE_URL);
  const tables = ['fanline_migrations', ...Object.keys(TABLES)];
  const statements = [
    ...tables.map((table) => ({ name: table, text: `SELECT FROM ${table} LIMIT 1` })),
    { name: 'update', text: 'UPDATE users SET bio = bio' },
    {
      name: 'insert',
      text: `INSERT INTO outbox (user_id, kind, lane, payload, due_at) VALUES (0, 'tags.installed', 'sweep', '{}', now())`,
    },
    { name: 'delete', text: 'DELETE FROM outbox WHERE id = 0' },
  ];
  for (const statement of statements) await old.query(statement);
  await finish(app);
  for (const statement of statements) {
    await expect(old.query(statement), statement.text).rejects.toThrow(SHUT_OUT);
    await app.sql(statement.text);
  }
});

test('a new installation shuts release 2 out at once', async () => {
  const app = await startApp();
  await expect(askAsRelease2(app.config.DATABASE_URL, 'SELECT FROM users')).rejects.toThrow(SHUT_OUT);
});

test('the finish waits for a write that release 2 has begun, and converts it', async () => {
  const app = await unfinishedApp();
  const old = await connectAsRelease2(app.config.DATABASE_URL);
  await old.query(`BEGIN; INSERT INTO withheld_subjects VALUES ('${hash('sha256', 'late')}', 'deleted')`);
  const said = [];
  const finishing = migrate(app.config, MIGRATIONS, (line) => said.push(line), { finish: true });
  await expect.poll(() => said).toEqual([expect.stringContaining('is waiting')]);
  await old.query('COMMIT');
  await finishing;
  expect(await app.sql('SELECT FROM withheld_subjects WHERE length(digest) = 64')).toEqual([]);
});

test('a finish that was interrupted is reported, and can be run again', async () => {
  const app = await unfinishedApp();
  await app.sql(`INSERT INTO withheld_subjects VALUES (repeat('z', 64), 'deleted')`);
  await expect(finish(app)).rejects.toThrow('hexadecimal');
  await app.sql(`DELETE FROM withheld_subjects WHERE digest = repeat('z', 64)`);
  expect((await app.cli(['status'])).stdout).toContain(FINISH);
  expect(await finish(app)).toEqual(['finish-upgrade']);
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
});

test('the finish fills in what release 2 has written meanwhile, in every range of accounts', async () => {
  const app = await unfinishedApp();
  await importRows(app.config, {
    users: Array.from({ length: 1100 }, (_, index) => ({ subject: `filler${index}` })),
  });
  const [author, friend, fan] = await app.signUpAll('author', 'friend', 'fan');
  await Promise.all([friend.follow(author), fan.follow(author)]);
  await author.setCloseFriend(friend);
  const root = await author.post('root', { audience: 'CLOSE_FRIENDS' });
  await friend.reply(root, 'a reply');
  await author.post('#before');
  await app.drain();
  // Release 2 knows none of these three columns, and spells names and tags by its own rules.
  await app.sql('UPDATE posts SET thread_audience = NULL');
  await app.sql('UPDATE post_counts SET for_followers = 0, for_close_friends = 0, for_author = 1');
  await app.sql('UPDATE relationships SET was_close_friend = false');
  await app.sql(`UPDATE posts SET text = '#after' WHERE text = '#before'`);
  await app.sql(`UPDATE users SET display_name = 'Renamed' WHERE id = $1`, author.rowId);
  // An export meanwhile must not say that the reply was written in public.
  const folder = await folderWith();
  await app.cli(['export', folder, '--subject', friend.subject]);
  const exported = JSON.parse(await readFile(`${folder}/posts.jsonl`, 'utf8'));
  expect([exported.text, exported.thread_audience ?? null]).toEqual(['a reply', null]);

  await finish(app).then(() => app.drain());
  expect(await fan.view(author, 'postCount')).toEqual({ postCount: 1 });
  await author.updatePost(root, { audience: 'PUBLIC' });
  expect(await friend.entries(ofPost(root, 'thread'))).toEqual(['a reply']);
  expect(await fan.entries(ofPost(root, 'thread'))).toEqual([]);
  await author.setCloseFriend(friend, false);
  await importRows(app.config, { close_friends: [{ user: author.subject, target: friend.subject }] });
  expect(await author.people('closeFriends LIST()')).toEqual([]);
  expect(await author.entries('taggedPosts LIST(tag: "after")')).toEqual(['#after']);
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
});

test("each release's import knows the other's deleted accounts, and the finish leaves only keyed hashes", async () => {
  const app = await unfinishedApp();
  const plainHashes = async () =>
    (await app.sql('SELECT digest FROM withheld_subjects WHERE length(digest) = 64')).map(
      ({ digest }) => digest,
    );
  const follow = async (subject) =>
    (await load(app, 'follows', `follower,followee\n${subject},reader_1`)).printed.join();
  const [early, late] = await app.signUpAll('early', 'late');
  await app.staff.suspend(early);
  await early.deleteAccount();
  await load(app, 'users', 'subject,is_private\nskipped,maybe', { skipInvalid: true });
  expect(await plainHashes()).toEqual(
    expect.arrayContaining([early.subject, 'skipped'].map((it) => hash('sha256', it))),
  );
  await app.sql(
    `INSERT INTO withheld_subjects SELECT encode(sha256(('old' || n)::bytea), 'hex'), 'deleted' FROM generate_series(1, 6000) n`,
  );
  expect(await follow('old6000')).toContain('was deleted');

  await finish(app);
  await late.deleteAccount();
  expect(await plainHashes()).toEqual([]);
  for (const subject of ['old6000', early.subject]) expect(await follow(subject)).toContain('was deleted');
  expect(await follow('skipped')).toContain('was skipped');
  await early.ask('mutation { createAccount(input: { handle: "again" }) { __typename } }');
  await expect(early.post('back')).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test('a list that stops short gives a cursor that release 2 can read, until the finish', async () => {
  const app = await unfinishedApp();
  await importRows(app.config, {
    posts: Array.from({ length: 2000 }, (_, index) => ({
      author: 'hoarder',
      text: 'a',
      audience: 'only_me',
      created_at: new Date(1e12 + index).toISOString(),
    })),
  });
  const list = 'user(handle: "hoarder") { posts(first: 1) { pageInfo { endCursor } } }';
  const query = `{ ${Array.from({ length: 90 }, (_, index) => `a${index}: ${list}`).join(' ')} }`;
  const cursor = async () =>
    Buffer.from((await app.signedOut.ask(query)).a89.posts.pageInfo.endCursor, 'base64url').toString();
  expect(await cursor()).toMatch(/^post:/);
  await finish(app);
  expect(await cursor()).not.toMatch(/^post:/);
});

test('a database of release 2 whose own upgrade was never finished opens whole', async () => {
  const { urls, sql } = await restoreDump();
  const starId = `(SELECT id FROM users WHERE subject = 'star_2')`;
  // This is how processes of release 1 leave it.
  await sql(`DELETE FROM finished_upgrades; ALTER TABLE users RENAME times_opened TO openings;
    UPDATE users SET data = '{"a":1}' WHERE deleted;
    UPDATE followers SET since = now() WHERE user_id = ${starId}; UPDATE relationships SET since = now() WHERE other_id = ${starId} AND state = 2;
    DELETE FROM follower_days; DELETE FROM inbox_items`);
  expect(await fanline(['migrate', '--finish'], urls)).toMatchObject({ exitCode: 0 });
  const app = await startApp({ REACTION_KINDS: 'like,wow' }, { urls });
  const [star, fan] = [await app.signInExisting('star_2'), await app.signUp('fan')];
  await fan.follow(star).then(() => app.drain());
  expect(await app.sql('SELECT DISTINCT data FROM users WHERE deleted')).toEqual([{ data: null }]);
  expect(await differencesIn(app)).toEqual([]);
});

test('notify waits for the finish', async () => {
  const app = await unfinishedApp();
  const user = await app.signUp();
  await expect(notify(app.staff, [user])).rejects.toThrow(FINISH);
  await finish(app);
  expect(await notify(app.staff, [user])).toBe(1);
});
