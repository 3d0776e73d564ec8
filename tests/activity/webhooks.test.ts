import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { TYPES } from '../../subgraphs/activity/src/log/changes.ts';
import { expireEvents } from '../../subgraphs/activity/src/retention/expire.ts';
import { SECRET, secretOf, startReceiver } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { launchApart } from '../support/launch.ts';
import { vote } from '../support/polls.ts';
import { closePollNow, expireNow, FAR_OFF } from '../support/times.ts';
import { load } from '../transfer/files.ts';
import { appFor, expectWholeLog, statusOf } from './receivers.ts';

test('every type is sent as the log has it, signed with both secrets of a rotation', async () => {
  const receiver = await startReceiver();
  const app = await appFor(receiver, { WEBHOOK_SECRET: `${secretOf('new')},${SECRET}` });
  const [a, b] = await app.signUpAll('a', 'b');
  const club = await a.makeSpace('A club');
  await b.join(club);
  for (const change of [
    { state: 'MEMBER' },
    { role: 'MODERATOR' },
    { state: 'NONE' },
    { state: 'INVITED' },
    { state: 'BANNED' },
  ])
    await a.setMembership(club, b, change);
  await a.takeOut(club, await a.postIn(club, 'in the club'));
  await a.updateSpace(club, { about: 'Running' }).then(() => a.deleteSpace(club));
  const post = await a.post('first', {
    poll: { options: ['a', 'b'], closesAt: FAR_OFF },
    expiresAt: FAR_OFF,
  });
  await a.updatePost(post, { text: 'second' });
  for (const mutation of ['react', 'repost', 'unreact', 'undoRepost']) await b.mark(mutation, post);
  for (const option of [0, 1]) await vote(b, post, option);
  for (const bringForward of [closePollNow, expireNow]) await bringForward(app, post).then(() => app.drain());
  await Promise.all([a.deletePost(post), a.update({ isPrivate: true })]);
  await b
    .follow(a)
    .then(() => a.act('acceptFollowRequest', b))
    .then(() => app.drain());
  for (const mutation of ['block', 'unblock']) await a.act(mutation, b);
  await a.report(b).then(() => app.staff.suspend(b));
  await b.appeal(b).then(() => app.staff.suspend(b, false));
  await Promise.all([b.deleteAccount(), load(app, 'users', 'subject\nimported')]);

  const events = await expectWholeLog(app, receiver);
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(TYPES));
  expect(receiver.requests).toHaveLength(events.length);
  for (const { body, headers, data } of receiver.requests) {
    expect(new Webhook(secretOf('new')).verify(body, headers)).toEqual({
      type: data.type,
      timestamp: data.occurredAt,
      data,
    });
    expect(headers['webhook-id']).toBe(data.id);
  }
});

test.each([
  ['seconds', () => '3600'],
  ['a date', () => new Date(Date.now() + 3_600_000).toUTCString()],
])('Retry-After in %s pauses the receiver until then, or until a replay', async (_form, header) => {
  const receiver = await startReceiver(
    (_delivery, response) => void response.writeHead(429, { 'retry-after': header() }).end(),
  );
  const witness = await startReceiver();
  const app = await appFor(receiver, { WEBHOOK_URLS: `${receiver.url},${witness.url}` });
  const author = await app.signUp('author');
  await expect.poll(() => statusOf(app)).toContain('paused until');
  await author.post('waits');
  await expectWholeLog(app, witness);
  expect(await statusOf(app)).toContain('2 waiting');
  expect(receiver.requests).toHaveLength(1);

  receiver.answer = () => 204;
  await app.cli(['webhooks', 'replay', '--since', '1h', '--receiver', '1']);
  await expectWholeLog(app, receiver);
  expect(witness.requests).toHaveLength(2);
});

test('a new receiver gets none of the history until a replay, which starts at its time', async () => {
  const receiver = await startReceiver();
  const app = await startApp();
  await app.signUp('old').then(() => app.drain());
  await app.sql(`UPDATE change_events SET position = position - 7200e6`);
  await app.signUp('recent').then(() => app.drain());
  await app.sql(`UPDATE change_events SET position = position - 60e6`);
  await app.stopWorkers();
  Object.assign(app.settings, receiver.settings);
  expect(await statusOf(app)).toContain('no worker has run with this URL');
  await app.signUp('new').then(() => app.startWorkers());
  const names = () => receiver.requests.map(({ data }) => data.userSubject.split('_')[0]).toSorted();
  await expect.poll(names).toEqual(['new']);

  await app.cli(['webhooks', 'replay', '--since', new Date(Date.now() - 3_600_000).toISOString()]);
  await expect.poll(names).toEqual(['new', 'new', 'recent']);
  for (const since of ['yesterday', '2024-01-01 12:00', '2999-01-01T00:00:00Z'])
    expect(await app.cli(['webhooks', 'replay', '--since', since])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--since'),
    });
});

