import { expect, test } from 'vitest';
import { startReceiver } from '../support/activity.ts';
import { fanlineHere } from '../support/command-here.ts';
import { appFor, expectWholeLog, statusOf } from './receivers.ts';

test('events that are refused, fail or hang hold up no other, and are sent again until accepted', async () => {
  const fates = { refused: () => 400, failing: () => 500, hanging: () => undefined };
  const receiver = await startReceiver(({ data }) =>
    (fates[data.postClientId?.split(' ')[0]] ?? (() => 204))(),
  );
  const app = await appFor(receiver, { WEBHOOK_TIMEOUT_MS: '1000', WEBHOOK_CONCURRENCY: '8' });
  const author = await app.signUp('author');
  for (const fate of Object.keys(fates))
    for (let number = 0; number < 6; number++) await author.post('a', { clientId: `${fate} ${number}` });
  await author.postMany('fine', 20);
  await expect.poll(() => receiver.accepted.size).toBe(21);
  await expect.poll(() => statusOf(app)).toContain('18 waiting, 18 failing');
  expect((await app.cli(['status'])).stdout).toContain('18 failing');

  receiver.answer = () => 204;
  await app.sql('UPDATE webhook_deliveries SET due_at = now()');
  await expectWholeLog(app, receiver);
});

test('a receiver that is down is probed and not flooded, holds up no other, and gets everything when it is back', async () => {
  const [down, up] = [await startReceiver(() => 500), await startReceiver()];
  const app = await appFor(down, { WEBHOOK_URLS: `${down.url},${up.url}`, WEBHOOK_CONCURRENCY: '8' });
  const author = await app.signUp('author');
  await author.postMany('early', 10);
  await expect
    .poll(() => statusOf(app))
    .toMatch(/^Receiver 1 \S+: down since .* last error: HTTP 500\nReceiver 2 \S+: up/);
  const before = down.requests.length;
  await author.postMany('later', 100);
  await expectWholeLog(app, up);
  await expect.poll(() => down.requests.length).toBeGreaterThan(before + 1);
  expect(down.requests.length).toBeLessThan(before + 20);
  expect(await app.metric('fanline_webhook_lag_seconds')).toBeGreaterThan(0);

  down.answer = () => 204;
  await expectWholeLog(app, down);
});

test('a dozen events that hang after a quiet spell leave room for the next', async () => {
  const receiver = await startReceiver(({ type }, response) =>
    type === 'post.created' ? void hung.push(response) : 204,
  );
  const hung = [];
  const app = await appFor(receiver, { WEBHOOK_TIMEOUT_MS: '60000' }, { workers: false });
  const author = await app.signUp('author');
  await author
    .postMany('hangs', 12)
    .then(() => app.startWorkers())
    .then(() => app.drain());
  await author.update({ bio: 'next' });
  await expect.poll(() => receiver.accepted.size).toBe(2);
  for (const response of hung) response.end();
});

test("a replay takes nothing from a receiver that the command's own settings lack", async () => {
  const [first, second] = [await startReceiver(), await startReceiver(() => 400)];
  const app = await appFor(first, { WEBHOOK_URLS: `${first.url},${second.url}` });
  await app.signUp();
  await expect.poll(() => statusOf(app)).toContain('1 failing');
  expect(
    (await fanlineHere(['webhooks', 'replay', '--since', '1h'], { ...app.settings, ...first.settings }))
      .exitCode,
  ).toBe(0);
  second.answer = () => 204;
  await expectWholeLog(app, second);
});

test('an event between those that have made a receiver count as down still gets through', async () => {
  const receiver = await startReceiver(({ type }) => (type === 'post.created' ? 500 : 204));
  const app = await appFor(receiver);
  const author = await app.signUp('author');
  await expect.poll(() => receiver.accepted.size).toBe(1);
  await author.postMany('refused', 5);
  await expect.poll(() => statusOf(app)).toContain('down since');
  await author
    .update({ bio: 'between' })
    .then(() => app.drain())
    .then(() => author.post('refused'));
  await expect.poll(() => receiver.accepted.size).toBe(2);
});

test('a receiver that refuses everything counts as down, and its backlog can be sent to a mended URL', async () => {
  const [wrong, mended] = [await startReceiver(() => 400), await startReceiver()];
  const app = await appFor(wrong);
  const authors = await app.signUpAll(...Array(10).fill('author'));
  await Promise.all(authors.map((author) => author.postMany('a', 20)));
  await expect.poll(() => statusOf(app)).toMatch(/down since .* 210 waiting/);

  await app.stopWorkers();
  Object.assign(app.settings, mended.settings);
  const [, ...replay] = /`(fanline) (webhooks) (replay) (--since) (\S+)`/.exec(await statusOf(app)).slice(1);
  expect((await app.cli(replay)).stderr).toContain('No worker has run with the URL');
  await app.startWorkers();
  await expect.poll(async () => (await app.cli(replay)).exitCode).toBe(0);
  await expectWholeLog(app, mended);
  expect(await statusOf(app)).not.toContain('replay');
});

test('a receiver that answers 410 is stopped until a replay, and then gets all that it has missed', async () => {
  const [gone, other] = [await startReceiver(() => 410), await startReceiver()];
  const app = await appFor(gone, { WEBHOOK_URLS: `${gone.url},${other.url}` });
  const author = await app.signUp('author');
  await expect
    .poll(() => statusOf(app))
    .toMatch(/^Receiver 1 \S+: stopped \(it answered 410.*webhooks replay/);
  expect((await app.staff.ask('{ webhookReceivers { state pausedUntil } }')).webhookReceivers[0]).toEqual({
    state: 'STOPPED',
    pausedUntil: null,
  });

  await app.sql('UPDATE webhook_deliveries SET due_at = now()');
  await author.postMany('later', 3);
  await expectWholeLog(app, other);
  expect(await statusOf(app)).toContain('4 waiting');
  expect(gone.requests).toHaveLength(1);

  gone.answer = () => 204;
  await app.cli(['webhooks', 'replay', '--since', '0s', '--receiver', '1']);
  await expectWholeLog(app, gone);
});
