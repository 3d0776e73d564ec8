// Follows docs/operating/upgrading.md from a real release 2 that is under load. See "Before a release" in docs/contributing.md.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { signToken, withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { SERVICE_KEY, TEST_SETTINGS } from '../support/app.ts';
import { Client, ofPost } from '../support/client.ts';
import { CITUS_URL } from '../support/citus.ts';
import { fanline, launchApart, SERVING_ROLES, until } from '../support/launch.ts';
import { SHUT_OUT } from '../support/old-releases.ts';
import { freshStores } from '../support/stores.ts';
import { open } from '../support/streams.ts';
import { folderWith } from '../transfer/files.ts';
import { OLD_COMMAND } from './previous-release.js';
import { Traffic } from './traffic.ts';

const GRAPH = resolve(process.env.INIT_CWD ?? '.', process.env.GRAPH ?? '');
const ACTIVE_ACCOUNTS = 300;
const BACKEND = { headers: { authorization: `Bearer ${SERVICE_KEY}` } };
const PAGE = 'edges { cursor node { id } } pageInfo { hasNextPage endCursor }';
const LISTS = [
  'feed(PAGING)',
  'me { posts(PAGING) }',
  'me { followers(PAGING) }',
  'me { following(PAGING) }',
  'me { friends(PAGING) }',
  'mutedUsers(PAGING)',
  'searchUsers(prefix: "1", PAGING)',
  'taggedPosts(tag: "old", PAGING)',
  'bookmarkedPosts(PAGING)',
  'inbox(PAGING)',
  'suggestions(PAGING)',
];

const at = (server, { headers }) => new Client(`${server.url}/graphql`, headers);

async function installRelease2() {
  if (!process.env.GRAPH || !existsSync(GRAPH)) throw new Error('Set GRAPH to the path of an edge list');
  const { urls, nodes, drop } = await freshStores({ migrated: false });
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
    // On Citus the servers connect to a worker node.
    const server = await launchApart(
      roles,
      { ...settings, ...(nodes && { DATABASE_URL: nodes[1] }), ...(command && { LOG_LEVEL: 'warn' }) },
      command,
    );
    onTestFinished(() => server.stop());
    return server;
  }
  const sql = async (text) => (await withConnection(config, (client) => client.query(text))).rows;
  const old = run(OLD_COMMAND);
  await old('migrate', ...(CITUS_URL ? ['--citus'] : []));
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

/** No request gets anything from the server. */
async function expectShutOut(server, post, account, newcomer) {
  const reads = [
    `{ post(id: "${post.id}") { text } }`,
    `{ user(id: "${account.id}") { handle } }`,
    '{ findUsers(text: "1") { edges { cursor } } }',
    '{ taggedPosts(tag: "old") { edges { cursor } } }',
  ];
  const requests = [
    ...reads.flatMap((query) => [account, { headers: {} }].map((caller) => [caller, query])),
    [account, '{ feed { edges { cursor } } }'],
    [account, '{ inbox { edges { cursor } } }'],
    [account, 'mutation { createPost(input: { text: "shut out" }) { __typename } }'],
    [newcomer, 'mutation { createAccount(input: { handle: "newcomer" }) { __typename } }'],
    [
      BACKEND,
      'mutation { upsertAccounts(accounts: [{ subject: "upserted", handle: "upserted" }]) { __typename } }',
    ],
    [BACKEND, '{ changeEvents { edges { cursor } } }'],
  ];
  for (const [caller, query] of requests)
    await expect(at(server, caller).ask(query), query).rejects.toMatchObject({
      code: 'INTERNAL_SERVER_ERROR',
    });
}

