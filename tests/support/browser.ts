import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
const NO_BROWSER = `None of ${BROWSERS.join(', ')} is on PATH`;
const executablePath = BROWSERS.flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
).find((path) => existsSync(path));

// Chromium reads only the last --disable-features, so Playwright's own are repeated here. Several stop calls to Google.
const OFF_IN_PLAYWRIGHT =
  `AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay
  HttpsFirstBalancedModeAutoEnable MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView TcpPortRandomizationWin
  ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect OptimizationHints NetworkTimeServiceQuerying
  AimEnabled PreconnectToSearch`.split(/\s+/);
// Each new window would load the address bar's two popups, for about a second of CPU.
const POPUPS = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup'];

const CHROMIUM_ARGS = ['--disable-quic', `--disable-features=${[...OFF_IN_PLAYWRIGHT, ...POPUPS].join()}`];

const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

// Chromium logs these for each refused request and each lost socket, which some tests cause.
const NETWORK_NOISE = /^(Failed to load resource|WebSocket connection to)/;

/**
 * One Chromium for the tests of a file, which are skipped if there is none, except in CI. It gives a function that makes
 * a browser profile for the current test. That test fails if a page logs an error or asks another origin for anything.
 */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    if (!executablePath && process.env.CI) throw new Error(NO_BROWSER);
    if (executablePath) browser = await chromium.launch({ executablePath, args: CHROMIUM_ARGS });
  });
  beforeEach(({ skip }) => skip(!executablePath, NO_BROWSER));
  afterAll(() => browser?.close());

  return async (origin, { expectedError, ...options } = {}) => {
    const context = await browser.newContext({ baseURL: origin, viewport: DESKTOP, ...options });
    context.setDefaultTimeout(60_000);
    const faults = [];
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        faults.push(route.request().url());
        return route.abort();
      },
    );
    context.on('weberror', (fault) => faults.push(fault.error()));
    context.on('console', (message) => {
      const isExpected = [NETWORK_NOISE, expectedError].some((pattern) => pattern?.test(message.text()));
      if (message.type() === 'error' && !isExpected) faults.push(message.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return context;
  };
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });

/** Polls the element's text, for a matcher to follow. */
export const expectText = (locator) => expect.poll(() => locator.textContent());

/** All that the browser keeps for the origin, as one text. */
export const storedBy = async (page) =>
  JSON.stringify([
    await page.context().storageState({ indexedDB: true }),
    await page.evaluate(() => [Object.entries(sessionStorage), history.state, location.href]),
  ]);

/**
 * What axe finds against WCAG 2.2 AA and its own best practices, and whether the page is wider than the window: on a
 * desktop in the light, and on a phone in the dark.
 */
export async function accessFaults(page, scope = 'html') {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const faults = [];
  for (const [colorScheme, size] of Object.entries({ dark: PHONE, light: DESKTOP })) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(size)]);
    const found = await page.evaluate(async (selector) => {
      // A page may follow the scheme by script, and with a transition.
      await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      for (const animation of document.getAnimations())
        if (animation instanceof CSSTransition) animation.finish();
      const { violations } = await window.axe.run(selector, {
        rules: { 'target-size': { enabled: true } },
        resultTypes: ['violations'],
        preload: false,
      });
      return [
        ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the window'] : []),
      ];
    }, scope);
    faults.push(...found.map((fault) => `${colorScheme}: ${fault}`));
  }
  return faults;
}
