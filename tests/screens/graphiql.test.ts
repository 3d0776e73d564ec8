import { basename, join } from 'node:path';
import { signToken } from '@fanline/platform';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { GRAPHIQL } from '../../cli/src/files.ts';
import { freePort } from '../../cli/src/local/server-process.ts';
import { TABS } from '../../gateway/graphiql/tabs.ts';
import { SERVICE_KEY, useApp } from '../support/app.ts';
import { accessFaults, button, expectText, storedBy, useBrowser } from '../support/browser.ts';
import { launchDev, subscriptionsOf } from '../support/dev-server.ts';

const app = useApp({ LOG_LEVEL: 'silent' }, { split: false });
const newProfile = useBrowser();
let dev, first, second;

beforeAll(async () => {
  const accounts = [1, 2].map((number) => ({ subject: `demo_${number}`, handle: `demo_${number}` }));
  await app.staff.ask(
    'mutation ($accounts: [UpsertAccountInput!]!) { upsertAccounts(accounts: $accounts) { __typename } }',
    {
      accounts: [...accounts, { subject: 'auth|77', handle: 'plover' }],
    },
  );
  [first, second] = await Promise.all(accounts.map(({ subject }) => app.signInExisting(subject)));
  await first.follow(second);
  await second.post('in_the_feed');
  await app.drain();
  dev = await launchDev(app);
});
afterAll(() => dev?.stop());

const editor = (page) => page.getByRole('region', { name: 'Operation Editor' });
const result = (page) => page.getByRole('region', { name: 'Result Window' });
const caller = (page) => page.getByRole('status', { name: 'Caller' });
const socket = (page) => page.getByRole('status', { name: 'Subscription' });
const tab = (page, name) =>
  page.locator('.graphiql-tab').getByRole('button', { name: new RegExp(`^${name}\\b`) });

/** The editors draw only the lines in view, so this asks for their whole text. */
const textOf = (page, file) =>
  page.evaluate(
    (name) =>
      window.__MONACO?.editor
        .getModels()
        .find(({ uri }) => uri.path.includes(name))
        ?.getValue(),
    file,
  );
const expectAnswer = (page) => expect.poll(() => textOf(page, 'response'));

async function open(profile) {
  const page = await (profile ?? (await newProfile(dev.url))).newPage();
  await page.goto('/graphql');
  await editor(page).getByText('query Feed').waitFor();
  return page;
}

/** For a visit that needs only the top bar. The editors take most of the time of a load. */
const holdEditors = (page) => page.route('**/monaco-editor-*.js', () => {});

async function run(page, name) {
  if (name) await tab(page, name).click();
  await button(page, 'Run operation').click();
}

async function switchTo(page, account) {
  await page.getByLabel('Handle or subject').fill(account);
  await page.keyboard.press('Enter');
}

test('the caller is in view and can be any account, staff or nobody, and each browser tab keeps its own', async () => {
  const page = await open();
  await expectText(caller(page)).toBe('Calling as @demo_1');
  await run(page);
  await result(page).getByText('in_the_feed').waitFor();
  expect(await accessFaults(page, '.graphiql-top-bar-brand')).toEqual([]);

  await switchTo(page, '@nobody');
  await expectText(page.getByRole('banner').getByRole('alert')).toBe('No account has the handle @nobody');
  await switchTo(page, 'newcomer');
  await expectText(caller(page)).toBe('Calling as newcomer, who has no account yet');
  await page.getByLabel('Handle or subject').fill('plo');
  await page.locator('datalist option[value="@plover"]').waitFor({ state: 'attached' });
  await switchTo(page, 'plover');
  await expectText(caller(page)).toBe('Calling as @plover');

  const other = await page.context().newPage();
  await holdEditors(other);
  await other.goto('/graphql');
  await expectText(caller(other)).toBe('Calling as @plover');
  await other.getByLabel('Call as').selectOption('Staff');
  await expectText(caller(other)).toBe('Calling as staff: dev_staff');
  await other.close();

  await run(page, 'People');
  await expectAnswer(page).toContain('"handle": "plover"');
  await page.getByLabel('Call as').selectOption('Signed out');
  await run(page);
  await expectAnswer(page).toContain('UNAUTHENTICATED');
  await holdEditors(page);
  await page.reload();
  await expectText(caller(page)).toBe('Signed out');
  await page.getByLabel('Call as').selectOption('An account');
  await switchTo(page, 'plover');
  await expectText(caller(page)).toBe('Calling as @plover');
  await page.reload();
  await expectText(caller(page)).toBe('Calling as @plover');
});

