import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { Client, texts } from '../support/client.ts';
import { fanline, until } from '../support/launch.ts';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
const NO_BROWSER = `Skipped the browser tests: none of ${BROWSERS.join(', ')} is on PATH`;
const executablePath = BROWSERS.flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
).find((path) => existsSync(path));

let folder, dev, browser, origin, metricsUrl, tokens;

beforeAll(async () => {
  if (!executablePath && process.env.CI) throw new Error(`CI needs one of ${BROWSERS.join(', ')} on PATH`);
  if (!executablePath) return void process.stderr.write(`${NO_BROWSER}\n`);
  folder = await mkdtemp(join(tmpdir(), 'fanline-browser-'));
  const [port, METRICS_PORT] = [String(await freePort()), String(await freePort())];
  [origin, metricsUrl] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${METRICS_PORT}/metrics`];
  dev = fanline(['dev', '--port', port], { METRICS_PORT }, { cwd: folder, all: true });
  let output = '';
  dev.all.on('data', (text) => (output += text));
  browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
  await until(() => {
    expect(dev.exitCode, output).toBeNull();
    return output.includes(`${origin}/app/`);
  });
  const signIns = await (await fetch(`${origin}/app/accounts.json`)).json();
  tokens = Object.fromEntries(signIns.map(({ subject, token }) => [subject, token]));
});

afterAll(async () => {
  dev?.kill('SIGINT');
  await Promise.all([dev, browser?.close()]);
  if (folder) await rm(folder, { recursive: true, force: true });
});

beforeEach(({ skip }) => skip(!executablePath, NO_BROWSER));

const as = (subject) => new Client(`${origin}/graphql`, { authorization: `Bearer ${tokens[subject]}` });
const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const postTexts = (page) => page.locator('article > p').allTextContents();

const subscriptions = async () =>
  Number(/^fanline_subscriptions (\d+)$/m.exec(await (await fetch(metricsUrl)).text())?.[1]);
const untilSubscribed = (count) => expect.poll(subscriptions).toBe(count);

afterEach(async () => {
  if (!browser) return;
  await Promise.all(browser.contexts().map((context) => context.close()));
  await untilSubscribed(0);
});

/** The test fails if the page logs an error or asks another host for anything. */
async function open(path, subject) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  await context.route(
    (url) => url.origin !== origin,
    (route) => {
      faults.push(route.request().url());
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(origin + path);
  if (subject) await page.getByLabel('Account').selectOption(subject);
  return page;
}

test('one account posts while another watches the pill, and markup in the post stays text', async () => {
  const markup = '<img src="x" onerror="document.title = 1"><b>bold</b> &amp;';
  const watcher = await open('/');
  await untilSubscribed(1);
  const poster = await open('/app/', 'demo_2');
  await poster.locator('.me', { hasText: '@demo_2' }).waitFor();
  await poster.getByLabel('New post').fill(markup);
  await button(poster, 'Post').click();
  await expect.poll(async () => (await postTexts(poster))[0]).toBe(markup);

  await button(watcher, '↑ 1 new post').waitFor();
  expect(await postTexts(watcher)).not.toContain(markup);
  await button(watcher, '↑ 1 new post').click();
  await expect.poll(async () => (await postTexts(watcher))[0]).toBe(markup);
  expect(await watcher.locator('article > p *').count()).toBe(0);
  await watcher.locator('.pill button').waitFor({ state: 'detached' });
});

test('scrolling adds the next pages in order, and keeps the count of unseen posts', async () => {
  const expected = texts(await as('demo_1').feed({ first: 60 }));
  const page = await open('/app/');
  await untilSubscribed(1);
  await as('demo_3').post('unseen');
  await button(page, '↑ 1 new post').waitFor();
  for (const shown of [20, 40, 60]) {
    await expect.poll(() => postTexts(page)).toEqual(expected.slice(0, shown));
    if (shown < 60) await page.locator('article').last().scrollIntoViewIfNeeded();
  }
  await as('demo_3').post('also unseen');
  await button(page, '↑ 2 new posts').waitFor();
});

test('a private profile opens to a requester once accepted, and not to one who is declined', async () => {
  const asker = await open('/app/#/@demo_4', 'demo_5');
  await button(asker, 'Withdraw request').click();
  await button(asker.getByLabel('Profile'), 'Request').click();
  await button(asker, 'Withdraw request').waitFor();
  await asker.getByText('Only followers see these posts.').waitFor();
  await fanline(['status', '--wait'], {}, { cwd: folder, reject: true });

  const requests = (await open('/app/', 'demo_4')).getByLabel('Follow requests');
  await button(requests.locator('.person', { hasText: '@demo_5' }), 'Accept').click();
  await button(requests.locator('.person', { hasText: '@demo_6' }), 'Decline').click();
  await requests.waitFor({ state: 'detached' });

  await asker.reload();
  await asker.locator('article').first().waitFor();
  await asker.getByLabel('Account').selectOption('demo_6');
  await button(asker.getByLabel('Profile'), 'Request').waitFor();
  expect(await postTexts(asker)).toEqual([]);
});

test('a mute takes an account out of the feed, and a block hides its profile posts', async () => {
  await as('demo_6').post('about to be muted');
  await fanline(['status', '--wait'], {}, { cwd: folder, reject: true });
  const page = await open('/app/', 'demo_3');
  await page.locator('.me', { hasText: '@demo_3' }).waitFor();
  await page.locator('article', { hasText: 'about to be muted' }).getByRole('link').click();
  await button(page, 'Mute').click();
  await button(page, 'Unmute').waitFor();
  await page.getByRole('link', { name: '← Feed' }).click();
  await page.getByLabel('New post').waitFor();
  await page.locator('article').first().waitFor();
  expect(await postTexts(page)).not.toContain('about to be muted');

  await page.goBack();
  await button(page, 'Block').click();
  await page.getByText('You have blocked this account.').waitFor();
  expect(await postTexts(page)).toEqual([]);
});

test('GraphiQL runs the feed query and the subscription signed in', async () => {
  await as('demo_1').post('in_the_feed');
  const page = await open('/graphql');
  const result = page.getByRole('region', { name: 'Result Window' });
  await page.getByRole('region', { name: 'Operation Editor' }).getByText('hasNextPage').waitFor();
  await button(page, 'Run operation').click();
  await result.getByText('in_the_feed').waitFor();

  await button(page, 'Live').click();
  await page.getByRole('region', { name: 'Operation Editor' }).getByText('postAdded').waitFor();
  await button(page, 'Run operation').click();
  await untilSubscribed(1);
  await as('demo_2').post('in_a_notice');
  await result.getByText('in_a_notice').waitFor();
});
