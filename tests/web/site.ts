import { signToken } from '@fanline/platform';
import { beforeAll, expect } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { useApp } from '../support/app.ts';
import { useBrowser } from '../support/browser.ts';
import { launchDev } from '../support/dev-server.ts';

/** The example app in Chromium, on a Fanline of the file's own. */
export function useSite(settings) {
  const app = useApp(settings);
  const newProfile = useBrowser();
  let PORT;

  async function startServing() {
    app.services.site = await launchDev(app, { PORT });
  }

  beforeAll(async () => {
    PORT = String(await freePort());
    await startServing();
  });

  /** Signed in as the first of the accounts. */
  async function open(accounts, path = '/', device = {}) {
    const context = await newProfile(app.services.site.url, device);
    const signIns = [accounts]
      .flat()
      .map(async ({ subject }) => ({ subject, token: await signToken(app.config, subject) }));
    await context.route('**/accounts.json', async (route) =>
      route.fulfill({ json: await Promise.all(signIns) }),
    );
    const page = await context.newPage();
    await page.goto(`/app/#${path}`);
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
