import pg from 'pg';
import { beforeAll, expect, test } from 'vitest';
import { SEARCH_PATH, useApp } from '../../support/app.ts';
import { until } from '../../support/launch.ts';
import { statementsOf } from '../../support/statements.ts';

const app = useApp({}, { split: false });
let star, fans;

beforeAll(async () => {
  [star, ...fans] = await app.signUpAll('star', ...Array(12).fill('fan'));
  for (const fan of fans) await fan.follow(star);
  await app.drain();
});

const sentDuring = (work) => app.pauseWorkers().then(() => statementsOf(work));

/** Names each shard by the lowest hash that it holds, which co-located shards share. */
async function shardsAmong(ids) {
  const shards = await app.sql(
    'SELECT DISTINCT shardminvalue FROM pg_dist_shard WHERE shardid = ANY($1)',
    ids,
  );
  return shards.map((row) => row.shardminvalue);
}

const shardsIn = (sql) => shardsAmong([...sql.matchAll(/fanline\.\w+_(\d+)\b/g)].map((match) => match[1]));

/** The shards in Citus's plan. */
async function shardsOf({ text, values }) {
  const client = await app.pool.connect();
  await client.query('SET citus.explain_all_tasks = on');
  const { rows } = await client.query(`EXPLAIN (VERBOSE) ${text}`, values).finally(() => client.release());
  return shardsIn(rows.map((row) => row['QUERY PLAN']).join('\n'));
}

const shardOfUser = ({ rowId }) => shardsOf({ text: 'SELECT FROM users WHERE id = $1', values: [rowId] });

const isNodeCall = ({ name }) => name === 'read-on-node';

/** The reads that a call of the node function holds. */
const readsIn = ({ values: [_anchor, _names, texts, shards, statements] }) =>
  shards.map((shard, at) => ({ shard, text: texts[statements[at] - 1] }));

function shardsReading(statements, table) {
  const reads = statements.filter(isNodeCall).flatMap(readsIn);
  return shardsAmong(reads.filter(({ text }) => text.includes(`FROM ${table}`)).map(({ shard }) => shard));
}

/** Citus cannot explain a write with an event, so it runs again after `undo`, and Citus tells what it sends to its workers. */
async function routeOf(write, undo) {
  const { text, values } = (await sentDuring(write)).find((sent) => sent.text.includes('INTO outbox'));
  const client = await app.pool.connect();
  let sent = '';
  client.on('notice', ({ message }) => (sent += `${message}\n`));
  await client.query(`BEGIN; ${undo}`);
  await client.query('SET LOCAL citus.log_remote_commands = on');
  await client.query(text, values).finally(() => client.release(true));
  const writes = [...sent.matchAll(/(?:INSERT INTO|UPDATE|DELETE FROM|COPY) fanline\.(\w+)_(\d+)/g)];
  return {
    tables: new Set(writes.map((match) => match[1])),
    written: await shardsAmong(writes.map((match) => match[2])),
    used: await shardsIn(sent),
  };
}

test("every write of a follow goes to the follower's shard", async () => {
  const follower = await app.signUp('follower');
  const undo = `DELETE FROM relationships WHERE user_id = ${follower.rowId}`;
  expect(await routeOf(() => follower.follow(star), undo)).toMatchObject({
    tables: new Set(['relationships', 'following_counts', 'outbox']),
    written: await shardOfUser(follower),
  });
});

test("a reaction, a repost and its undoing use only the caller's shard", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('a post');
  const unmark = `DELETE FROM marks WHERE user_id = ${fan.rowId}`;
  for (const [mutation, undo, ...tables] of [
    ['react', unmark],
    ['repost', `${unmark} AND kind <> 'like'; DELETE FROM posts WHERE author_id = ${fan.rowId}`, 'posts'],
    ['undoRepost', `UPDATE marks SET version = 1 WHERE user_id = ${fan.rowId}`, 'posts'],
  ])
    expect(await routeOf(() => fan.mark(mutation, post), undo), mutation).toMatchObject({
      tables: new Set(['marks', 'outbox', ...tables]),
      used: await shardOfUser(fan),
    });
});

test('a point check reads the relationship from one shard', async () => {
  const statements = await sentDuring(() => app.signedOut.view(fans[0], `follows(userId: "${star.id}")`));
  expect(await shardsReading(statements, 'relationships')).toEqual(await shardOfUser(fans[0]));
});

