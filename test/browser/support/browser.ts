import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { eventually } from '../../support/wait.js';
import { launchChromium } from './chromium.js';

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

/**
 * Gives the suite a way to open pages. Any test fails in which a page throws, violates its
 * Content-Security-Policy, opens an alert or asks another origin for something.
 */
export function useBrowser() {
  let browser: Browser;
  const incidents: string[] = [];

  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    // A route's handler that is still under way would fail when its page closes.
    const pages = browser.contexts().flatMap((context) => context.pages());
    await Promise.all(pages.map((page) => page.unrouteAll({ behavior: 'ignoreErrors' })));
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(incidents.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async (origin: string, options: BrowserContextOptions = {}) => {
    const context = await browser.newContext({
      baseURL: origin,
      locale: 'en-GB',
      reducedMotion: 'reduce',
      ...DESKTOP,
      ...options,
    });
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        incidents.push(`request to ${route.request().url()}`);
        return route.abort();
      },
    );
    await context.exposeFunction('reportIncident', (text) => incidents.push(text));
    await context.addInitScript(
      `addEventListener('securitypolicyviolation', (event) =>
        reportIncident(event.violatedDirective + ' blocked ' + event.blockedURI))`,
    );
    context.on('weberror', (error) => incidents.push(String(error.error())));
    context.on('dialog', (dialog) => {
      incidents.push(`dialog ${dialog.message()}`);
      return dialog.dismiss();
    });
    return context.newPage();
  };
}

export function expectText(locator: Locator, text: string) {
  return eventually(async () => expect(await locator.innerText()).toContain(text));
}

export function expectTexts(locator: Locator, texts: string[]) {
  return eventually(async () => expect(await locator.allInnerTexts()).toEqual(texts));
}

export function expectValue(locator: Locator, value: string) {
  return eventually(async () => expect(await locator.inputValue()).toBe(value));
}

export function expectFocus(locator: Locator) {
  return eventually(async () =>
    expect(await locator.evaluate((element) => element.matches(':focus'))).toBe(true),
  );
}

/** No serious finding of axe-core, and nothing that makes the page scroll sideways. */
export async function expectAccessible(page: Page) {
  if (await page.evaluate('typeof axe === "undefined"')) await page.evaluate(axe.source);
  // Preloading fetches the style sheets again, which a policy may forbid.
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect(serious).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(
    page.viewportSize().width,
  );
}
