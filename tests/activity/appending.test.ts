// The two ways in which workers could spoil the event log: by repeating a change, and by overtaking one another.
import { expect, test } from 'vitest';
import { appendToLog } from '../../subgraphs/activity/src/log/append.ts';
import { endOfLog, eventsOf, putIntoOutbox, readLog } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { countWaiting, hold, untilWaiting } from '../support/locks.ts';

const app = useApp();

/** Does the work with the workers stopped, and takes its rows out of the outbox. */
async function outboxRowsOf(work) {
  await app.pauseWorkers();
  await work();
  return app.sql('DELETE FROM outbox RETURNING *');
}

const append = ({ kind, user_id, payload, created_at }) =>
  appendToLog.handle(app.platform, [{ kind, userId: BigInt(user_id), data: payload, createdAt: created_at }]);

test('a change that reaches the workers twice is logged once', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const rows = await outboxRowsOf(async () => {
    await fan.follow(author);
    await fan.mark('react', await author.post('hello'));
  });
  await app.startWorkers();
  const types = (await eventsOf(app, () => putIntoOutbox(app, rows))).map(({ type }) => type);
  expect(types).toEqual(expect.arrayContaining(['follow.started', 'post.created', 'reaction.added']));
  expect(await eventsOf(app, () => putIntoOutbox(app, rows))).toEqual([]);
});

test('a reader does not pass a change whose worker is slow to commit', async () => {
  const author = await app.signUp('author');
  const rows = await outboxRowsOf(() => author.postMany('racing', 2));
  const [slow, quick] = rows.filter(({ kind }) => appendToLog.kinds.some(({ name }) => name === kind));

  // The slow worker takes its position, and then waits for a transaction that holds the id of its event.
  await append(slow);
  const [{ id }] = await app.sql(
    'DELETE FROM change_events WHERE position = (SELECT max(position) FROM change_events) RETURNING id',
  );
  const after = await endOfLog(app);
  const { client } = await hold(
    app,
    `INSERT INTO change_events (position, id, type, occurred_at, version) VALUES (0, $1, '', now(), 1)`,
    id,
  );
  const appends = [append(slow)];
  await untilWaiting(app);
  let hasOvertaken = false;
  appends.push(append(quick).then(() => (hasOvertaken = true)));
  await until(async () => hasOvertaken || (await countWaiting(app)) === 2);

  const early = await readLog(app, { after });
  await client.query('ROLLBACK');
  await Promise.all(appends);
  const late = await readLog(app, { after: early.endCursor });
  expect([...early.events, ...late.events].map((event) => event.id)).toEqual([id, expect.any(String)]);
});
