// The events of a flood wait in a queue of their own.
import { expect, test } from 'vitest';
import { forWorker } from '../../platform/src/platform.ts';
import { appendToLog } from '../../subgraphs/activity/src/log/append.ts';
import { expireEvents } from '../../subgraphs/activity/src/retention/expire.ts';
import { notify, startReceiver } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { appFor, expectWholeLog, statusOf } from './receivers.ts';

const FLOOD = 400;

const follow = (follower, followed) => ({
  kind: 'follow.started',
  userId: BigInt(follower),
  data: { other: String(followed), version: 1 },
  createdAt: new Date(),
});
const flood = Array.from({ length: FLOOD }, (_, at) => follow(100 + at, 1));

/** A receiver that holds every request until `release`, and a log with a flood of follows and then one other event. */
async function flooded() {
  const held = [];
  const receiver = await startReceiver((_delivery, response) => void held.push(response));
  const app = await appFor(receiver, { WEBHOOK_CONCURRENCY: '8', WEBHOOK_TIMEOUT_MS: '60000' });
  await expect.poll(() => app.sql('SELECT FROM webhook_receivers')).toHaveLength(1);
  await appendToLog.handle(app.platform, [...flood, follow(2, 3)]);
  await expect.poll(() => held.length).toBe(8);
  const release = (answer = () => 204) => {
    receiver.answer = answer;
    for (const response of held) response.writeHead(400).end();
  };
  return { app, receiver, release };
}

const isBystander = ({ data }) => data.userId === 'u2';

test("a bystander's event overtakes a flood, and all of that follows", async () => {
  const { app, receiver, release } = await flooded();
  expect(await statusOf(app)).toContain(`${FLOOD + 1} waiting`);
  release();
  await expectWholeLog(app, receiver);
  expect(receiver.requests.findIndex(isBystander)).toBeLessThan(FLOOD / 2);
  expect(receiver.requests).toHaveLength(FLOOD + 1 + 8);

  receiver.accepted.clear();
  await app.cli(['webhooks', 'replay', '--since', '1h']);
  await expectWholeLog(app, receiver);
});

test('bulk events that were overtaken count as waiting, and as lost when they expire', async () => {
  const { app, receiver, release } = await flooded();
  release((delivery) => (isBystander(delivery) ? 410 : 204));
  await expect.poll(() => statusOf(app)).toContain('stopped');
  await app.stopWorkers();
  const left = FLOOD + 1 - receiver.accepted.size;
  expect(left).toBeGreaterThan(FLOOD / 2);
  expect(await statusOf(app)).toContain(` ${left} waiting`);

  for (const table of ['change_events', 'webhook_deliveries', 'webhook_receivers'])
    await app.sql(`UPDATE ${table} SET position = position - 8 * 86400e6`);
  await app.sql('UPDATE webhook_receivers SET bulk_position = bulk_position - 8 * 86400e6');
  await expireEvents.step(app.platform);
  expect(await statusOf(app)).toContain(`0 waiting, 0 failing, lag 0.0 s, ${left} expired`);
});

const bulkIn = async (app) => (await app.sql('SELECT FROM change_events WHERE is_bulk')).length;

test('the calls of a campaign are one flood', async () => {
  const app = await startApp({}, { split: false });
  const owners = await app.signUpAll(...Array(20).fill('owner'));
  await app.pauseWorkers();
  for (let call = 0; call < 6; call++) await notify(app.staff, owners);
  await app.startWorkers().then(() => app.drain());
  expect(await bulkIn(app)).toBeGreaterThan(0);
});

test('no event is bulk while the previous release may send webhooks', async () => {
  const app = await startApp({}, { workers: false, split: false });
  await app.sql('DELETE FROM finished_upgrades');
  await appendToLog.handle(app.platform, flood);
  expect(await bulkIn(app)).toBe(0);
});

test("a worker's write does not wait behind all the writes of requests", async () => {
  const { platform } = await startApp({ DATABASE_POOL_SIZE: '4' }, { workers: false, split: false });
  const begun = [];
  const write = ({ db }, name) => db.transaction(async () => begun.push(name));
  await Promise.all([
    ...Array.from({ length: 40 }, () => write(platform, 'request')),
    write(forWorker(platform), 'worker'),
  ]);
  expect(begun.indexOf('worker')).toBeLessThan(20);
});
