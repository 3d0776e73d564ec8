// Operations are held at a lock here, so that the test decides what happens while they run.
import { connect } from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { WORK } from '../../platform/src/limits/meter.ts';
import { Share } from '../../platform/src/limits/share.ts';
import { startAdded } from '../support/added.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchHere, SERVING_ROLES, until } from '../support/launch.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { open, sendOver, STREAMS } from '../support/streams.ts';

const TIMEOUT_MS = 2000;
const PROCESSES = process.env.TEST_SHAPE ? 2 : 1;
// A lock on the primary would not hold a read on a replica.
const app = useApp(
  { OPERATION_TIMEOUT_MS: String(TIMEOUT_MS), DATABASE_REPLICA_URLS: '', MAX_ANSWER_MB: '1' },
  { workers: false },
);
const stoppedAs = (why) => app.metric(`fanline_operations_stopped_total{why="${why}"}`);
const countUnavailable = () => app.metric('fanline_errors_total{code="UNAVAILABLE"}');
const aliases = (count, field) => Array.from({ length: count }, (_, at) => `a${at}: ${field}`).join(' ');

/** The shares of the operations that this process lets in during the work. */
async function sharesDuring(work) {
  const arrive = vi.spyOn(Share.prototype, 'arrive');
  await work();
  const shares = new Set(arrive.mock.contexts);
  arrive.mockRestore();
  return shares;
}

/** Charges the caller so much that it stays heavy for the rest of the test, however slow the machine is. */
async function makeHeavy(client) {
  const [share] = await sharesDuring(() => client.ask('{ __typename }'));
  share.charge(Number.MAX_SAFE_INTEGER);
}

let star, followers;

// The star's one follower lies behind 8,000 index rows that name nobody.
beforeAll(async () => {
  await importRows(app.config, {
    follows: [{ follower: 'fan', followee: 'star', created_at: '2001-01-01' }],
  });
  star = await app.signInExisting('star');
  await app.sql(
    `INSERT INTO followers (user_id, follower_id, since, version, state) SELECT $1, n, '2010-01-01', 1, 2 FROM generate_series(1, 8000) AS n`,
    star.rowId,
  );
  followers = `{ user(id: "${star.id}") { followers(first: 1) { edges { node { handle } } } } }`;
});

/** Sends an operation, and gives the function by which its client leaves. */
function begin(transport, client, query) {
  if (transport !== 'HTTP') return open(transport, client, query).close;
  const leaving = new AbortController();
  client.send(query, {}, leaving.signal).catch(() => {});
  return () => leaving.abort();
}

