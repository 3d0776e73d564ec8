// Operations are held at a lock here, so that the test decides what happens while they run.
import { beforeAll, describe, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { open, STREAMS } from '../support/streams.ts';

const TIMEOUT_MS = 2000;
const PROCESSES = process.env.TEST_SHAPE ? 2 : 1;
// A lock on the primary would not hold a read on a replica.
const app = useApp(
  { OPERATION_TIMEOUT_MS: String(TIMEOUT_MS), DATABASE_REPLICA_URLS: '' },
  { workers: false },
);
const stoppedAs = (why) => app.metric(`fanline_operations_stopped_total{why="${why}"}`);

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
    const before = await stoppedAs('gone');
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
  });

  test('a query stops when its time is up, with one error', async () => {
    const lock = await hold(app, 'LOCK TABLE followers');
    const answer = app.signedOut.send(followers);
    await untilTimeIsUp();
    await lock.release();
    expect(await answer).toMatchObject({
      data: null,
      errors: [{ message: expect.stringContaining('too long'), extensions: { code: 'UNAVAILABLE' } }],
    });
  });

  test.skipIf(process.env.TEST_SHAPE)(
    "a heavy caller's queries wait behind its first and are refused, while another caller is served",
    async () => {
      const [greedy, other] = await app.signUpAll('greedy', 'other');
      const lock = await hold(app, 'LOCK TABLE followers');
      // These are charged as 30,000 rows, and need no statement.
      const lookUps = Array.from({ length: 100 }, (_, at) => `a${at}: nodes(ids: $ids) { id }`);
      const heavy = () =>
        greedy.send(`query ($ids: [ID!]!) { ${lookUps.join(' ')} }`, { ids: Array(100).fill('none') });
      await Promise.all([heavy(), heavy(), heavy()]);
      const flood = Array.from({ length: 40 }, () => greedy.send(followers));
      const refused = await Promise.race(flood);
      expect(refused.errors[0]).toMatchObject({
        message: expect.stringContaining('busy'),
        extensions: { code: 'UNAVAILABLE' },
      });
      expect(await other.view(star, 'handle')).toEqual({ handle: 'star' });
      await lock.release();
      await Promise.all(flood);
      expect(await stoppedAs('crowded')).toBeGreaterThan(10);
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
});
