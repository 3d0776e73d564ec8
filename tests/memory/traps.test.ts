// Each way in which a kept row could outlive its change. `app.pool` writes as a process that names nothing in the journal.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pruneJournal } from '../../platform/src/memory/prune.ts';
import { startApp, useApp } from '../support/app.ts';
import { CITUS_URL, runOnNode } from '../support/citus.ts';
import { holdStatement } from '../support/held.ts';
import { until } from '../support/launch.ts';
import { countWaiting, hold } from '../support/locks.ts';
import { keptPost, LOADED, untilKept } from './kept.ts';

const app = useApp({ LOG_LEVEL: 'silent' }, { split: false });

function spyOn(object, method) {
  const spy = vi.spyOn(object, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test('an entry is read although a later one has committed and been read before it', async () => {
  const { read, edit, entry } = await keptPost(app);
  const early = await hold(app, entry);
  await early.client.query(edit);
  await app.signUp('later');
  expect(await read()).toBe('old');
  await early.release();
  expect(await read()).toBe('new');
});

test("an app's open transaction does not make a process drop the same rows again", async () => {
  const { author, post, read } = await keptPost(app);
  await hold(app, 'SELECT pg_current_xact_id()');
  await author.updatePost(post, { text: 'new' });
  expect(await untilKept(app, read)).toBe('new');
});

test('a process that has missed too many changes drops everything', async () => {
  const { read, edit, entry } = await keptPost(app);
  await app.pool.query(
    `INSERT INTO journal (keys) SELECT array_agg('post ' || n) FROM generate_series(1, 25000) AS n`,
  );
  await app.pool.query(edit);
  await app.pool.query(entry);
  expect(await read()).toBe('new');
});

test('a write decides by Postgres, and answers from it', async () => {
  const { author, post, read, edit } = await keptPost(app);
  const fan = await app.signUp('fan');
  await app.pool.query(edit);
  expect([await read(), await fan.mark('bookmark', post, { fields: 'text' })]).toEqual([
    'old',
    { text: 'new' },
  ]);
  await app.pool.query('UPDATE users SET suspended = true WHERE id = $1', [author.rowId]);
  await expect(fan.mark('react', post)).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a change by hand shows after five minutes, or at once with an entry for everything', async () => {
  const [first, second] = [await keptPost(app), await keptPost(app)];
  await app.pool.query(first.edit);
  expect(await first.read()).toBe('old');
  await app.pool.query('INSERT INTO journal DEFAULT VALUES');
  expect(await first.read()).toBe('new');

  const own = await startApp({}, { split: false });
  const late = await keptPost(own);
  await own.pool.query(late.edit);
  const now = performance.now.bind(performance);
  spyOn(performance, 'now').mockImplementation(() => now() + 300_001);
  expect([await late.read(), await second.read()]).toEqual(['new', 'old']);
});

test('nothing is kept until the upgrade is finished, since the previous release writes no journal', async () => {
  const own = await startApp({}, { split: false });
  await own.pool.query('DELETE FROM finished_upgrades WHERE release = 3');
  const author = await own.signUp('author');
  const post = await author.post('old');
  const read = async () => (await author.viewPost(post)).text;
  expect([await read(), await read()]).toEqual(['old', 'old']);
  await own.pool.query(`UPDATE posts SET text = 'new'`);
  expect(await read()).toBe('new');
  const finish = await hold(own, 'LOCK TABLE finished_upgrades');
  await finish.client.query('INSERT INTO finished_upgrades (release) VALUES (3)');
  await until(async () => (await read()) === 'new' && (await countWaiting(own)) > 0);
  await finish.release();
  await until(async () => (await own.growth(LOADED, read)) > 0);
});

test('a restore empties the memory, and entries from the future drop nothing', async () => {
  const { read, edit } = await keptPost(app);
  // A worker would prune the entry.
  await app.pauseWorkers();
  await app.pool.query(edit);
  await app.pool.query('TRUNCATE journal; INSERT INTO journal (tx) VALUES (1e15)');
  expect(await read()).toBe('new');
  await untilKept(app, read);
  await pruneJournal.step(app.platform, null);
  expect(await app.sql('SELECT FROM journal WHERE tx = 1e15')).toEqual([]);
});

test('an entry is pruned ten minutes after it became visible, however long before that it was written', async () => {
  const keysLeft = async () =>
    (await app.sql(`SELECT keys[1] AS key FROM journal WHERE keys[1] LIKE 'test %' ORDER BY 1`)).map(
      ({ key }) => key,
    );
  const step = async (cursor, minutesAgo) => {
    const place = JSON.parse(cursor);
    return pruneJournal.step(
      app.platform,
      JSON.stringify({ ...place, atMs: place.atMs - minutesAgo * 60_000 }),
    );
  };
  const open = await hold(app, `INSERT INTO journal (keys) VALUES ('{test open}')`);
  await app.sql(`INSERT INTO journal (keys) VALUES ('{test committed}')`);
  const first = await pruneJournal.step(app.platform, null);
  await open.release();
  await step(first, 9);
  await step(JSON.stringify({ ...JSON.parse(first), origin: 'another server' }), 11);
  expect(await keysLeft()).toEqual(['test committed', 'test open']);
  const second = await step(first, 11);
  expect(await keysLeft()).toEqual(['test open']);
  await step(second, 11);
  expect(await keysLeft()).toEqual([]);
});

describe.runIf(!CITUS_URL && !process.env.TEST_REPLICA)('on one server', () => {
  test('a load that a change has overtaken is not kept', async () => {
    const { author, post, read } = await keptPost(app);
    await author.updatePost(post, { text: 'second' });
    const finish = await holdStatement(app.services.gateway, /FROM posts/, 'after', read);
    await author.updatePost(post, { text: 'third' });
    await app.signedOut.view(author, 'handle');
    expect([await finish(), await read()]).toEqual(['second', 'third']);
  });

  test('a load is not kept if the memory was emptied while it ran', async () => {
    const { author, post, read, edit } = await keptPost(app);
    await author.updatePost(post, { text: 'second' });
    const finish = await holdStatement(app.services.gateway, /FROM posts/, 'after', read);
    await app.sql(edit);
    await app.signedOut.view(author, 'handle');
    expect([await finish(), await read()]).toEqual(['second', 'new']);
  });

  test('a query does not rely on a read of the journal that began before it', async () => {
    const { author, post, read } = await keptPost(app);
    const finish = await holdStatement(app.services.gateway, /FROM journal/, 'after', read);
    await author.deletePost(post);
    expect(await read()).toBeUndefined();
    await finish();
    expect(await read()).toBeUndefined();
  });

  test("one's own reaction counts once, however far the worker comes during the query", async () => {
    const [{ post }, fan] = [await keptPost(app), await app.signUp('fan')];
    const count = async (client) => (await client.viewPost(post, 'reactionCounts { count }')).reactionCounts;
    await app.pauseWorkers();
    await fan.mark('react', post);
    expect(await untilKept(app, () => count(app.signedOut))).toEqual([]);
    expect(await count(fan)).toEqual([{ count: 1 }]);
    const finish = await holdStatement(app.services.gateway, /FROM outbox/, 'before', () => count(fan));
    await app.startWorkers();
    await app.drain();
    expect(await finish()).toEqual([{ count: 1 }]);
  });

  test('a process that has not read the journal for five minutes drops everything', async () => {
    const { read, edit } = await keptPost(app);
    await app.pool.query(edit);
    const { db } = app.services.gateway.platform;
    const lookUp = db.lookUp.bind(db);
    onTestFinished(() => {
      delete db.lookUp;
    });
    db.lookUp = async (statement, ...values) => {
      const rows = await lookUp(statement, ...values);
      if (/FROM journal/.test(statement.text)) rows[0].answers[0][0].atMs += 300_000;
      return rows;
    };
    expect(await read()).toBe('new');
  });

  test('a process that has lost a connection drops everything', async () => {
    const own = await startApp({ LOG_LEVEL: 'silent' }, { split: false });
    const { read, edit } = await keptPost(own);
    await own.pool.query(edit);
    await own.sql(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name LIKE 'fanline%'`);
    await expect.poll(() => read().catch(() => 'no answer')).not.toBe('no answer');
    expect(await read()).toBe('new');
  });

  test('nothing is served from memory while the journal cannot be read', async () => {
    const { read } = await keptPost(app);
    const { db } = app.services.gateway.platform;
    const spy = spyOn(db, 'lookUp').mockRejectedValue(
      Object.assign(new Error('down'), { code: 'ECONNREFUSED' }),
    );
    await expect(read()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    spy.mockRestore();
    expect(await app.growth(LOADED, read)).toBe(0);
  });
});

test.runIf(CITUS_URL)('a row is not kept while a worker node has yet to commit its change', async () => {
  const { author, read, edit, entry } = await keptPost(app);
  const [{ port }] = await app.sql(
    `SELECT nodeport AS port FROM pg_dist_shard_placement WHERE shardid = get_shard_id_for_distribution_column('posts', $1::bigint)`,
    author.rowId,
  );
  const node = Object.assign(new URL(app.config.DATABASE_URL), { port });
  const [{ shard }] = await app.sql(
    `SELECT shard_name('posts', get_shard_id_for_distribution_column('posts', $1::bigint)) AS shard`,
    author.rowId,
  );
  const id = `'citus_of_a_test_${author.id}'`;
  await runOnNode(
    node,
    `BEGIN; SET LOCAL search_path = fanline; SET LOCAL citus.enable_manual_changes_to_shards = on;
    ${edit.replace('posts', shard)}; PREPARE TRANSACTION ${id}`,
  );
  onTestFinished(() => runOnNode(node, `ROLLBACK PREPARED ${id}`).catch(() => {}));
  await app.pool.query(entry);
  const asked = spyOn(app.services.gateway.platform.db.coordinator, 'query');
  const questions = () => asked.mock.calls.filter(([{ text }]) => text.includes('pg_prepared_xacts')).length;
  await expect.poll(async () => [await read(), questions() >= 3]).toEqual(['old', true]);
  await runOnNode(node, `COMMIT PREPARED ${id}`);
  expect(await read()).toBe('new');
  expect(await untilKept(app, read)).toBe('new');
});
