// Follows docs/operating/upgrading.md from a real release 1 that is under load. See "Before a release" in docs/contributing.md.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { signToken, withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { TEST_SETTINGS } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { fanline, launchApart } from '../support/launch.ts';
import { freshStores } from '../support/stores.ts';
import { open } from '../support/streams.ts';
import { folderWith } from '../transfer/files.ts';
import { OLD_COMMAND } from './release-1.js';
import { Traffic } from './traffic.ts';

const GRAPH = resolve(process.env.INIT_CWD ?? '.', process.env.GRAPH ?? '');
const ACTIVE_ACCOUNTS = 300;
const PAGE = 'edges { cursor node { id } } pageInfo { hasNextPage endCursor }';
const LISTS = [
  'feed(PAGING)',
  'me { posts(PAGING) }',
  'me { followers(PAGING) }',
  'me { following(PAGING) }',
  'me { friends(PAGING) }',
  'mutedUsers(PAGING)',
  'searchUsers(prefix: "1", PAGING)',
  'suggestions(PAGING)',
];

const at = (server, { headers }) => new Client(`${server.url}/graphql`, headers);

async function installRelease1() {
  if (!process.env.GRAPH || !existsSync(GRAPH)) throw new Error('Set GRAPH to the path of an edge list');
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  const settings = { ...TEST_SETTINGS, ...urls, OUTBOX_RETRY_MS: undefined, FANOUT_THRESHOLD: '500' };
  const config = readConfig(settings);
  const run =
    (command) =>
    async (...args) => {
      const { exitCode, stdout, stderr } = await fanline(args, settings, { command });
      expect(exitCode, stdout + stderr).toBe(0);
      return stdout;
    };
  async function serve(roles, command) {
    const server = await launchApart(roles, settings, command);
    onTestFinished(() => server.stop());
    return server;
  }
  const sql = async (text) => (await withConnection(config, (client) => client.query(text))).rows;
  const old = run(OLD_COMMAND);
  await old('migrate');
  await old('import', 'follows', GRAPH, '--skip-invalid');
  const users = await sql('SELECT id, subject FROM users ORDER BY id');
  const posts = users.flatMap(({ subject }, index) =>
    [1, 2, 3, 4, 5].map(
      (day) => `${subject},${new Date(Date.UTC(2026, 0, day) + index * 1000).toISOString()},#old ${day}`,
    ),
  );
  await old(
    'import',
    'posts',
    `${await folderWith({ 'posts.csv': `author,created_at,text\n${posts.join('\n')}` })}/posts.csv`,
  );
  const accounts = await Promise.all(
    users.slice(0, ACTIVE_ACCOUNTS).map(async ({ id, subject }) => ({
      id: `u${id}`,
      headers: { authorization: `Bearer ${await signToken(config, subject)}` },
    })),
  );
  return {
    settings,
    sql,
    serve,
    current: run(),
    accounts,
    size: { accounts: users.length, posts: posts.length },
  };
}

/** Both releases give the same ids and cursors, and each goes on from the other's. */
async function expectSamePages(servers, account) {
  for (const list of LISTS) {
    const query = `query ($after: String) { ${list.replace('PAGING)', `first: 3, after: $after) { ${PAGE} }`)} }`;
    const read = (after) => Promise.all(servers.map((server) => at(server, account).ask(query, { after })));
    const first = await read();
    const second = await read(/"endCursor":"(.*?)"/.exec(JSON.stringify(first[0]))?.[1]);
    // Suggestions are sampled anew for each request, so it is enough that the cursor is taken.
    if (!list.startsWith('suggestions')) expect([first[1], second[1]], list).toEqual([first[0], second[0]]);
  }
}

/** All that the reader can get from the server about the author's post, errors included. */
async function everyWayTo(post, server, reader, author) {
  const posts = 'edges { node { text } }';
  const queries = [
    `{ feed { ${posts} } }`,
    `{ post(id: "${post.id}") { text } }`,
    `{ node(id: "${post.id}") { ... on Post { text } } }`,
    `{ user(id: "${author.id}") { posts { ${posts} } } }`,
  ];
  const askers = [at(server, reader), at(server, { headers: {} })];
  return JSON.stringify(
    await Promise.all(askers.flatMap((asker) => queries.map((query) => asker.send(query)))),
  );
}

