import { signToken } from '@fanline/platform';
import { expect } from 'vitest';
import { useApp } from '../support/app.ts';
import { useBrowser } from '../support/browser.ts';

export const SETTINGS = { CONSOLE: 'on', LOG_LEVEL: 'silent', MEDIA_ORIGINS: '*' };

export const heading = (page) => page.getByRole('heading', { level: 1 });
export const rows = (page, name) => page.getByRole('list', { name, exact: true }).getByRole('listitem');
export const focused = (page) => page.locator(':focus');

export async function signIn(page, credential) {
  await page.getByLabel('Staff token or service key').fill(credential);
  await page.keyboard.press('Enter');
}

/** An app with the console and a browser for the tests of a file. `open` signs in as the staff member `agent`. */
export function useConsole(settings = {}) {
  const app = useApp({ ...SETTINGS, ...settings }, { split: false });
  const newProfile = useBrowser();
  const staffToken = () => signToken(app.config, 'agent', { admin: true });

  async function open(screen, { url } = app.services.gateway, { signedOut, ...options } = {}) {
    const page = await (await newProfile(url, options)).newPage();
    // Time passes as usual, and a test can skip the wait for the next refresh.
    await page.clock.install();
    page.unanswered = new Set();
    page.on('request', (request) => request.resourceType() === 'fetch' && page.unanswered.add(request));
    for (const end of ['requestfinished', 'requestfailed'])
      page.on(end, (request) => page.unanswered.delete(request));
    await page.goto(`/console#/${screen}`);
    if (!signedOut) await signIn(page, await staffToken());
    return page;
  }

  return { app, newProfile, staffToken, open };
}

/** Polls the element's text, and meanwhile brings on the screen's next refresh, unless that would time out a request. */
export const expectRefreshed = (page, locator) =>
  expect.poll(async () => {
    if (page.unanswered.size === 0) await page.clock.runFor(5000);
    return String(await locator.allTextContents());
  });
