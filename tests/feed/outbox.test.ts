import { timelineKey } from '@fanline/feed';
import { Ids } from '@fanline/platform';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { texts } from '../support/client.ts';

const app = useApp({ FANOUT_THRESHOLD: '20' });
const INSERT = `INSERT INTO outbox (user_id, kind, lane, payload, due_at) VALUES ($1, $2, $3, $4, now())`;
const dropOf = (reader) => [1, 'follow.indexed', 'graph', { follower: String(reader.rowId) }];
const hasTimeline = (reader) => app.platform.redis.exists(timelineKey(app.config, reader.rowId));

test('the relay delivers an event that was never published, also one that commits after later ones', async () => {
  const [early, later] = await app.signUpAll('early', 'later');
  await Promise.all([early.feed(), later.feed()]);
  const slow = await app.pool.connect();
  try {
    await slow.query('BEGIN');
    await slow.query(INSERT, dropOf(early));
    await app.sql(INSERT, ...dropOf(later));
    await expect.poll(() => hasTimeline(later)).toBe(0);
    expect(await hasTimeline(early)).toBe(1);
  } finally {
    await slow.query('COMMIT');
    slow.release();
  }
  await expect.poll(() => hasTimeline(early)).toBe(0);
});

test('a failing event holds up no other, is shown by status, and is retried until it works', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  await app.drain();
  await app.pauseWorkers();
  await app.sql(INSERT, author.rowId, 'post.created', 'posts', { post: 'not a number' });
  await author.post('fine');
  await app.startWorkers();
  await expect
    .poll(() => app.sql('SELECT subscriber, last_error, attempts > 1 AS retried FROM outbox ORDER BY 1'))
    .toEqual(
      ['append-to-log', 'fan-out', 'index-post-terms', 'index-tags'].map((subscriber) => ({
        subscriber,
        last_error: expect.stringContaining('not a number'),
        retried: true,
      })),
    );
  expect((await app.cli(['status'])).stdout).toMatch(
    /posts +4 +4 [^]*\nfailing: post.created of u\d+ for fan-out, \d+ attempts: .*not a number/,
  );
  expect(await app.metric('fanline_outbox_failing{lane="posts"}')).toBeGreaterThan(0);
  await app.sql(`UPDATE outbox SET payload = '{"post": "1"}', due_at = now()`);
  expect(await app.cli(['status', '--wait'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Drained.'),
  });
});

test('a large account has a lane of its own, which pulls instead of pushing once it is late', async () => {
  const [reader, fan, large, small] = await app.signUpAll('reader', 'fan', 'large', 'small');
  await Promise.all([reader.follow(large), fan.follow(large), reader.follow(small)]);
  const older = await small.postMany('older', 3);
  await app.drain();
  await reader.feed();
  await app.pauseWorkers();
  await small.post('small');
  await large.post('large');
  await app.sql(`UPDATE outbox SET created_at = '2020-01-01'`);
  await app.startWorkers();
  await app.drain();
  expect([
    await app.metric('fanline_events_total{lane="large",result="done"}'),
    await app.metric('fanline_posts_delivered_total{way="late"}'),
    await app.metric('fanline_timeline_writes_per_post_sum'),
  ]).toEqual([1, 1, 1]);
  expect(texts(await reader.feed({ first: 3 }))).toEqual(['large', 'small', older[0]]);
});

test('ids stay unique and rising when a clock steps back, and when a process stalls past its lease', async () => {
  // With one worker number left, the second process must take over the first one's.
  const future = Date.UTC(2100, 0);
  await app.sql('UPDATE id_leases SET until_ms = $1 WHERE worker > 0', 2 * future);
  const clocks = [future, future + 61_000];
  const [stalled, successor] = [0, 1].map((index) => new Ids(app.platform.db, () => clocks[index]));
  const take = async (ids, count) => Promise.all(Array.from({ length: count }, () => ids.next()));
  const [first, taken] = [await take(stalled, 5000), await take(successor, 5000)];
  clocks[1] = future;
  const [woken, stepped] = [await take(stalled, 5000), await take(successor, 5000)];
  expect(new Set([...first, ...taken, ...woken, ...stepped]).size).toBe(20_000);
  expect(stepped.every((id) => id > taken.at(-1))).toBe(true);
  clocks[0] = future + 61_000;
  await expect(stalled.next()).rejects.toThrow('No worker number is free');
});
