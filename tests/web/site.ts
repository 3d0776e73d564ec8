import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readConfig, signToken } from '@fanline/platform';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { devParts } from '../../cli/src/demo/routes.ts';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startService } from '../../cli/src/service/service.ts';
import { useApp } from '../support/app.ts';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
const NO_BROWSER = `None of ${BROWSERS.join(', ')} is on PATH`;
const executablePath = BROWSERS.flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
).find((path) => existsSync(path));

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const DARK_PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };

/** The example app in Chromium, on a Fanline of the file's own. */
export function useSite(settings) {
  const app = useApp(settings);
  let browser, config;

  async function startServing() {
    const roles = ['gateway', 'users', 'posts', 'feed', 'activity'];
    app.services.site = await startService(config, roles, devParts(config));
  }

  beforeAll(async () => {
    if (!executablePath && process.env.CI) throw new Error(NO_BROWSER);
    if (!executablePath) return;
    config = readConfig({ ...app.settings, PORT: String(await freePort()), METRICS_PORT: '0' });
    [browser] = await Promise.all([
      chromium.launch({ executablePath, args: ['--disable-quic'] }),
      startServing(),
    ]);
  });
  afterAll(() => browser?.close());
  beforeEach(({ skip }) => skip(!executablePath, NO_BROWSER));

  /** Signed in as the first of the accounts. The test fails if the page logs an error or asks another host for anything. */
  async function open(accounts, path = '/', device = DESKTOP) {
    const origin = app.services.site.url;
    const context = await browser.newContext(device);
    const faults = [];
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const signIns = [accounts]
      .flat()
      .map(async ({ subject }) => ({ subject, token: await signToken(config, subject) }));
    await context.route('**/accounts.json', async (route) =>
      route.fulfill({ json: await Promise.all(signIns) }),
    );
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        faults.push(route.request().url());
        return route.abort();
      },
    );
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.stack));
    // The browser itself logs each request that a test has made fail.
    page.on(
      'console',
      (it) =>
        it.type() === 'error' &&
        !/net::ERR|WebSocket|status of 503/.test(it.text()) &&
        faults.push(it.text()),
    );
    await page.goto(`${origin}/app/#${path}`);
    await page.getByRole('heading', { level: 1 }).waitFor();
    return page;
  }

  async function whileDown(work) {
    await app.services.site.stop();
    try {
      await work();
    } finally {
      await startServing();
    }
  }

  /** Waits until the open pages have this many subscriptions. Home has two, and other screens one. */
  const listening = (count) => expect.poll(() => app.metric('fanline_subscriptions')).toBe(count);

  return { app, open, whileDown, listening };
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const main = (page) => page.getByRole('main');
export const postWith = (page, text) =>
  page.locator('article', { has: page.locator('.body > .written', { hasText: text }) });
export const postTexts = (page) => page.locator('article .body > .written').allTextContents();
export const expectPosts = (page, texts) => expect.poll(() => postTexts(page)).toEqual(texts);
export const goTo = (page, path) => page.evaluate((hash) => (location.hash = hash), path);

/** Hands the page's requests for one operation to `handle`, and returns the function that ends that. */
export async function intercept(page, operation, handle) {
  const route = (it) => {
    const { operationName = '', variables } = it.request().postDataJSON();
    return operationName.includes(operation) ? handle(it, variables) : it.fallback();
  };
  await page.route('**/graphql', route);
  return () => page.unroute('**/graphql', route);
}

/** What axe finds against WCAG 2.2 AA and its own best practices, and a page that is wider than the screen. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({
      rules: { 'target-size': { enabled: true } },
      resultTypes: ['violations'],
    });
    const isTooWide = document.documentElement.scrollWidth > innerWidth;
    return [
      ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      ...(isTooWide ? ['too wide'] : []),
    ];
  });
}