test('the caller stays in view while Postgres is down', async () => {
  const storeless = await launchDev(app, { DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/none` });
  onTestFinished(() => storeless.stop());
  const page = await (await newProfile(storeless.url)).newPage();
  await holdEditors(page);
  await page.goto('/graphql');
  await expectText(caller(page)).toBe('Calling as demo_1, whose account cannot be read now');
});

test('a stopped server gets a sentence, and with a new secret after it the caller and the subscription come back', async () => {
  const PORT = String(await freePort());
  let own = await launchDev(app, { PORT });
  onTestFinished(() => own.stop());
  const profile = await newProfile(own.url);
  // The editors fetch their workers at times of their own, and throw if the server is away just then.
  await profile.route('**/graphiql/*', (route) =>
    route.fulfill({ path: join(GRAPHIQL, basename(route.request().url())) }),
  );
  const page = await open(profile);
  await run(page, 'Live');
  await expect.poll(() => subscriptionsOf(own)).toBe(1);
  await expectText(socket(page)).toMatch(/^Listening\./);

  await own.stop();
  await expectText(socket(page)).toBe('The subscription has lost its connection, and is trying again.');
  own = await launchDev(app, { PORT, JWT_SECRET: 'the-secret-of-a-data-folder-that-was-made-anew' });
  await expectText(socket(page)).toMatch(/^Listening again\./);
  await expect.poll(() => subscriptionsOf(own)).toBe(1);
  await second.post('in_a_notice');
  await result(page).getByText('in_a_notice').waitFor();
  await expectText(caller(page)).toBe('Calling as @demo_1');

  // One caller's notices must not go on under another's name.
  await switchTo(page, 'demo_2');
  await expect.poll(() => subscriptionsOf(own)).toBe(0);
  await expectText(socket(page)).toBe('');
  await run(page, 'Feed');
  await expectAnswer(page).toContain('in_a_notice');

  await own.stop();
  await run(page);
  await expectAnswer(page).toContain('The server cannot be reached');
  expect(await textOf(page, 'response')).not.toContain('stack');
});

test('a pasted token and other headers work and are in neither History, a shared collection nor storage, nor is one stored earlier', async () => {
  const origin = app.services.gateway.url;
  const earlier = { query: '{ me { id } }', headers: '{"Authorization": "Bearer stored-earlier"}' };
  const localStorage = [{ name: 'graphiql:queries', value: JSON.stringify({ queries: [earlier] }) }];
  const profile = await newProfile(origin, {
    permissions: ['clipboard-read', 'clipboard-write'],
    storageState: { origins: [{ origin, localStorage }] },
  });
  const page = await open(profile);
  await expectText(caller(page)).toBe('Signed out');
  expect(await page.getByLabel('Call as').count()).toBe(0);
  expect(await page.getByRole('radio', { name: 'Variables' }).count()).toBe(1);
  expect(await page.getByRole('radio', { name: 'Headers' }).count()).toBe(0);

  const token = await signToken(app.config, 'demo_1');
  const field = page.getByLabel('Token or service key');
  await field.fill(`Bearer ${token}`);
  await expectText(caller(page)).toBe('Calling as @demo_1');
  await button(page, 'Headers').click();
  const apply = async (text) => {
    await page.getByLabel('Other headers').fill(text);
    await button(page, 'Apply').click();
  };
  const REFUSALS = {
    '{"a": "b"}': /Name: value/,
    'Authorization: x': /names the caller/,
    'Cookie: x': /browser/,
  };
  for (const [text, refusal] of Object.entries(REFUSALS)) {
    await apply(text);
    await expectText(page.getByRole('banner').getByRole('alert')).toMatch(refusal);
  }
  expect(await accessFaults(page, '.graphiql-top-bar-brand')).toEqual([]);
  await apply('X-Request-Id: my-test\n\nX-Proxy-Key: typed-secret');
  await button(page, 'Headers (2)').waitFor();
  const [response] = await Promise.all([
    page.waitForResponse((it) => it.request().postData()?.includes('query Feed')),
    run(page),
  ]);
  expect([response.headers()['x-request-id'], response.request().headers()['x-proxy-key']]).toEqual([
    'my-test',
    'typed-secret',
  ]);
  await expectAnswer(page).toContain('in_the_feed');
  await button(page, 'Save operation').click();
  await button(page.getByRole('dialog'), 'Save').click();
  await page.getByRole('button', { name: /Collections/ }).click();
  await page
    .getByRole('button', { name: /^Share / })
    .first()
    .press('Enter');
  const shared = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(shared).toContain('query Feed');
  const kept = [await shared(), await storedBy(page)].join();
  expect(kept).toMatch(/graphiql:queries[^\]]*me \{ id \}[^\]]*query Feed/);
  for (const secret of [token, 'typed-secret', 'stored-earlier']) expect(kept).not.toContain(secret);

  await field.fill(await signToken(app.config, 'demo_1', { seconds: -1 }));
  await expectText(caller(page)).toMatch(/^The token was refused/);
  await run(page, 'Live');
  await expectAnswer(page).toContain(
    'The server ended the subscription. UNAUTHENTICATED: The token was refused',
  );
  await field.fill(SERVICE_KEY);
  await expectText(caller(page)).toBe('Calling as staff, with the service key');
  await page.getByLabel('Acts as').fill('auth|77');
  await expectText(caller(page)).toBe('Calling as @plover, through the service key');
});

test('a tab that is clicked while the editors load keeps its text, at /graphql/ too', async () => {
  const page = await (await newProfile(dev.url)).newPage();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route('**/monaco-editor-*.js', (route) => held.then(() => route.continue()));
  await page.goto('/graphql/', { waitUntil: 'commit' });
  await tab(page, 'Lists').click();
  expect(await textOf(page, 'operation')).toBeUndefined();
  release();

  const lists = TABS.find(({ query }) => query.includes('mutation Lists'));
  for (const [name, { query, variables = '' }] of [
    ['Lists', lists],
    ['Feed', TABS[0]],
    ['Lists', lists],
  ]) {
    await tab(page, name).click();
    await expect.poll(() => textOf(page, 'operation')).toBe(query);
    await expect.poll(() => textOf(page, 'variables')).toBe(variables);
  }
});

/** Answers the first subscription as a gateway does whose subgraph is down, and passes later sockets on. */
function failFirstSubscription(profile) {
  let sockets = 0;
  return profile.routeWebSocket(/graphql/, (route) => {
    if (sockets++ > 0) return route.connectToServer();
    const payload = [{ message: 'The feed subgraph is unavailable', extensions: { code: 'UNAVAILABLE' } }];
    route.onMessage((text) => {
      const { id } = JSON.parse(text);
      route.send(JSON.stringify(id ? { id, type: 'error', payload } : { type: 'connection_ack' }));
    });
  });
}

test('each starter tab runs as it stands, Live after an outage too, and the documentation describes arguments', async () => {
  const profile = await newProfile(dev.url);
  await failFirstSubscription(profile);
  const page = await open(profile);
  const answers = {
    Feed: 'in_the_feed',
    Post: 'trail_running',
    Threads: 'taggedPosts',
    ForYou: 'FOLLOWED',
    Inbox: 'headCursor',
    People: 'suggestions',
    Lists: 'Favourites',
    Live: 'from_another_tab',
    Staff: 'lagSeconds',
  };
  expect(await page.locator('.graphiql-tab').count()).toBe(Object.keys(answers).length);
  for (const [name, expected] of Object.entries(answers)) {
    if (name === 'Staff') await page.getByLabel('Call as').selectOption('Staff');
    await run(page, name);
    if (name === 'Live') {
      await expect.poll(() => subscriptionsOf(dev)).toBe(1);
      await expectText(socket(page)).toMatch(/^Listening again/);
      await second.post(expected);
    }
    await expectAnswer(page).toContain(expected);
    expect(await textOf(page, 'response')).not.toContain('"errors"');
  }

  await page.getByRole('button', { name: /Documentation/ }).click();
  await page.getByPlaceholder('Search schema').fill('taggedPosts');
  await page.getByRole('option').filter({ hasText: 'taggedPosts' }).first().click();
  await page.getByText('In any letter case, with or without the #.').waitFor();
});