test('release 2 is upgraded under load with no failed request, and then can neither read, write nor work', async () => {
  const { settings, sql, serve, current, accounts, size } = await installRelease2();
  const pending = async () => Number((await sql('SELECT count(*) FROM outbox'))[0].count);
  const timed = async (...args) => {
    const startedAt = performance.now();
    await current(...args);
    return (performance.now() - startedAt) / 1000;
  };
  const [author, reader, stranger, ...others] = accounts;
  const traffic = new Traffic(others);
  onTestFinished(() => traffic.stop());
  const oldServer = await serve(SERVING_ROLES, OLD_COMMAND);
  traffic.start(oldServer);
  await traffic.goOn(1000);

  // Step 1, while an old worker starts on the backlog.
  const oldWorker = await serve(['worker'], OLD_COMMAND);
  const pendingAtMigration = await pending();
  expect(pendingAtMigration).toBeGreaterThan(100);
  const migrationSeconds = await timed('migrate');
  await traffic.goOn();

  // Step 2: side by side.
  const [server, worker] = [await serve(SERVING_ROLES), await serve(['worker'])];
  traffic.servers.push(server);
  await traffic.goOn(1000);
  await at(oldServer, reader).follow(author);
  await at(oldServer, stranger).act('unfollow', author);
  const root = await at(oldServer, author).post('root', { audience: 'FOLLOWERS' });
  await at(oldServer, reader).reply(root, 'for followers');
  const widen = () => at(server, author).updatePost(root, { audience: 'PUBLIC' });
  await expect(widen()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await traffic.stop();
  await current('status', '--wait');
  for (const account of others.slice(0, 20)) await expectSamePages([oldServer, server], account);
  traffic.start(oldServer, server);
  await traffic.goOn();

  // The old server leaves the load balancer, but someone has forgotten to stop it and the old worker.
  traffic.servers = [server];
  await traffic.goOn();
  const listener = open('WebSocket', at(oldServer, reader), 'subscription { postAdded { node { text } } }');
  const heard = () => JSON.stringify(listener.results);
  await expect.poll(() => at(server, author).post('open').then(heard), { interval: 300 }).toContain('open');
  expect(oldServer.log + oldWorker.log).not.toContain(SHUT_OUT);

  // Steps 3 and 4.
  const finishSeconds = await timed('migrate', '--finish');
  await widen();
  await at(server, author).post('after the finish');
  await traffic.goOn();
  await traffic.stop();
  await current('status', '--wait');
  const threadFor = (account) => at(server, account).entries(ofPost(root, 'thread'));
  expect([await threadFor(author), await threadFor(stranger)]).toEqual([['for followers'], []]);

  const newcomer = {
    headers: { authorization: `Bearer ${await signToken(readConfig(settings), 'newcomer')}` },
  };
  await expectShutOut(oldServer, root, reader, newcomer);
  expect(heard()).not.toContain('after the finish');
  for (const args of [['serve'], ['migrate'], ['export', await folderWith()]])
    expect(await fanline(args, { ...settings, PORT: '0' }, { command: OLD_COMMAND })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(SHUT_OUT),
    });
  // With the new worker stopped, an event stays in the outbox however often the old one looks.
  await worker.stop();
  await at(server, author).post('undelivered');
  const refusals = () => oldWorker.log.split(SHUT_OUT).length;
  const refusalsBefore = refusals();
  await until(() => refusals() > refusalsBefore + 30);
  expect(await sql('SELECT kind, attempts FROM outbox')).toEqual([{ kind: 'post.created', attempts: 0 }]);
  await Promise.all([oldServer.stop(), oldWorker.stop(), worker.start()]);
  await current('status', '--wait');

  expect(traffic.failures).toEqual([]);
  expect(traffic.slowestWriteMs).toBeLessThan(2000);
  expect(server.log + worker.log).toBe('');
  const stored = await sql(
    `SELECT 'p' || id || '_' || author_id AS id FROM posts WHERE text LIKE '#upgrade%'`,
  );
  const kept = traffic.posts.filter(({ isDeleted }) => !isDeleted);
  expect(stored.map(({ id }) => id).toSorted()).toEqual(kept.map(({ id }) => id).toSorted());
  expect(await at(server, reader).entries('taggedPosts LIST(tag: "upgrade")', 100)).toHaveLength(
    kept.filter(({ audience }) => audience === 'PUBLIC').length,
  );
  expect(await current('audit')).toContain('Differences: 0.');
  const { requests, slowestWriteMs } = traffic;
  console.log(
    JSON.stringify({
      ...size,
      pendingAtMigration,
      migrationSeconds,
      finishSeconds,
      requests,
      slowestWriteMs,
    }),
  );
}, 3_600_000);
