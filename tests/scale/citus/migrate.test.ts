import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { distributeTables, migrate, withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../../cli/src/config.ts';
import { TABLES } from '../../../cli/src/features.ts';
import { MIGRATIONS } from '../../../cli/src/files.ts';
import { startApp } from '../../support/app.ts';
import { fanline } from '../../support/launch.ts';
import { freshStores } from '../../support/stores.ts';

async function emptyStores() {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  return urls;
}

async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'fanline-test-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

async function succeed(args, urls) {
  const { stdout, stderr, exitCode } = await fanline(args, urls);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

async function fill(app) {
  const [reader, author, rival] = await app.signUpAll('reader', 'author', 'rival');
  await reader.follow(author);
  await reader.act('mute', rival);
  await author.act('block', rival);
  const posted = await author.postMany('post', 9);
  await app.drain();
  return { reader, author, posted };
}

test('an empty database is distributed once, and a later migration reaches every shard', async () => {
  const urls = await emptyStores();
  expect(await succeed(['migrate', '--citus'], urls)).toContain('Distributed: users, ');
  expect(await succeed(['migrate', '--citus'], urls)).toContain('Every table is distributed');

  const folder = await scratchFolder();
  await cp(MIGRATIONS, folder, { recursive: true });
  await writeFile(
    join(folder, '900.do.later.sql'),
    `ALTER TABLE posts ADD COLUMN language text;
    CREATE INDEX posts_by_language ON posts (author_id, language);
    -- It's one statement; so is the next.
    UPDATE posts SET language = 'en;';
    DO $$ BEGIN PERFORM 1; END $$;
    ALTER TABLE pull_authors ADD COLUMN note text;`,
  );
  expect(await migrate(readConfig(urls), folder)).toEqual(['later']);
  const app = await startApp({}, { urls });
  const { reader, posted } = await fill(app);
  expect(await reader.wholeFeed()).toEqual(posted);
  expect(
    await app.sql(`SELECT DISTINCT result FROM run_command_on_shards('posts',
      $$SELECT count(*) FROM pg_index WHERE indrelid = '%s'::regclass AND indexrelid::regclass::text ~ 'language'$$)`),
  ).toEqual([{ result: '1' }]);
});

/** Release 2's fixture, sharded as that release would have it. */
async function release2Stores() {
  const urls = await emptyStores();
  const config = readConfig(urls);
  const sql = (text) => withConnection(config, (client) => client.query(text));
  const dump = await readFile('tests/fixtures/release-2/database.sql', 'utf8');
  await sql(dump);
  await distributeTables(
    config,
    Object.fromEntries(Object.entries(TABLES).filter(([name]) => dump.includes(`TABLE fanline.${name} `))),
  );
  return { urls, sql };
}

test('a sharded database of release 2 gets the audiences of its replies, its counts and its keyed hashes', async () => {
  const { urls, sql } = await release2Stores();
  await sql(`UPDATE users SET is_private = true WHERE subject = 'star_2'`);
  await sql(`INSERT INTO withheld_subjects VALUES (encode(sha256('erased'), 'hex'), 'deleted')`);
  await succeed(['migrate', '--finish'], urls);
  expect((await sql('SELECT DISTINCT thread_audience FROM posts WHERE root_id IS NOT NULL')).rows).toEqual([
    { thread_audience: 1 },
  ]);
  const input = 'follower,followee\nerased,reader_1';
  expect((await fanline(['import', 'follows', '-'], urls, { input })).stderr).toContain('was deleted');
  const app = await startApp({ REACTION_KINDS: 'like,wow' }, { urls });
  await app.drain();
  await succeed(['audit'], app.settings);
});

test("release 2's threads are counted both before and after the upgrade is finished", async () => {
  const { urls } = await release2Stores();
  await succeed(['migrate'], urls);
  const app = await startApp({ REACTION_KINDS: 'like,wow' }, { urls });
  await app.drain();
  const [, { node: root }] = await app.signedOut.edges('taggedPosts LIST(tag: "tea")', 'node { id }');
  expect(await app.signedOut.viewPost(root, 'threadCount')).toEqual({ threadCount: 3 });
  await succeed(['migrate', '--finish'], urls);
  expect(await app.signedOut.viewPost(root, 'threadCount')).toEqual({ threadCount: 3 });
});

/** A sharded database that has had only the first migration. */
async function earlyStores() {
  const urls = await emptyStores();
  const [config, folder] = [readConfig(urls), await scratchFolder()];
  await cp(MIGRATIONS, folder, { recursive: true, filter: (path) => !/(?<!001)\.do\./.test(path) });
  await migrate(config, folder, undefined, { finish: false });
  const first = await readFile(join(folder, '001.do.schema.sql'), 'utf8');
  await distributeTables(
    config,
    Object.fromEntries(Object.entries(TABLES).filter(([name]) => first.includes(`CREATE TABLE ${name} `))),
  );
  return { urls, config };
}

test("release 2's node function keeps no generic plans during an upgrade, on any node", async () => {
  const { urls, config } = await earlyStores();
  const sql = (text) => withConnection(config, (client) => client.query(text));
  await sql(`CREATE FUNCTION read_on_node(anchor bigint, names text[], texts text[], calls text[]) RETURNS text
    LANGUAGE plpgsql AS $$ BEGIN RETURN current_setting('plan_cache_mode'); END $$`);
  await succeed(['migrate'], urls);
  const { rows } = await sql(
    `SELECT DISTINCT result FROM run_command_on_all_nodes($$SELECT fanline.read_on_node(1, null, null, null)$$)`,
  );
  expect(rows).toEqual([{ result: 'force_custom_plan' }]);
});

test('a plain migrate shards the tables that a later release brings', async () => {
  const { urls, config } = await earlyStores();
  await withConnection(config, (client) =>
    client.query(
      `INSERT INTO users (id, subject, handle, display_name, created_at) VALUES (1, 'old', 'old', 'Old Timer', now())`,
    ),
  );
  expect(await succeed(['migrate', '--finish'], urls)).toMatch(/Distributed: secret_keys, .*search_terms/);
  const app = await startApp({}, { urls });
  await app.drain();
  expect(
    (await app.signedOut.ask('{ findUsers(text: "tim") { edges { node { id } } } }')).findUsers.edges,
  ).toHaveLength(1);
});

test('a filled database keeps its rows and its pending events', async () => {
  const urls = await emptyStores();
  await succeed(['migrate'], urls);
  const app = await startApp({}, { urls });
  const { reader, author, posted } = await fill(app);
  await app.stopWorkers();
  await author.post('pending');
  await succeed(['migrate', '--citus'], urls);
  await app.startWorkers();
  await author.post('sharded');
  await app.drain();
  expect(await reader.wholeFeed()).toEqual(['sharded', 'pending', ...posted]);
  expect(await app.sql(`SELECT DISTINCT pg_relation_size('posts')::int AS bytes`)).toEqual([{ bytes: 0 }]);
  await succeed(['audit'], urls);
});

test('an export restores into another cluster database, twice, and exports the same again', async () => {
  const [source, target] = [await startApp(), await startApp()];
  const { reader, posted } = await fill(source);
  const [first, second] = [await scratchFolder(), await scratchFolder()];
  await succeed(['export', first], source.settings);
  for (let run = 0; run < 2; run++) await succeed(['import', 'all', first], target.settings);
  await succeed(['export', second], target.settings);
  for (const kind of ['users', 'follows', 'blocks', 'mutes', 'posts']) {
    const [before, after] = await Promise.all(
      [first, second].map((it) => readFile(join(it, `${kind}.jsonl`), 'utf8')),
    );
    expect(before).not.toBe('');
    expect(after).toBe(before);
  }
  expect(await (await target.signIn(reader.subject)).wholeFeed()).toEqual(posted);
  for (const args of [['audit'], ['tune'], ['status'], ['rebuild', '--all']])
    await succeed(args, target.settings);
});
