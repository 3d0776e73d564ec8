import { signToken } from '@fanline/platform';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { eventsOf, startReceiver } from '../support/activity.ts';
import { SERVICE_KEY, startApp, useApp } from '../support/app.ts';
import { accessFaults, button, expectText, link, storedBy, useBrowser } from './browser.ts';

const SETTINGS = { CONSOLE: 'on', LOG_LEVEL: 'silent' };
const app = useApp(SETTINGS, { split: false });
const newProfile = useBrowser();
let staffToken;
beforeAll(async () => void (staffToken = await signToken(app.config, 'agent', { admin: true })));

const heading = (page) => page.getByRole('heading', { level: 1 });
const rows = (page, name) => page.getByRole('list', { name, exact: true }).getByRole('listitem');
const focused = (page) => page.locator(':focus');

async function signIn(page, credential) {
  await page.getByLabel('Staff token or service key').fill(credential);
  await page.keyboard.press('Enter');
}

async function open(screen, { url } = app.services.gateway, credential = staffToken) {
  const page = await (await newProfile(url)).newPage();
  // Time passes as usual, and a test can skip the wait for the next refresh.
  await page.clock.install();
  page.unanswered = new Set();
  page.on('request', (request) => request.resourceType() === 'fetch' && page.unanswered.add(request));
  for (const end of ['requestfinished', 'requestfailed'])
    page.on(end, (request) => page.unanswered.delete(request));
  await page.goto(`/console#/${screen}`);
  if (credential) await signIn(page, credential);
  return page;
}

/** Polls the element's text, and meanwhile brings on the screen's next refresh, unless that would time out a request. */
const expectRefreshed = (page, locator) =>
  expect.poll(async () => {
    if (page.unanswered.size === 0) await page.clock.runFor(5000);
    return String(await locator.allTextContents());
  });

test('only staff get in, the credential is stored nowhere, and a reload or a refusal signs out', async () => {
  const page = await open('events', undefined, null);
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
  await signIn(page, staffToken);
  await page.getByText('Signed in as agent').waitFor();
  await page.reload();
  page.unanswered.clear();
  await signIn(page, staffToken);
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
  await expectText(card).toMatch(new RegExp(`Up.*Failing1.*HTTP 422.*post\\.created${id}`));
  expect(await accessFaults(page)).toEqual([]);
  receiver.answer = () => 204;
  await own.sql('UPDATE webhook_deliveries SET due_at = now()');
  await expectRefreshed(page, card).toMatch(/Waiting0Failing0Lag0 s$/);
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
  expect(await accessFaults(page)).toEqual([]);
});

test('an account is found with its ties and posts, and what it wrote stays text', async () => {
  const markup = '<img src="x" onerror="document.title = 1"><b>bold</b> &amp;';
  const owner = await app.signUp('owner', {
    displayName: '<i>Quiet</i> Heron',
    bio: markup,
    avatarId: 'javascript:alert(1)',
    data: { note: markup },
  });
  const [follower, followed, asker, blocked] = await app.signUpAll(
    'follower',
    'followed',
    'asker',
    'blocked',
  );
  await Promise.all([follower.follow(owner), owner.follow(followed), owner.act('block', blocked)]);
  await owner.update({ isPrivate: true });
  await asker.follow(owner);
  const text = `${markup} javascript:alert(1) data:text/html,x (https://example.com/a?b=1). ${'w'.repeat(300)}`;
  await owner.post(text, { audience: 'ONLY_ME', mediaIds: ['https://example.com/a.png'] });
  await app.drain();

  const page = await open('accounts');
  const search = async (words) => {
    await page.getByLabel('Handle, name, id or subject').fill(words);
    await page.keyboard.press('Enter');
  };
  await search(owner.id);
  await expectText(rows(page, 'Exact matches')).toMatch(/Private.*by id$/);
  await search(owner.subject);
  await expectText(rows(page, 'Exact matches')).toMatch(/by handle and subject$/);
  await search('heron');
  await page.getByText('No account has this id').waitFor();
  await expectText(rows(page, 'Similar names')).toContain('<i>Quiet</i> Heron');
  expect(await accessFaults(page)).toEqual([]);

  await link(page, `@${owner.handle}`).click();
  await rows(page, 'Posts').getByText('Only me').waitFor();
  await expectText(focused(page)).toBe(`@${owner.handle}`);
  expect(await page.locator('.user-text').allTextContents()).toEqual([markup, text]);
  expect(await page.locator('main :is(img, b, i)').count()).toBe(0);
  const outward = page.locator('a:not([href^="#/"])');
  expect(await outward.evaluateAll((links) => links.map(({ href, rel }) => `${href} ${rel}`))).toEqual(
    ['a?b=1', 'a.png'].map((path) => `https://example.com/${path} noopener noreferrer`),
  );
  expect(await accessFaults(page)).toEqual([]);

  const TIES = { Followers: follower, Following: followed, Requests: asker, Blocks: blocked };
  for (const [name, { handle }] of Object.entries(TIES)) {
    await link(page, name).click();
    await expectText(rows(page, name)).toBe(`@${handle}`);
  }
  await page.evaluate(() => history.go(-5));
  await expectText(rows(page, 'Similar names')).toContain(owner.handle);
});

