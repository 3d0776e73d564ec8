import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { get } from 'node:http';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Client } from '../support/client.ts';
import { fanline, until } from '../support/launch.ts';
import { casesOf } from '../support/moderation.ts';
import { freshStores } from '../support/stores.ts';
import { descendantsOf, stillRunning } from './processes.ts';

const cwd = await mkdtemp(join(tmpdir(), 'fanline dev '));
afterAll(() => rm(cwd, { recursive: true }));

const run = (args, env, options) => fanline(args, env, { cwd, ...options });

/** In a process group of its own, as a terminal starts it. */
async function startDev(flags = [], env = {}) {
  const child = run(['dev', '--port', '0', '--data', 'my data', ...flags], env, { detached: true });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const url = await until(() => {
    expect(child.exitCode, output).toBeNull();
    return /http:\S+\/graphql/.exec(output)?.[0];
  });
  const processes = await descendantsOf(child.pid);
  expect(processes.length).toBeGreaterThanOrEqual(env.DATABASE_URL ? 0 : 3);
  return { child, url, processes };
}

const bearer = (url, token) => new Client(url, { authorization: `Bearer ${token}` });

test('other commands find it, no way of ending it leaves a process, and the next start has the data', async () => {
  const first = await startDev(['--no-demo']);
  await run(['import', 'follows', '-'], {}, { input: '1,2\n' });
  const { stdout: token } = await run(['token', '1']);
  await bearer(first.url, token).post('kept');
  expect((await run(['dev', '--port', '0', '--data', 'my data'])).stderr).toMatch(
    /^fanline: Process \d+ is already running on .*my data; .*--data$/,
  );
  first.child.kill('SIGKILL');
  await expect.poll(() => stillRunning(first.processes)).toEqual([]);
  expect((await run(['status'])).stderr).toMatch(/^fanline: .*no `fanline dev` is running.*$/);

  const second = await startDev();
  expect(await bearer(second.url, token).wholeFeed()).toEqual(['kept']);
  const { searchUsers } = await bearer(second.url, token).ask(
    '{ searchUsers(prefix: "demo") { edges { cursor } } }',
  );
  expect(searchUsers.edges).toEqual([]);
  process.kill(-Number(second.child.pid), 'SIGINT');
  expect(await second.child).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await stillRunning(second.processes)).toEqual([]);
});

async function givenStores() {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  return urls;
}

test('a database that was given gets no demo data without --demo', async () => {
  const { url } = await startDev([], await givenStores());
  expect(await new Client(url).ask('{ user(handle: "demo_1") { handle } }')).toEqual({ user: null });
});

test('with --demo it gets the community, which has a space and a case of each sort, and a followed tag', async () => {
  const { url } = await startDev(['--demo'], await givenStores());
  const owner = bearer(url, (await run(['token', 'demo_1'])).stdout);
  const { club, film, news } = await owner.ask(`{
    club: space(key: "club:runners") {
      requests: members(state: REQUESTED) { edges { node { handle } } }
      moderators: members(role: MODERATOR) { edges { node { handle } } }
    }
    film: space(key: "film:1") { feed(order: TOP) { edges { node { kind } } } }
    news: space(key: "announcements") { posting postCount }
  }`);
  expect(club.requests.edges).toContainEqual({ node: { handle: 'demo_5' } });
  expect(club.moderators.edges).toEqual([{ node: { handle: 'demo_2' } }]);
  expect(new Set(film.feed.edges.map(({ node }) => node.kind))).toEqual(new Set(['comment', 'review']));
  expect(news).toEqual({ posting: 'MODERATORS', postCount: 3 });
  const { feed } = await owner.ask('{ feed(first: 100) { edges { space { key } tag } } }');
  expect(feed.edges.map(({ space, tag }) => space?.key ?? tag)).toEqual(
    expect.arrayContaining(['club:runners', 'film:1', 'meetup']),
  );
  const staff = bearer(url, (await run(['token', 'me', '--admin'])).stdout);
  const cases = await casesOf(staff, '', 'target { __typename } appeal');
  expect(cases.map(({ target, appeal }) => (appeal ? 'appeal' : (target?.__typename ?? 'deleted')))).toEqual([
    'Post',
    'Post',
    'deleted',
    'User',
    'Space',
    'appeal',
  ]);
});

test('tokens go only to requests for loopback or a named host, and never to a page of another site', async () => {
  const { url } = await startDev(['--allow-host', 'laptop.test'], {
    ...(await givenStores()),
    CORS_ORIGINS: '*',
  });
  const hasToken = async (path, headers) => {
    const [response] = await once(
      get(new URL(path, url), { headers: { accept: 'text/html', ...headers } }),
      'response',
    );
    return (await textOf(response)).includes('eyJ');
  };
  const CASES = [
    [{}, true],
    [{ host: 'localhost:4000' }, true],
    [{ host: '[::1]:4000' }, true],
    [{ host: 'LAPTOP.test:4000' }, true],
    [{ host: 'other.test' }, false],
    [{ host: '127.0.0.1.other.test' }, false],
    [{ 'x-forwarded-host': 'tunnel.test' }, false],
    [{ origin: 'https://other.test' }, false],
    [{ origin: 'null' }, false],
  ];
  for (const path of ['/dev/token?staff', '/app/accounts.json'])
    for (const [headers, expected] of CASES)
      expect([path, headers, await hasToken(path, headers)]).toEqual([path, headers, expected]);
});

test('a taken port gets one line, before any server starts', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  onTestFinished(() => holder.close());
  const { port } = holder.address();
  expect(await run(['dev', '--port', String(port)])).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: `fanline: Port ${port} is in use; choose another with --port`,
  });
});

test('a bad setting gets one line', async () => {
  expect(await run(['dev'], { TIMELINE_CAP: 'many' })).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(/^fanline: TIMELINE_CAP: must be a whole number.*$/),
  });
});