test('the events that a killed worker was sending are sent by another', async () => {
  const receiver = await startReceiver(() => undefined);
  const app = await appFor(receiver, { WEBHOOK_TIMEOUT_MS: '1500' }, { workers: false });
  const worker = await launchApart(['worker'], app.settings);
  onTestFinished(() => worker.stop());
  await app.signUp();
  await expect.poll(() => receiver.requests.length).toBeGreaterThan(0);
  await worker.stop('SIGKILL');
  receiver.answer = () => 204;
  await app.startWorkers();
  expect(await expectWholeLog(app, receiver)).toHaveLength(1);
});

test('what expires undelivered is logged and counted', async () => {
  const receiver = await startReceiver(() => 503);
  const app = await appFor(receiver, { WEBHOOK_CONCURRENCY: '2' });
  await (await app.signUp()).postMany('lost', 11);
  await expect.poll(() => statusOf(app)).toMatch(/down since .* 12 waiting/);
  await app.pauseWorkers();
  for (const table of ['change_events', 'webhook_deliveries', 'webhook_receivers'])
    await app.sql(`UPDATE ${table} SET position = position - 8 * 86400e6`);
  const logged = [];
  await expireEvents.step({ ...app.platform, log: { error: (facts) => logged.push(facts) } });
  expect(logged).toMatchObject([{ events: 12 }]);
  expect(await app.platform.metrics.getSingleMetricAsString('fanline_webhook_expired_total')).toMatch(/ 12$/);
  expect(await statusOf(app)).toContain('0 waiting, 0 failing, lag 0.0 s, 12 expired undelivered');
  expect((await app.cli(['webhooks', 'replay', '--since', '30d'])).stdout).toContain('have expired');
});

test('`webhooks test` says how each receiver answers, follows no redirect, reads no endless answer, and shows no secret', async () => {
  const elsewhere = await startReceiver();
  const receivers = [
    await startReceiver(),
    await startReceiver(undefined, secretOf('another')),
    await startReceiver(
      (_delivery, response) => void response.writeHead(307, { location: elsewhere.url }).end(),
    ),
    await startReceiver(() => undefined),
    await startReceiver((_delivery, response) => {
      const pour = () => response.write(Buffer.alloc(2 ** 16), (error) => error || pour());
      pour();
    }),
  ];
  const urls = receivers.map(({ url }) => `${url.replace('//', '//name:hidden@')}?token=hidden`);
  const app = await appFor(
    elsewhere,
    { WEBHOOK_URLS: urls.join(), WEBHOOK_TIMEOUT_MS: '2000' },
    { workers: false },
  );
  const { stdout, exitCode } = await app.cli(['webhooks', 'test']);
  expect([exitCode, stdout.replaceAll(/^Receiver \d http:\/\/[\d.:]+ /gm, '').split('\n')]).toEqual([
    1,
    [
      'accepted with HTTP 204',
      'failed: HTTP 401',
      'failed: HTTP 307; redirects are not followed',
      'failed: no answer within 2000 ms',
      'accepted with HTTP 200',
    ],
  ]);
  expect(elsewhere.requests).toEqual([]);
  expect(receivers[0].requests).toMatchObject([
    {
      type: 'webhook.test',
      url: '/hooks?token=hidden',
      headers: { authorization: `Basic ${btoa('name:hidden')}` },
    },
  ]);
});

test.each([
  [{ WEBHOOK_URLS: 'http://127.0.0.1:1/' }, 'needs WEBHOOK_SECRET'],
  [{ WEBHOOK_URLS: 'http://127.0.0.1:1/', WEBHOOK_SECRET: SECRET, EVENT_DAYS: '0' }, 'needs the event log'],
  [{ WEBHOOK_URLS: 'file:///hooks' }, 'WEBHOOK_URLS: must be a URL'],
  [{ WEBHOOK_URLS: 'http://name:50%off@127.0.0.1:1/' }, 'percent-encoded'],
  [{ WEBHOOK_URLS: 'http://127.0.0.1:1/', WEBHOOK_SECRET: 'whsec_c2hvcnQ=' }, 'at least 24 bytes'],
  [
    { WEBHOOK_URLS: 'http://127.0.0.1:1/', WEBHOOK_SECRET: [SECRET, SECRET, SECRET].join() },
    'one secret, or two',
  ],
])('the settings %j stop the start', (settings, message) => {
  expect(() => readConfig(settings)).toThrow(message);
});

test("an app's own WEBHOOK_SECRET does no harm while there are no URLs", () => {
  expect(readConfig({ WEBHOOK_SECRET: 'anything' }).WEBHOOK_URLS).toEqual([]);
});