test('release 1 is upgraded under load with no failed request, and then can show nothing', async () => {
  const { settings, sql, serve, current, accounts, size } = await installRelease1();
  const pending = async () => Number((await sql('SELECT count(*) FROM outbox'))[0].count);
  const traffic = new Traffic(accounts);
  onTestFinished(() => traffic.stop());
  const oldServer = await serve(['gateway', 'users', 'posts', 'feed'], OLD_COMMAND);
  traffic.start(oldServer);
  await traffic.goOn(3000);

  // Step 1, while an old worker starts on the backlog.
  const oldWorker = await serve(['worker'], OLD_COMMAND);
  const [pendingAtMigration, startedAt] = [await pending(), performance.now()];
  expect(pendingAtMigration).toBeGreaterThan(100);
  await current('migrate');
  const migrationSeconds = (performance.now() - startedAt) / 1000;
  await traffic.goOn();

  // Step 2: side by side.
  const server = await serve([]);
  traffic.servers.push(server);
  await traffic.goOn(3000);
  const [author, reader] = accounts;
  await expect(at(server, author).post('secret', { audience: 'ONLY_ME' })).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
  await traffic.stop();
  await current('status', '--wait');
  for (const account of accounts.slice(0, 20)) await expectSamePages([oldServer, server], account);
  traffic.start(oldServer, server);
  await oldWorker.stop();
  await traffic.goOn();

  // The old server leaves the load balancer, but someone has forgotten to stop it.
  traffic.servers = [server];
  await traffic.goOn();
  await at(server, reader).follow(author);
  await at(server, reader).act('unmute', author);
  const listener = open('WebSocket', at(oldServer, reader), 'subscription { postAdded { node { text } } }');
  const heard = () => JSON.stringify(listener.results);
  await expect.poll(() => at(server, author).post('open').then(heard), { interval: 300 }).toContain('open');
  const post = await at(server, author).post('open');
  expect(await everyWayTo(post, oldServer, reader, author)).toContain('"open"');

  // Steps 3 and 4.
  await current('migrate', '--finish');
  await at(server, author).updatePost(post, { text: 'secret', audience: 'ONLY_ME' });
  const secret = await at(server, author).post('secret', { audience: 'CLOSE_FRIENDS' });
  await traffic.goOn();
  await traffic.stop();
  await current('status', '--wait');
  const restarted = await serve([], OLD_COMMAND);
  for (const hidden of [post, secret])
    for (const old of [oldServer, restarted])
      expect(await everyWayTo(hidden, old, reader, author)).not.toContain('secret');
  expect(heard()).not.toContain('secret');
  expect((await fanline(['export', await folderWith()], settings, { command: OLD_COMMAND })).exitCode).toBe(
    1,
  );
  await Promise.all([oldServer.stop(), restarted.stop()]);

  expect(traffic.failures).toEqual([]);
  expect(traffic.slowestWriteMs).toBeLessThan(2000);
  expect(server.log).toBe('');
  const stored = await sql(
    `SELECT 'p' || id || '_' || author_id AS id FROM posts WHERE text LIKE '#upgrade%'`,
  );
  const kept = traffic.posts.filter(({ isDeleted }) => !isDeleted);
  expect(stored.map(({ id }) => id).toSorted()).toEqual(kept.map(({ id }) => id).toSorted());
  expect(await at(server, reader).entries('taggedPosts LIST(tag: "upgrade")', 100)).toHaveLength(kept.length);
  expect(await current('audit')).toContain('Differences: 0.');
  const { requests, slowestWriteMs } = traffic;
  console.log(JSON.stringify({ ...size, pendingAtMigration, migrationSeconds, requests, slowestWriteMs }));
}, 3_600_000);
