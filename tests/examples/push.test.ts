import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { generateVAPIDKeys } from 'web-push';
import { freePort } from '../../cli/src/local/server-process.ts';
import { disablePush, enablePush } from '../../examples/push/browser/subscribe.js';
import { sendSigned } from '../../platform/src/backend/signed-request.ts';
import { inTurn, itemsOf, notify, SECRET, secretOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { launchBackend } from './example-backend.ts';
import { startPushService } from './push-service.ts';

const vapid = { subject: 'mailto:push@app.example', ...generateVAPIDKeys() };
const [port, service] = [await freePort(), await startPushService(vapid)];
const url = `http://127.0.0.1:${port}/`;
const app = useApp({ WEBHOOK_URLS: url, WEBHOOK_SECRET: SECRET, LOG_LEVEL: 'silent' });

let stopReceiver;
const startReceiver = () =>
  launchBackend('push', port, {
    PUSH_DATABASE_URL: app.config.DATABASE_URL,
    PUSH_EXTRA_ORIGINS: service.origin,
    FANLINE_URL: app.url,
    VAPID_SUBJECT: vapid.subject,
    VAPID_PUBLIC_KEY: vapid.publicKey,
    VAPID_PRIVATE_KEY: vapid.privateKey,
  });
beforeEach(async () => void (stopReceiver ??= await startReceiver()));
afterAll(() => stopReceiver?.());
afterAll(service.stop);

async function tell(method, { headers }, subscription) {
  const options = {
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(subscription),
  };
  return (await fetch(`${url}push/subscription`, { method, ...options })).status;
}

async function browserOf(account, status = 201) {
  const browser = Object.assign(service.newBrowser(), { status });
  expect(await tell('PUT', account, browser.subscription)).toBe(204);
  return browser;
}

const endpointsOf = async ({ id }) =>
  (await app.sql('SELECT endpoint FROM push.subscriptions WHERE user_id = $1', id)).map(
    (row) => row.endpoint,
  );

const failing = (times = 1) => app.sql('SELECT FROM webhook_deliveries WHERE failures >= $1', times);
const untilFailed = (times) => expect.poll(() => failing(times)).not.toEqual([]);
const retryNow = () => app.sql('UPDATE webhook_deliveries SET due_at = now()');

/** Waits until the receiver has accepted every event. */
async function untilDelivered() {
  await app.drain();
  await expect
    .poll(() => app.staff.ask('{ webhookReceivers { state waiting } }'))
    .toEqual({ webhookReceivers: [{ state: 'UP', waiting: 0 }] });
}

test("a mention reaches its owner's browser, and a post that is hidden from the owner does not", async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  const [browser, actorsBrowser] = [await browserOf(owner), await browserOf(actor)];
  await actor.post(`A secret of @${owner.handle}`, { audience: 'ONLY_ME' });
  const { id: postId } = await actor.post(`Hello, @${owner.handle}`);
  await untilDelivered();
  const [{ id: tag }] = await itemsOf(owner);
  expect(browser.messages).toMatchObject([
    { tag, postId, title: `${actor.handle} mentioned you`, body: `Hello, @${owner.handle}` },
  ]);
  expect(actorsBrowser.requests).toBe(0);
});

test("a grouped item's messages have one tag and one topic", async () => {
  const [owner, ...fans] = await app.signUpAll('owner', 'fan', 'fan');
  const [browser, post] = [await browserOf(owner), await owner.post('liked')];
  await inTurn(app, ...fans.map((fan) => () => fan.mark('react', post).then(untilDelivered)));
  const [{ tag, topic }] = browser.messages;
  expect(topic).toMatch(/^[\w-]{32}$/);
  expect(browser.messages).toMatchObject([
    { title: `${fans[0].handle} reacted to your post` },
    { title: `${fans[1].handle} and 1 more reacted to your post`, tag, topic },
  ]);
});

test('a message that is too long for a push service loses its data', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  const [browser, title] = [await browserOf(owner), 'A gift '.repeat(280)];
  await notify(app.staff, [owner], { data: { title }, post: await actor.post('🎁'.repeat(100)) });
  await untilDelivered();
  expect(browser.messages).toMatchObject([{ title, kind: 'gift', body: '🎁'.repeat(100) }]);
  expect(browser.messages[0]).not.toHaveProperty('data');
});

test('after a failure and a restart, the message goes to the browsers that lack it', async () => {
  const [owner, fan] = await app.signUpAll('owner', 'fan');
  const browsers = [await browserOf(owner), await browserOf(owner, 503), await browserOf(owner, 307)];
  await fan.follow(owner);
  await expect.poll(() => failing()).toHaveLength(1);
  await stopReceiver();
  for (const browser of browsers) browser.status = 201;
  stopReceiver = await startReceiver();
  await retryNow();
  await untilDelivered();
  expect(browsers.map(({ messages }) => messages.length)).toEqual([1, 1, 1]);
});

test('a slow push holds up no other at its service, and is not sent again while it lasts or once it succeeds', async () => {
  const [owner, other] = await app.signUpAll('owner', 'other');
  let answer;
  const slow = await browserOf(owner, new Promise((resolve) => (answer = resolve)));
  const quick = await browserOf(other);
  await notify(app.staff, [owner]).then(() => untilFailed(1));
  await notify(app.staff, [other]);
  await expect.poll(() => quick.messages).toHaveLength(1);
  await retryNow().then(() => untilFailed(2));
  answer(201);
  await retryNow().then(untilDelivered);
  expect(slow.requests).toBe(1);
});

