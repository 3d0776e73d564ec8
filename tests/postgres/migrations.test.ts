import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate, withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { startApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { freshStores } from '../support/stores.ts';

/** The real migrations, or those that pass the filter, and then the given scripts. */
async function folderWith(scripts, filter) {
  const folder = await mkdtemp(join(tmpdir(), 'fanline-migrations-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await cp(MIGRATIONS, folder, { recursive: true, filter });
  for (const [index, [name, sql]] of Object.entries(scripts).entries())
    await writeFile(join(folder, `${900 + index}.do.${name}.sql`), sql);
  return folder;
}

test('no migration after the first release rewrites or drops one of its tables', async () => {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  const config = readConfig(urls);
  const files = () =>
    withConnection(config, async (client) => {
      const { rows } = await client.query(`SELECT relname, relfilenode FROM pg_class
        WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace`);
      return rows;
    });
  const first = await folderWith({}, (path) => !/(?<!001)\.do\./.test(path));
  await migrate(config, first, undefined, { finish: false });
  const before = await files();
  expect(before.length).toBeGreaterThan(10);
  expect((await migrate(config, MIGRATIONS, undefined, { finish: true })).length).toBeGreaterThan(0);
  expect(await files()).toEqual(expect.arrayContaining(before));
});

test('a migration that waits for a long transaction lets requests through, and says why it waits', async () => {
  const app = await startApp();
  const author = await app.signUp('author');
  const report = await hold(app, 'SELECT FROM posts');
  const said = [];
  const folder = await folderWith({ mood: 'ALTER TABLE posts ADD COLUMN mood text' });
  const migrating = migrate(app.config, folder, (line) => said.push(line));
  await untilWaiting(app);
  await author.post('meanwhile');
  expect(await author.wholeFeed()).toEqual(['meanwhile']);
  await until(() => said.length > 0);
  await report.release();
  expect([await migrating, said[0]]).toEqual([['mood'], expect.stringContaining('long transaction')]);
  expect(await author.wholeFeed()).toEqual(['meanwhile']);
});

test('an index is built while its table is written, and a build that was interrupted starts again', async () => {
  const app = await startApp();
  const [author, other] = await app.signUpAll('author', 'other');
  const folder = await folderWith({
    index: 'CREATE INDEX concurrently if not exists posts_by_edit ON posts (edited_at)',
  });
  const isValid = () =>
    app.sql(`SELECT indisvalid FROM pg_index WHERE indexrelid = 'posts_by_edit'::regclass`);

  const writer = await hold(
    app,
    `INSERT INTO posts (author_id, id, text) VALUES ($1, 1, 'slow')`,
    other.rowId,
  );
  const interrupted = migrate(app.config, folder).catch((error) => error.message);
  await untilWaiting(app);
  await author.post('meanwhile');
  await app.sql(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND query ^@ 'CREATE INDEX'`);
  expect([await interrupted, await isValid()]).toEqual([
    expect.stringContaining('cancel'),
    [{ indisvalid: false }],
  ]);

  await writer.release();
  expect([await migrate(app.config, folder), await isValid()]).toEqual([['index'], [{ indisvalid: true }]]);
});

test('a migration that fails leaves nothing of itself, and keeps those before it', async () => {
  const app = await startApp({}, { workers: false });
  const scripts = {
    sound: `CREATE TABLE sound (note text DEFAULT 'a;b'); -- a comment; with a semicolon`,
    faulty: 'CREATE TABLE half (); SELECT 1 / 0',
  };
  await expect(migrate(app.config, await folderWith(scripts))).rejects.toThrow('division by zero');
  expect(await app.sql(`SELECT to_regclass('sound')::text AS sound, to_regclass('half') AS half`)).toEqual([
    { sound: 'sound', half: null },
  ]);
  const mended = await folderWith({ ...scripts, faulty: 'CREATE TABLE half ()' });
  expect(await migrate(app.config, mended)).toEqual(['faulty']);
});
