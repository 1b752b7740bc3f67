import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Page } from 'playwright-core';

/** Chromium takes a page that the test serves for a public one, and keeps it from local sockets. */
export const EXAMPLE_PAGE = { permissions: ['local-network-access'] };

/** The fenced examples of a Markdown page, such as `docs/widget.md`. */
export function examplesIn(path: string) {
  const fences = readFileSync(path, 'utf8').matchAll(/^```(\w+)\n(.*?)^```$/gms);
  return [...fences].map(([, language, code]) => ({ language, code }));
}

/** The code of the one example on that page which has these words. */
export function exampleIn(path: string, words: string): string {
  const found = examplesIn(path).filter(({ code }) => code.includes(words));
  if (found.length !== 1) throw new Error(`${found.length} examples in ${path} have "${words}".`);
  return found[0].code;
}

/** Makes one script of a module that imports the built package, as a host's bundler would. */
export async function bundle(source: string, language: 'ts' | 'tsx' = 'tsx'): Promise<string> {
  const script = 'test/browser/support/bundle-example.js';
  const running = promisify(execFile)(process.execPath, [script, language], { maxBuffer: 2 ** 26 });
  running.child.stdin.end(source);
  return (await running).stdout;
}

interface Example {
  /** From `bundle`. */
  script?: string;
  html?: string;
  css?: string;
  /** What the example takes for granted, such as `{ session: { token } }`. Only JSON. */
  globals?: Record<string, unknown>;
  lang?: string;
}

/** Opens a page at `/example` with the example in it. Every address below that gives the same page. */
export async function openExample(page: Page, example: Example): Promise<void> {
  const { script = '', html = '<div id="root"></div>', css = '', globals, lang = 'en' } = example;
  const body = `<!doctype html>
    <html lang="${lang}"><meta charset="utf-8"><title>Example</title>
    <meta name="viewport" content="width=device-width">
    <style>${css}</style>
    <script>Object.assign(window, ${JSON.stringify(globals ?? {})})</script>
    <main>${html}</main>
    <script type="module" src="/example.js"></script>`;
  await page.route('**/example.js', (route) =>
    route.fulfill({ body: script, contentType: 'text/javascript' }),
  );
  await page.route(
    ({ pathname }) => /^\/example(\/|$)/.test(pathname),
    (route) => route.fulfill({ body, contentType: 'text/html' }),
  );
  await page.goto('/example');
}
