import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { Client } from '../support/client.ts';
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

const subscriptions = async () =>
  Number(/^fanline_subscriptions (\d+)$/m.exec(await (await fetch(metricsUrl)).text())?.[1]);
const untilSubscribed = (count) => expect.poll(subscriptions).toBe(count);

afterEach(async () => {
  if (!browser) return;
  await Promise.all(browser.contexts().map((context) => context.close()));
  await untilSubscribed(0);
});

/** The test fails if the page logs an error or asks another host for anything. */
async function open(path) {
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
  return page;
}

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