test('it says why a post is not in a feed, and says otherwise once it is', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  await reader.act('mute', author);
  const post = await author.post('where is it');
  await author.reply(post, 'a reply');
  await app.drain();
  const page = await open('posts');
  await page.getByLabel('Post id').fill(post.id);
  await page.keyboard.press('Enter');
  await expectText(rows(page, 'Replies')).toContain('a reply');
  expect(await accessFaults(page)).toEqual([]);

  await link(page.getByRole('article').first(), 'Explain').click();
  const ask = async (name) => {
    await page.getByLabel("Reader's handle").fill(name);
    await page.keyboard.press('Enter');
  };
  await ask('nobody');
  await expectText(page.getByRole('alert')).toContain('No account has the id, handle or subject nobody.');
  await ask(`@${reader.handle}`);
  await expectText(page.getByRole('status')).toContain(
    'not in the feed, because this account has muted its author',
  );
  expect(await accessFaults(page)).toEqual([]);
  await reader.act('unmute', author);
  await button(page, 'Explain').click();
  await expectText(page.getByRole('status')).toMatch(/^The post is in the feed/);
});

test('by keyboard alone, staff suspend, restore, delete and erase, and nothing happens before the confirmation', async () => {
  const target = await app.signUp('target');
  const [kept, removed] = [await target.post('kept'), await target.post('removed')];
  const page = await open(`accounts/${target.id}`);
  const dialog = page.getByRole('dialog');
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await expectText(focused(page)).toBe(`@${target.handle}`);

  const events = await eventsOf(app, async () => {
    await press('Tab', 'Enter');
    await dialog.getByText(`Suspend @${target.handle}?`).waitFor();
    await expectText(focused(page)).toBe('Cancel');
    await press('Escape');
    await dialog.waitFor({ state: 'detached' });
    for (const [state, next] of [
      ['suspended', 'Restore…'],
      ['restored', 'Suspend…'],
    ]) {
      await press('Enter');
      await dialog.waitFor();
      await press('Tab', 'Enter');
      await expectText(page.getByRole('status')).toBe(`The account is ${state}.`);
      await expectText(focused(page)).toBe(next);
      await expect.poll(() => page.locator('dialog').count()).toBe(0);
      await app.drain();
    }

    await button(page.getByRole('article').filter({ hasText: 'removed' }), 'Delete…').press('Enter');
    await dialog.getByText('removed').waitFor();
    await press('Tab', 'Enter');
    await expectText(focused(page)).toBe(`The post by @${target.handle} is deleted.`);
    expect([await target.viewPost(kept), await target.viewPost(removed)]).toEqual([{ text: 'kept' }, null]);
    await app.drain();

    await button(page, 'Erase…').press('Enter');
    await dialog.getByRole('textbox').fill('target');
    await press('Enter');
    expect(await accessFaults(page)).toEqual([]);
    expect(await target.view(target, 'handle')).not.toBeNull();
    await dialog.getByRole('textbox').fill(target.handle);
    await press('Enter');
    await expectText(focused(page)).toBe(`@${target.handle} is erased`);
  });
  expect(events.map(({ type, staff }) => `${type} by ${staff}`)).toEqual(
    ['account.suspended', 'account.restored', 'post.deleted', 'account.deleted'].map(
      (type) => `${type} by agent`,
    ),
  );
});

test("a double click confirms nothing, and the API's refusal is shown in the question", async () => {
  const post = await (await app.signUp()).post('stays');
  const strict = await app.launchGateway({ BACKEND_ONLY: 'deletePost' });
  onTestFinished(() => strict.stop());
  const page = await open('posts', strict);
  const sent = [];
  page.on('request', (request) => request.postData()?.includes('deletePost') && sent.push(request));
  await button(page.getByRole('article').filter({ hasText: 'stays' }), 'Delete…').click();

  const confirm = button(page.getByRole('dialog'), 'Delete');
  await confirm.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await accessFaults(page)).toEqual([]);
  expect(sent).toEqual([]);
  await confirm.click();
  await expectText(page.getByRole('dialog').getByRole('alert')).toBe(
    "Only the app's backend may call deletePost",
  );
  expect([sent.length, await app.staff.viewPost(post)]).toEqual([1, { text: 'stays' }]);
});
