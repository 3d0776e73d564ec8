// Signing in to the console, and its screens for operators.
import { signToken } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startReceiver } from '../support/activity.ts';
import { SERVICE_KEY, startApp } from '../support/app.ts';
import { accessFaults, button, expectText, link, storedBy } from '../support/browser.ts';
import { expectRefreshed, focused, heading, rows, SETTINGS, signIn, useConsole } from './console-page.ts';

const { app, newProfile, staffToken, open } = useConsole();

test('only staff get in, the credential is stored nowhere, and a reload or a refusal signs out', async () => {
  const page = await open('events', undefined, { signedOut: true });
  await signIn(page, 'nonsense');
  await expectText(page.getByRole('alert')).toMatch(/^The token was refused/);
  await signIn(page, await signToken(app.config, 'someone'));
  await expectText(page.getByRole('alert')).toBe('That token is for someone, who is not staff.');
  expect(await accessFaults(page)).toEqual([]);

  await signIn(page, `Bearer ${SERVICE_KEY}`);
  await expectText(focused(page)).toBe('Event log');
  expect([await storedBy(page), await page.content()].join()).not.toContain(SERVICE_KEY);
  await button(page, 'Sign out').click();
  expect(await page.getByLabel('Staff token or service key').inputValue()).toBe('');
  await signIn(page, await staffToken());
  await page.getByText('Signed in as agent').waitFor();
  await page.reload();
  page.unanswered.clear();
  await signIn(page, await staffToken());
  await expectText(heading(page)).toBe('Event log');

  // From here on, the server gets the token as it would be after its expiry.
  const authorization = `Bearer ${await signToken(app.config, 'agent', { admin: true, seconds: -1 })}`;
  await page.route('**/graphql', (route) =>
    route.continue({ headers: { ...route.request().headers(), authorization } }),
  );
  await expectRefreshed(page, page.getByRole('alert')).toMatch(
    /^You were signed out\. The token was refused/,
  );
  expect(await page.getByRole('navigation').count()).toBe(0);
});

test('the policy lets the page run no other script, make no markup from text, and sit in no frame', async () => {
  const page = await (await newProfile(app.services.gateway.url, { expectedError: /TrustedHTML/ })).newPage();
  const policy = (await page.goto('/console')).headers()['content-security-policy'];
  await expect(page.evaluate(() => void (document.body.innerHTML = '<b>text</b>'))).rejects.toThrow(
    'TrustedHTML',
  );
  for (const part of [
    "default-src 'none'",
    "script-src 'self';",
    "connect-src 'self';",
    "frame-ancestors 'none'",
  ])
    expect(policy).toContain(part);
  expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
});

test('health names late lanes, failing events and a lost server, and webhooks name what a receiver refuses', async () => {
  const receiver = await startReceiver(({ type }) => (type === 'post.created' ? 422 : 204));
  const PORT = String(await freePort());
  const own = await startApp({ ...SETTINGS, ...receiver.settings }, { split: false });
  let gateway = await own.launchGateway({ PORT });
  onTestFinished(() => gateway.stop());
  const page = await open('', gateway);
  const summary = page.getByRole('status');
  await expectRefreshed(page, summary).toBe('All is well.');
  expect(await rows(page, 'What this process can reach').allTextContents()).toEqual(
    ['Postgres', 'Redis', 'NATS'].map((store) => `${store} Up`),
  );

  await (await own.signUp()).post('refused');
  await own.sql(`INSERT INTO outbox (user_id, kind, lane, payload, created_at, due_at)
    VALUES (7, 'bell.rang', 'sweep', '{}', now() - interval '3 hours', now())`);
  const troubles = 'The sweep lane is late. 1 event is failing. Webhook receiver 1 is not taking all events.';
  await expectRefreshed(page, summary).toBe(troubles);
  await expectText(page.getByRole('row', { name: /^sweep/ })).toContain('Late 3 h');
  await expectText(rows(page, 'Failing events')).toMatch(/^bell\.rang.*no handler/);
  expect(await accessFaults(page)).toEqual([]);

  await gateway.stop();
  await expectRefreshed(page, summary).toBe('Not everything could be checked.');
  await expectText(page.getByRole('alert').first()).toMatch(
    /^The server did not answer\. What follows is from/,
  );
  gateway = await own.launchGateway({ PORT });
  await expectRefreshed(page, summary).toBe(troubles);

  await link(page, 'Webhooks').click();
  const card = page.getByRole('region', { name: 'Receiver 1' });
  const { id } = receiver.requests.find(({ type }) => type === 'post.created').data;
  await expectText(card).toMatch(new RegExp(`Up, with failures.*Failing1.*HTTP 422.*post\\.created${id}`));
  expect(await card.getByText(id).isVisible()).toBe(false);
  await card.getByText('Failing deliveries').click();
  expect(await accessFaults(page)).toEqual([]);
  receiver.answer = () => 204;
  await own.sql('UPDATE webhook_deliveries SET due_at = now()');
  await expectRefreshed(page, card).toMatch(/Waiting0Failing0Lag0 s$/);
});

test('health tells a read-only database, and survives the answer of a server that is stopping', async () => {
  const page = await open('');
  const answerWith = (json) => page.route('**/readyz', (route) => route.fulfill({ status: 503, json }));
  await answerWith({ ready: true, checks: { postgres: 'read-only' } });
  await expectRefreshed(page, page.getByRole('status')).toContain('Postgres is read-only.');
  await answerWith({ error: 'Service Unavailable', statusCode: 503 });
  await expectRefreshed(page, page.getByRole('status')).toContain('Not everything could be checked.');
});

test('the event log follows what happens, filters by type, and stands still while older pages are read', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  await author.postMany('post', 52);
  await app.drain();
  const page = await open('events');
  const events = rows(page, 'Events');
  await events.first().waitFor();
  await fan.act('block', author);
  await expectRefreshed(page, events.first()).toMatch(`block.started${fan.subject}to ${author.subject}`);

  await page.getByLabel('Type').selectOption('post.created');
  await expectText(events.first()).toMatch(`post.created${author.subject}`);
  await button(page, 'Show more').click();
  await button(page, 'That is all').waitFor();
  const count = await events.count();
  expect(count).toBeGreaterThanOrEqual(52);
  await fan.post('while paused');
  await app.drain();
  await page.clock.runFor(5000);
  await expectText(page.getByRole('status')).toMatch(/^Paused/);
  expect(await events.count()).toBe(count);
  await button(page, 'Resume').click();
  await expectRefreshed(page, events.first()).toMatch(`post.created${fan.subject}`);

  await page.getByLabel('Type').selectOption('block.started');
  await expectText(events.first()).toMatch('block.started');

  const club = await author.makeSpace('A club');
  await author.setMembership(club, fan, { state: 'BANNED' });
  await app.drain();
  await page.getByLabel('Type').selectOption('membership.banned');
  await expectText(events.first()).toMatch(
    `membership.banned${fan.subject}by ${author.subject}space ${club.id}`,
  );
  expect(await accessFaults(page)).toEqual([]);
});
