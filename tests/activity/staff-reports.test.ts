// The fields that the console reads, and that nobody but staff may.
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { readLog, startReceiver } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client, ofUser } from '../support/client.ts';
import { appFor } from './receivers.ts';

const app = useApp({ LOG_LEVEL: 'silent' });

test('only staff read the backlog, the receivers and the end of the log', async () => {
  const [person, staff] = [await app.signUp(), await app.signIn('agent', { admin: true })];
  for (const field of ['backlog', 'webhookReceivers', 'recentChangeEvents']) {
    const query = `{ ${field} { __typename } }`;
    const refused = (code) => ({ data: { [field]: null }, errors: [{ extensions: { code } }] });
    expect(await app.signedOut.send(query)).toMatchObject(refused('UNAUTHENTICATED'));
    for (const client of [person, app.backendFor(person)])
      expect(await client.send(query)).toMatchObject(refused('FORBIDDEN'));
    for (const client of [staff, app.staff]) expect((await client.ask(query))[field]).not.toBeNull();
  }
});

test('caller says what each credential amounts to, also while Postgres is down', async () => {
  const storeless = await app.launchGateway({
    DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/none`,
  });
  onTestFinished(() => storeless.stop());
  const callerOf = async ({ headers }) =>
    Object.values(
      (await new Client(`${storeless.url}/graphql`, headers).ask('{ caller { subject isStaff isService } }'))
        .caller,
    );
  expect(await callerOf(app.signedOut)).toEqual([null, false, false]);
  expect(await callerOf(await app.signIn('someone'))).toEqual(['someone', false, false]);
  expect(await callerOf(await app.signIn('agent', { admin: true }))).toEqual(['agent', true, false]);
  expect(await callerOf(app.staff)).toEqual([null, true, true]);
  expect(await callerOf(app.backendFor({ subject: 'someone' }))).toEqual(['someone', false, true]);
});

test("an account's blocks and requests are for itself and staff, and not even for its followers", async () => {
  const [owner, follower, asker, blocked] = await app.signUpAll('owner', 'follower', 'asker', 'blocked');
  await follower.follow(owner);
  await owner.update({ isPrivate: true });
  await Promise.all([asker.follow(owner), owner.act('block', blocked)]);
  await app.drain();
  for (const viewer of [owner, app.staff]) {
    expect(await viewer.people(ofUser(owner, 'blockedUsers'))).toEqual([blocked.handle]);
    expect(await viewer.people(ofUser(owner, 'followRequests'))).toEqual([asker.handle]);
  }
  for (const viewer of [follower, asker, blocked, app.signedOut])
    expect(await viewer.view(owner, 'blockedUsers { __typename } followRequests { __typename }')).toEqual({
      blockedUsers: null,
      followRequests: null,
    });
});

test('the end of the log pages back to its start, and past a long run of other types', async () => {
  await (await app.signUp()).postMany('post', 5);
  await app.drain();
  const ids = (await readLog(app)).events.map(({ id }) => id);
  const recent = await app.staff.edges('recentChangeEvents LIST()', 'node { id }', 3);
  expect(recent.map(({ node }) => node.id)).toEqual(ids.toReversed());

  // These are older than all real events: one of a rare type, and then more of another than a page looks at.
  await app.sql(`INSERT INTO change_events (position, id, type, occurred_at, version)
    SELECT n, n, CASE n WHEN 1 THEN 'import.finished' ELSE 'post.created' END, now(), 1 FROM generate_series(1, 20001) AS n`);
  const query = `query ($after: String) {
    page: recentChangeEvents(after: $after, types: ["import.finished"]) { edges { node { id } } pageInfo { hasNextPage endCursor } } }`;
  const { page } = await app.staff.ask(query);
  expect(page).toMatchObject({ edges: [], pageInfo: { hasNextPage: true } });
  expect((await app.staff.ask(query, { after: page.pageInfo.endCursor })).page).toMatchObject({
    edges: [{ node: { id: '1' } }],
    pageInfo: { hasNextPage: false },
  });
});

test('the backlog has each lane with its lag, and the events that fail', async () => {
  const own = await startApp({ LOG_LEVEL: 'silent' });
  await own.drain();
  await own.sql(`INSERT INTO outbox (user_id, kind, lane, payload, created_at, due_at)
    VALUES (7, 'bell.rang', 'sweep', '{}', now() - interval '1 hour', now())`);
  const query = `{ backlog {
    lanes { name events failing lagSeconds isLate } failingEvents { kind userId subscriber attempts error createdAt } } }`;
  const read = async () => (await own.staff.ask(query)).backlog;
  await expect.poll(async () => (await read()).failingEvents).toHaveLength(1);
  const { lanes, failingEvents } = await read();
  const idle = { events: 0, failing: 0, lagSeconds: 0, isLate: false };
  expect(lanes).toEqual([
    ...['graph', 'posts', 'large'].map((name) => ({ name, ...idle })),
    { name: 'sweep', events: 1, failing: 1, lagSeconds: expect.closeTo(3600, -3), isLate: true },
    { name: 'bulk', ...idle },
  ]);
  expect(failingEvents).toMatchObject([
    { kind: 'bell.rang', userId: 'u7', error: expect.stringContaining('no handler') },
  ]);
});

test('a receiver is reported with its state and what it refuses, and never with its whole URL', async () => {
  const receiver = await startReceiver(({ type }) => (type === 'post.created' ? 422 : 204));
  const own = await appFor(receiver, { WEBHOOK_URLS: `${receiver.url}?key=hidden` }, { workers: false });
  const query = `{ webhookReceivers { number origin state downSince pausedUntil waiting failing lagSeconds expired lastError
    failingDeliveries { eventId eventType occurredAt failures dueAt } } }`;
  const read = async () => (await own.staff.ask(query)).webhookReceivers;
  const named = { number: 1, origin: new URL(receiver.url).origin };
  expect(await read()).toMatchObject([{ ...named, state: 'NOT_STARTED', waiting: 0 }]);

  await own.startWorkers();
  const author = await own.signUp();
  await author.post('refused');
  await expect.poll(read).toMatchObject([{ state: 'UP', waiting: 1, failing: 1, lastError: 'HTTP 422' }]);
  const { id } = receiver.requests.find(({ type }) => type === 'post.created').data;
  expect(await read()).toMatchObject([{ failingDeliveries: [{ eventId: id, eventType: 'post.created' }] }]);
  expect(JSON.stringify(await read())).not.toContain('hidden');

  await own.sql(`UPDATE webhook_receivers SET not_before = now() + interval '1 hour'`);
  expect(await read()).toMatchObject([{ state: 'PAUSED', pausedUntil: expect.any(String) }]);
  receiver.answer = () => 500;
  await own.sql('UPDATE webhook_receivers SET not_before = NULL');
  await author.postMany('failing', 6);
  await expect
    .poll(read)
    .toMatchObject([{ state: 'DOWN', downSince: expect.any(String), pausedUntil: null }]);
});