test("a follower page reads the index from one shard, and checks the relationships on the followers' own", async () => {
  const statements = await sentDuring(() => app.signedOut.page(star, 'followers'));
  expect(await shardsReading(statements, 'followers')).toEqual(await shardOfUser(star));
  expect((await shardsReading(statements, 'relationships')).length).toBeGreaterThan(1);
});

/** A reader of new posts by authors on every shard. */
async function readerOfNewPosts() {
  const [reader, ...authors] = await app.signUpAll('reader', ...Array(24).fill('author'));
  for (const author of authors) await reader.follow(author);
  await reader.feed();
  await Promise.all(authors.map((author) => author.post('a post')));
  await app.drain();
  return reader;
}

const isAboutShards = ({ text }) => /to_regproc|pg_dist_shard|AS unplanned|pg_prepared_xacts/.test(text);

test("a feed page whose posts are in memory reads only the journal and the reader's shard", async () => {
  const reader = await readerOfNewPosts();
  await app.pauseWorkers();
  const readByPage = async () => {
    const statements = await statementsOf(() => reader.feed({ first: 20 }));
    const reads = statements.filter(isNodeCall).flatMap(readsIn);
    return {
      names: new Set(statements.filter((sent) => !isAboutShards(sent)).map(({ name }) => name)),
      shards: await shardsAmong(reads.map(({ shard }) => shard)),
    };
  };
  await expect
    .poll(readByPage)
    .toEqual({ names: new Set(['read-journal', 'read-on-node']), shards: await shardOfUser(reader) });
});

test('a page loads its posts in calls to single nodes, and each holds only reads of shards on its node', async () => {
  const reader = await readerOfNewPosts();
  const statements = await sentDuring(() => reader.feed({ first: 20 }));
  const calls = statements.filter(isNodeCall);
  expect(calls.filter((call) => readsIn(call).some(({ text }) => text.includes('AS "text"')))).toHaveLength(
    2,
  );
  for (const call of calls) {
    const nodes = `SELECT DISTINCT groupid FROM pg_dist_placement
      WHERE shardid = ANY($1) OR shardid = get_shard_id_for_distribution_column('users', $2::bigint)`;
    const shards = readsIn(call).map(({ shard }) => shard);
    expect(await app.sql(nodes, shards, call.values[0])).toHaveLength(1);
  }
});

test('a hot account gets a shard of its own, and moves to another node, while it posts', async () => {
  const isolate = async () => {
    const admin = new pg.Client({ connectionString: app.config.DATABASE_URL, options: SEARCH_PATH });
    await admin.connect();
    try {
      const { rows } = await admin.query(
        `SELECT isolate_tenant_to_new_shard('users', $1::bigint, 'CASCADE', shard_transfer_mode => 'block_writes') AS id`,
        [star.rowId],
      );
      // Citus sends a write that waited for the split on to the new shard without locking it, and a move that
      // starts before that write commits loses it.
      const older = `SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'fanline' AND xact_start < $1`;
      const splitAt = (await admin.query('SELECT now()::text')).rows[0].now;
      await until(async () => (await admin.query(older, [splitAt])).rowCount === 0);
      await admin.query(
        `SELECT citus_move_shard_placement(shardid, source.nodeid, target.nodeid, 'block_writes')
          FROM pg_dist_placement JOIN pg_dist_node source USING (groupid), pg_dist_node target
          WHERE shardid = $1 AND target.groupid NOT IN (0, source.groupid) LIMIT 1`,
        [rows[0].id],
      );
    } finally {
      await admin.end();
    }
  };
  const posted = [];
  let moving = true;
  const post = async () => {
    for (let number = 0; moving; number++) {
      await star.post(`post ${number}`).then(
        ({ text }) => posted.unshift(text),
        (error) => expect(error.code).toBe('UNAVAILABLE'),
      );
    }
  };
  await Promise.all([post(), isolate().finally(() => (moving = false))]);
  await app.drain();
  const own = await shardOfUser(star);
  for (const fan of fans) expect(await shardOfUser(fan)).not.toEqual(own);
  expect(await fans[0].wholeFeed(50)).toEqual(posted);
  expect(await app.cli(['audit'])).toMatchObject({
    stderr: '',
    stdout: expect.stringContaining('Differences: 0'),
  });
});