test('a push service that leaves many browsers waiting is not asked again until it answers', async () => {
  const [first, second, other] = await app.signUpAll('first', 'second', 'other');
  let answer;
  const hanging = new Promise((resolve) => (answer = resolve));
  for (const owner of [first, second]) for (let at = 0; at < 6; at++) await browserOf(owner, hanging);
  const browser = await browserOf(other);
  await notify(app.staff, [first, second]);
  await expect.poll(() => failing()).toHaveLength(2);
  await notify(app.staff, [other]);
  await expect.poll(() => failing()).toHaveLength(3);
  expect(browser.requests).toBe(0);
  answer(201);
  await retryNow().then(untilDelivered);
  expect(browser.requests).toBe(1);
});

test.each([404, 410])('a subscription for which the service answers %i is dropped', async (status) => {
  const [owner, fan] = await app.signUpAll('owner', 'fan');
  const [live] = [await browserOf(owner), await browserOf(owner, status)];
  await fan.follow(owner).then(untilDelivered);
  expect(await endpointsOf(owner)).toEqual([live.subscription.endpoint]);
});

test("a deleted account's subscriptions are erased", async () => {
  const owner = await app.signUp('owner');
  await browserOf(owner);
  await owner.deleteAccount().then(untilDelivered);
  expect(await endpointsOf(owner)).toEqual([]);
});

test('a browser belongs to whoever has registered it last, and nobody else removes it', async () => {
  const [first, second] = await app.signUpAll('first', 'second');
  const { subscription } = await browserOf(first);
  await tell('PUT', second, subscription);
  await tell('DELETE', first, subscription);
  expect([await endpointsOf(first), await endpointsOf(second)]).toEqual([[], [subscription.endpoint]]);
});

test('an account keeps its ten latest browsers', async () => {
  const [owner, endpoints] = [await app.signUp('owner'), []];
  while (endpoints.length < 11) endpoints.push((await browserOf(owner)).subscription.endpoint);
  expect((await endpointsOf(owner)).toSorted()).toEqual(endpoints.slice(1).toSorted());
});

test('registering needs an account, an allowed push service and real keys', async () => {
  const [owner, { subscription }] = [await app.signUp('owner'), service.newBrowser()];
  for (const caller of [
    app.signedOut,
    await app.signIn('no-account'),
    { headers: { authorization: 'Bearer a' } },
  ])
    expect(await tell('PUT', caller, subscription)).toBe(401);
  const { endpoint, keys } = subscription;
  for (const change of [
    { endpoint: app.url },
    { endpoint: endpoint.replace('http:', 'https:') },
    { endpoint: endpoint.replace('//', '//name@') },
    { endpoint: endpoint + 'a'.repeat(2048) },
    { endpoint: null },
    { keys: { ...keys, p256dh: Buffer.alloc(65, 4).toString('base64url') } },
    { keys: undefined },
  ])
    expect(await tell('PUT', owner, { ...subscription, ...change })).toBe(400);
  expect(await endpointsOf(owner)).toEqual([]);
});

test('an event is pushed only if it has the signature, says to push, and is under a day old', async () => {
  const owner = await app.signUp('owner');
  const browser = await browserOf(owner);
  async function deliver(id, changes, secret = SECRET) {
    const data = {
      id,
      userId: owner.id,
      occurredAt: new Date(),
      push: true,
      message: { itemId: id },
      ...changes,
    };
    const body = JSON.stringify({ type: 'inbox.added', data });
    return (await sendSigned({ WEBHOOK_SECRET: [secret] }, { url, id, body, timeoutMs: 15_000 })).status;
  }
  expect([
    await deliver('forged', {}, secretOf('wrong')),
    await deliver('quiet', { push: false }),
    await deliver('old', { occurredAt: new Date(Date.now() - 25 * 3_600_000) }),
    await deliver('of release 2', { push: undefined }),
    await deliver('news'),
  ]).toEqual([401, 204, 204, 409, 204]);
  expect(browser.messages).toMatchObject([{ tag: 'news' }]);
});

test("the page's script registers a browser with the receiver's key, and removes it", async () => {
  const [owner, realFetch] = [await app.signUp('owner'), fetch];
  const subscription = { ...service.newBrowser().subscription, unsubscribe: vi.fn() };
  const pushManager = { subscribe: vi.fn(() => subscription), getSubscription: () => subscription };
  const serviceWorker = { register() {}, ready: { pushManager }, getRegistration: () => ({ pushManager }) };
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal('Notification', { requestPermission: () => 'granted' });
  vi.stubGlobal('navigator', { serviceWorker });
  vi.stubGlobal('fetch', (path, options) => realFetch(new URL(path, url), options));
  const token = owner.headers.authorization.slice('Bearer '.length);

  await enablePush(token);
  expect(pushManager.subscribe).toHaveBeenCalledWith({
    userVisibleOnly: true,
    applicationServerKey: vapid.publicKey,
  });
  expect(await endpointsOf(owner)).toEqual([subscription.endpoint]);
  await disablePush(token);
  expect(subscription.unsubscribe).toHaveBeenCalled();
  expect(await endpointsOf(owner)).toEqual([]);
});

test('the service worker shows a message under its tag', () => {
  const [listeners, showNotification] = [{}, vi.fn()];
  const self = {
    addEventListener: (name, listener) => (listeners[name] = listener),
    registration: { showNotification },
  };
  runInNewContext(readFileSync('examples/push/browser/push-worker.js', 'utf8'), { self });
  listeners.push({
    data: { json: () => ({ title: 'News', body: null, tag: 'i1', postId: 'p1' }) },
    waitUntil() {},
  });
  expect(showNotification).toHaveBeenCalledWith('News', { body: '', tag: 'i1', data: { postId: 'p1' } });
});
