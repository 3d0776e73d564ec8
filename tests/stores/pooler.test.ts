import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { findOrFetch, withoutRoot } from '../../cli/src/local/programs.ts';
import { freePort, isListening, ServerProcess } from '../../cli/src/local/server-process.ts';
import { startApp, TEST_SETTINGS } from '../support/app.ts';
import { fanline } from '../support/launch.ts';
import { askAsRelease2, SHUT_OUT } from '../support/old-releases.ts';
import { freshStores } from '../support/stores.ts';

/** A PgBouncer, not yet started, before a new database, and the settings that lead through it. */
async function preparePooler(lines) {
  const { urls, drop } = await freshStores();
  const root = await mkdtemp(join(tmpdir(), 'fanline-pooler-'));
  const direct = new URL(urls.DATABASE_URL);
  const port = await freePort();
  await writeFile(
    join(root, 'pgbouncer.ini'),
    `[databases]\n* = host=127.0.0.1 port=${direct.port} user=${direct.username} password=${direct.password}
[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\n${lines.join('\n')}\n`,
  );
  const program = await findOrFetch('PgBouncer', { files: ['pgbouncer'], debian: 'pgbouncer' }, console.log);
  const { path, before, env } = await withoutRoot(program);
  const pooler = new ServerProcess({
    name: 'PgBouncer',
    folder: join(root, 'pgbouncer'),
    command: path,
    args: [...before, join(root, 'pgbouncer.ini')],
    env,
    isReady: () => isListening(port),
  });
  onTestFinished(() =>
    pooler
      .stop('SIGKILL')
      .then(drop)
      .then(() => rm(root, { recursive: true })),
  );
  return { pooler, urls: { ...urls, DATABASE_URL: Object.assign(new URL(direct), { port }).href } };
}

const SETTINGS = `SELECT pg_sleep(0.05), string_agg(name, ' ') AS changed FROM pg_settings
  WHERE source = 'session' AND name <> 'application_name'`;

/** What four of the app's own connections, each on a server connection of its own, find set. */
async function leakedSettings({ DATABASE_URL }) {
  const pool = new pg.Pool({ connectionString: DATABASE_URL });
  const answers = await Promise.all(Array.from({ length: 4 }, () => pool.query(SETTINGS))).finally(() =>
    pool.end(),
  );
  return answers.flatMap(({ rows }) => rows[0].changed ?? []);
}

test.for([
  ['transaction mode', 'pool_mode = transaction'],
  ['transaction mode with one server connection', 'pool_mode = transaction', 'default_pool_size = 1'],
  ['transaction mode that rotates its connections', 'pool_mode = transaction', 'server_round_robin = 1'],
  ['statement mode', 'pool_mode = statement'],
])('a pooler in %s is refused, and nothing is left set', async ([, ...lines]) => {
  const { pooler, urls } = await preparePooler(lines);
  await pooler.start();
  expect(await leakedSettings(urls)).toEqual([]);
  for (const command of ['serve', 'migrate'])
    expect(await fanline([command], { ...TEST_SETTINGS, ...urls, PORT: '0' })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^fanline: .*pooler.*pool_mode = session\)$/),
    });
  expect(await leakedSettings(urls)).toEqual([]);
});

test('a process that started before such a pooler answers UNAVAILABLE, and sets nothing', async () => {
  const { pooler, urls } = await preparePooler(['pool_mode = transaction']);
  const app = await startApp({ LOG_LEVEL: 'silent' }, { urls, workers: false, split: false });
  await pooler.start();
  await expect(app.signedOut.ask('{ user(handle: "a") { id } }')).rejects.toMatchObject({
    code: 'UNAVAILABLE',
  });
  await expect(app.signUp()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  expect(await leakedSettings(urls)).toEqual([]);
});

test('a pooler in session mode serves', async () => {
  const { pooler, urls } = await preparePooler(['pool_mode = session']);
  await pooler.start();
  const author = await (await startApp({}, { urls, split: false })).signUp();
  await author.post('pooled');
  expect(await author.wholeFeed()).toEqual(['pooled']);
});

test('an earlier release is shut out, even on a server connection that this one has used', async () => {
  const { pooler, urls } = await preparePooler(['pool_mode = session', 'default_pool_size = 2']);
  await pooler.start();
  await Promise.all(
    [1, 2].map(async () => {
      const client = new pg.Client(urls.DATABASE_URL);
      await client.connect();
      await client.query(`SET fanline.release = 3; SELECT pg_sleep(0.1); SELECT FROM fanline.users`);
      await client.end();
    }),
  );
  await expect(askAsRelease2(urls.DATABASE_URL, 'SELECT FROM users')).rejects.toThrow(SHUT_OUT);
});
