// Fanline in a database that an app already uses, as a role that owns one schema and nothing else.
import { migrate } from '@fanline/platform';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { MIGRATIONS } from '../../cli/src/files.ts';
import { startApp } from '../support/app.ts';
import { fanlineHere } from '../support/command-here.ts';
import { freshStores } from '../support/stores.ts';
import { folderWith } from '../transfer/files.ts';

const APP_TABLES = `CREATE TABLE public.users (id int PRIMARY KEY, email text); INSERT INTO public.users VALUES (1, 'a@example.com');
  CREATE TABLE public.posts (id int PRIMARY KEY, body text); INSERT INTO public.posts VALUES (1, 'ours');
  CREATE INDEX outbox_by_age ON public.posts (body)`;

const EVERYTHING_PUBLIC = `SELECT (SELECT json_agg(users) FROM public.users) AS users, (SELECT json_agg(posts) FROM public.posts) AS posts,
  (SELECT json_agg(relname || relnatts ORDER BY relname) FROM pg_class WHERE relnamespace = 'public'::regnamespace) AS names`;

async function appDatabase() {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  const owner = new pg.Client(urls.DATABASE_URL);
  await owner.connect();
  onTestFinished(() => owner.end());
  const name = urls.STORE_PREFIX;
  await owner.query(`${APP_TABLES}; CREATE ROLE ${name} LOGIN PASSWORD 'guest'`);
  const guest = Object.assign(new URL(urls.DATABASE_URL), { username: name, password: 'guest' }).href;
  const run = async (text) => (await owner.query(text)).rows;
  return { name, run, asOwner: urls, asGuest: { ...urls, DATABASE_URL: guest } };
}

const refusal = (pattern) => ({ exitCode: 1, stderr: expect.stringMatching(pattern) });

test("under a database's odd defaults, everything works and the app's tables stay as they were", async () => {
  const { name, run, asGuest } = await appDatabase();
  const before = await run(EVERYTHING_PUBLIC);
  const refused = await fanlineHere(['migrate'], asGuest);
  expect(refused).toMatchObject(refusal(/run: CREATE SCHEMA fanline AUTHORIZATION/));
  await run(refused.stderr.split('run: ')[1]);
  const DEFAULTS = {
    DateStyle: 'SQL, DMY',
    TimeZone: 'Asia/Kathmandu',
    search_path: 'public',
    default_transaction_isolation: 'serializable',
    standard_conforming_strings: 'off',
  };
  for (const [setting, value] of Object.entries(DEFAULTS))
    await run(`ALTER DATABASE ${name} SET ${setting} = '${value}'`);
  expect(await fanlineHere(['migrate'], asGuest)).toMatchObject({ exitCode: 0 });

  const app = await startApp({}, { urls: asGuest });
  const [reader, author] = await app.signUpAll('reader', 'author');
  await Promise.all([reader.follow(author), ...Array.from({ length: 5 }, () => author.post('at once'))]);
  const input = `author,created_at,text\n${author.subject},2024-03-04T23:30:00Z,a\\b`;
  expect(await app.cli(['import', 'posts', '-'], { input })).toMatchObject({ exitCode: 0 });
  await app.drain();
  expect(await reader.wholeFeed(2)).toEqual([...Array(5).fill('at once'), 'a\\b']);
  const mute = `mutation { mute(userId: "${author.id}", until: "2099-03-04T23:30:00Z") { user { createdAt relationship { mutedUntil } } } }`;
  const { user } = (await reader.ask(mute)).mute;
  expect(user.relationship.mutedUntil).toBe('2099-03-04T23:30:00.000Z');
  expect(Math.abs(Date.now() - Date.parse(user.createdAt))).toBeLessThan(600_000);
  await author.deleteAccount();
  for (const args of [
    ['export', await folderWith()],
    ['status', '--wait'],
    ['audit'],
    ['rebuild', '--all'],
    ['doctor'],
  ])
    expect(await app.cli(args)).toMatchObject({ exitCode: 0 });
  expect(await run(EVERYTHING_PUBLIC)).toEqual(before);

  await run(`REVOKE TEMPORARY ON DATABASE ${name} FROM PUBLIC`);
  expect(await app.cli(['import', 'posts', '-'], { input })).toMatchObject(refusal(/GRANT TEMPORARY/));
});

test("a schema that has the app's tables is refused, and left as it was", async () => {
  const { run, asOwner } = await appDatabase();
  const before = await run(EVERYTHING_PUBLIC);
  expect(await fanlineHere(['migrate'], { ...asOwner, DATABASE_SCHEMA: 'public' })).toMatchObject(
    refusal(/"users" already exists.*DATABASE_SCHEMA/),
  );
  expect((await fanlineHere(['doctor'], { ...asOwner, DATABASE_SCHEMA: 'public' })).stdout).toMatch(
    /^fault .*schema of its own/m,
  );
  expect(await run(EVERYTHING_PUBLIC)).toEqual(before);
});

test('an installation in another schema is never taken over or doubled by accident', async () => {
  const { run, asOwner } = await appDatabase();
  await migrate(readConfig({ ...asOwner, DATABASE_SCHEMA: 'staging' }), MIGRATIONS);
  expect(await fanlineHere(['migrate'], asOwner)).toMatchObject(
    refusal(/schema staging; set DATABASE_SCHEMA/),
  );
  await migrate(readConfig({ ...asOwner, DATABASE_SCHEMA: 'fanline' }), MIGRATIONS);
  await (await startApp({ DATABASE_SCHEMA: 'staging' }, { urls: asOwner, workers: false })).signUp();
  expect(
    await run('SELECT (SELECT count(*) FROM staging.users) AS staging, count(*) AS live FROM fanline.users'),
  ).toEqual([{ staging: '1', live: '0' }]);
});

test('sslmode=prefer and allow take a server with no TLS, and require does not', async () => {
  const { urls, drop } = await freshStores();
  onTestFinished(drop);
  const statusWith = (mode) =>
    fanlineHere(['status'], { ...urls, DATABASE_URL: `${urls.DATABASE_URL}?sslmode=${mode}` });
  for (const mode of ['prefer', 'allow'])
    expect(await statusWith(mode)).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await statusWith('require')).toMatchObject(refusal(/does not support SSL/));
});