const untilTimeIsUp = () =>
  until(async () => {
    const held = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
      AND query_start < clock_timestamp() - $1 * interval '1 ms'`;
    return (await app.sql(held, TIMEOUT_MS)).length > 0;
  });

describe.skipIf(process.env.TEST_CITUS_URL)('an operation that nobody waits for', () => {
  test.each(['HTTP', ...STREAMS])('a query stops when its client has gone (%s)', async (transport) => {
    const [before, errors] = [await stoppedAs('gone'), await countUnavailable()];
    const lock = await hold(app, 'LOCK TABLE followers');
    const leave = begin(transport, app.signedOut, followers);
    await untilWaiting(app);
    leave();
    // A gateway leaves its subgraph before that one can notice.
    await expect.poll(() => stoppedAs('gone')).toBe(before + PROCESSES - 1);
    const statements = await statementsOf(async () => {
      await lock.release();
      await expect.poll(() => stoppedAs('gone')).toBe(before + PROCESSES);
    });
    if (CAN_COUNT_STATEMENTS) expect(statements.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan(1000);
    expect(await countUnavailable()).toBe(errors);
  });

  test('a query stops when its time is up, with one error', async () => {
    const errors = await countUnavailable();
    const lock = await hold(app, 'LOCK TABLE followers');
    const answer = app.signedOut.send(followers);
    await untilTimeIsUp();
    await lock.release();
    expect(await answer).toMatchObject({
      data: null,
      errors: [{ message: expect.stringContaining('too long'), extensions: { code: 'UNAVAILABLE' } }],
    });
    expect(await countUnavailable()).toBeGreaterThan(errors);
  });

  test.skipIf(process.env.TEST_SHAPE)(
    "a heavy caller's queries wait behind its first and are refused, while its mutations and another caller are served",
    async () => {
      const [greedy, other] = await app.signUpAll('greedy', 'other');
      const lock = await hold(app, 'LOCK TABLE followers');
      const errors = await countUnavailable();
      await makeHeavy(greedy);
      const flood = Array.from({ length: 40 }, () => greedy.send(followers));
      await untilWaiting(app);
      expect(await greedy.ask(`mutation { mute(userId: "${other.id}") { me { id } } }`)).toEqual({
        mute: { me: { id: greedy.id } },
      });
      const isCrowded = (answer) => answer.errors?.[0].extensions.stopped === 'crowded';
      const refused = await Promise.any(
        flood.map((answering) => answering.then((answer) => (isCrowded(answer) ? answer : Promise.reject()))),
      );
      expect(refused.errors[0]).toMatchObject({
        message: expect.stringContaining('busy'),
        extensions: { code: 'UNAVAILABLE' },
      });
      expect(await other.view(star, 'handle')).toEqual({ handle: 'star' });
      await lock.release();
      const late = (await Promise.all(flood)).filter((answer) => answer.errors && !isCrowded(answer));
      expect(await countUnavailable()).toBe(errors + late.length);
    },
  );

  test.skipIf(process.env.TEST_SHAPE)(
    'look-ups that need no statement are charged to the caller',
    async () => {
      const charge = vi.spyOn(Share.prototype, 'charge');
      onTestFinished(() => charge.mockRestore());
      const query = `query ($ids: [ID!]!) { ${aliases(20, 'nodes(ids: $ids) { id }')} }`;
      await (await app.signUp()).send(query, { ids: Array(100).fill('none') });
      expect(
        charge.mock.calls.filter(([work]) => Math.abs(work - 100 * WORK.row) < 1e-6).length,
      ).toBeGreaterThan(15);
    },
  );

  test('every write of a mutation is made, though its client has gone and its time is up', async () => {
    const writer = await app.signUp();
    const kept = await writer.post('kept');
    const lock = await hold(app, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', writer.rowId);
    const leave = begin(
      'HTTP',
      writer,
      `mutation {
        createPost(input: { text: "first" }) { post { author { followers { edges { cursor } } } } }
        follow(userId: "${star.id}") { me { id } }
        bookmark(postId: "${kept.id}") { post { id } }
      }`,
    );
    await untilWaiting(app);
    leave();
    await untilTimeIsUp();
    await lock.release();
    await expect.poll(() => writer.entries('bookmarkedPosts LIST()')).toEqual(['kept']);
    expect(await writer.view(writer, 'postCount followingCount')).toEqual({
      postCount: 2,
      followingCount: 1,
    });
  });

  test("an added subgraph's write is made, though the client has gone", async () => {
    const added = await startAdded('likes', 'type Query { likes: Int } type Mutation { like: Int }', {
      like: 1,
    });
    const own = await startApp({ EXTRA_SUBGRAPHS: added.setting }, { workers: false });
    const writer = await own.signUp();
    await writer.post('kept');
    const lock = await hold(own, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', writer.rowId);
    const leave = begin(
      'HTTP',
      writer,
      'mutation { createPost(input: { text: "first" }) { post { id } } like }',
    );
    await untilWaiting(own);
    leave();
    await writer.ask('{ __typename }');
    await lock.release();
    await expect.poll(() => added.lastHeaders?.authorization).toBe(writer.headers.authorization);
  });

  test.skipIf(process.env.TEST_SHAPE)(
    'a server that stops makes all writes of a mutation whose client has gone',
    async () => {
      const server = await launchHere(SERVING_ROLES, app.settings);
      const [writer, followed] = await app.signUpAll('writer', 'followed');
      await writer.post('kept');
      const lock = await hold(app, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', writer.rowId);
      const leave = begin(
        'HTTP',
        new Client(`${server.url}/graphql`, writer.headers),
        `mutation { createPost(input: { text: "first" }) { post { id } } follow(userId: "${followed.id}") { me { id } } }`,
      );
      await untilWaiting(app);
      leave();
      const stopping = server.stop();
      await untilTimeIsUp();
      await lock.release();
      await stopping;
      await expect
        .poll(() => writer.view(writer, 'postCount followingCount'))
        .toEqual({ postCount: 2, followingCount: 1 });
    },
  );
});

describe('the answer of a mutation', () => {
  /** Each copy adds 0.2 MB to the answer. */
  const texts = (copies) => `posts(first: 100) { edges { node { ${aliases(copies, 'text')} } } }`;
  const write = (copies) =>
    `mutation { createPost(input: { text: "made" }) { post { author { ${texts(copies)} } } } }`;

  async function signInWordy(author) {
    const now = Date.now();
    const post = (_, at) => ({ author, created_at: now - 1000 - at, text: 'x'.repeat(2000) });
    await importRows(app.config, { posts: Array.from({ length: 100 }, post) });
    return app.signInExisting(author);
  }

  test('says that the writes were made if it is too large', async () => {
    const writer = await signInWordy('wordy');
    expect(await writer.send(write(6))).toMatchObject({
      data: null,
      errors: [
        {
          message: expect.stringContaining('writes were made'),
          extensions: { code: 'LIMIT_EXCEEDED', writesMade: true },
        },
      ],
    });
    expect(await writer.view(writer, 'postCount')).toEqual({ postCount: 101 });
  });

  test('is sent to a client that has all the unread answers that it may', async () => {
    const writer = await signInWordy('unread');
    const { hostname, port } = new URL(app.url);
    const request = `GET /graphql?query=${encodeURIComponent(`{ me { ${texts(4)} } }`)} HTTP/1.1\r\nhost: test\r\nauthorization: ${writer.headers.authorization}\r\n\r\n`;
    const outcome = async () => (await writer.send(`{ me { ${texts(1)} } }`)).errors?.[0].extensions.code;
    // Node stops reading a socket whose answers wait, so each try has a new one, with more than the system's buffers hold.
    const askWithoutReading = () => {
      const socket = connect(Number(port), hostname).pause();
      onTestFinished(() => socket.destroy());
      socket.write(request.repeat(25));
    };
    await expect.poll(() => (askWithoutReading(), outcome())).toBe('LIMIT_EXCEEDED');
    for (const transport of ['HTTP', ...STREAMS])
      expect(
        (await sendOver(transport, writer, write(1))).data.createPost.post.author.posts.edges,
      ).toHaveLength(100);
  });
});

describe.skipIf(process.env.TEST_SHAPE)('who shares with whom', () => {
  test("the backend's queries for an account have one share, which is not the account's", async () => {
    const user = await app.signUp();
    const ask = (...clients) =>
      sharesDuring(() => Promise.all(clients.map((client) => client.ask('{ me { id } }'))));
    expect((await ask(app.backendFor(user), app.backendFor(user))).size).toBe(1);
    expect((await ask(app.backendFor(user), user)).size).toBe(2);
  });

  test("each of the backend's mutations is counted by itself", async () => {
    const [user, other] = await app.signUpAll('user', 'other');
    const mute = () => app.backendFor(user).ask(`mutation { mute(userId: "${other.id}") { me { id } } }`);
    expect((await sharesDuring(() => mute().then(mute))).size).toBe(2);
  });

  test('a subgraph counts signed-out requests together only if their gateway gives them one name', async () => {
    const users = await launchHere(['users'], app.settings);
    onTestFinished(() => users.stop());
    const askTwice = (headers) => {
      const ask = () => new Client(`${users.url}/graphql`, headers).ask('{ __typename }');
      return sharesDuring(() => ask().then(ask));
    };
    expect((await askTwice({})).size).toBe(2);
    expect((await askTwice({ 'fanline-share': 'one' })).size).toBe(1);
  });
});
