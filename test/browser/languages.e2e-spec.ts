import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { eventually, gate } from '../support/wait.js';
import { expectAccessible, expectText, expectTexts, PHONE, useBrowser } from './support/browser.js';
import { bundle, EXAMPLE_PAGE, exampleIn, openExample } from './support/doc-examples.js';
import { useNotesHost } from './support/notes-host.js';

const POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'";
const DOCS = 'docs/languages.md';

const host = useNotesHost({
  dictionaries: {
    it: JSON.parse(exampleIn(DOCS, 'Come posso')),
    he: { chat: { greeting: '<b>שלום</b> &amp; **כולם**' } },
  },
});
const newPage = useBrowser();

/** Notes each heading that the console or the widget ever shows, however briefly. */
const WATCH_HEADINGS = `window.headings = new Set();
  const watch = (root) => {
    new MutationObserver(() => root.querySelectorAll('h1, h2').forEach(({ textContent }) => headings.add(textContent)))
      .observe(root, { subtree: true, childList: true, characterData: true });
    return root;
  };
  watch(document);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) { return watch(attachShadow.call(this, options)) };`;

const headingsOf = (page: Page) => page.evaluate('[...headings]');

/** A page with its own copy of the widget. */
async function openWidget({
  html = '<nest-assistant-chat></nest-assistant-chat>',
  token = `() => '${host.person().token}'`,
  pageLang = 'en',
  prepare = undefined,
  ...options
}) {
  const page = await newPage(host.origin, { ...EXAMPLE_PAGE, ...options });
  const files = {
    'page.html': `<!doctype html><html lang="${pageLang}"><meta charset="utf-8"><title>Page</title><main>${html}</main>
      <script src="page.js"></script><script type="module" src="copy.js"></script>`,
    'page.js': `var chat = document.querySelector('nest-assistant-chat');
      chat.options = { baseUrl: '/api/assistant', token: ${token} };`,
    'copy.js': readFileSync('dist/widget/widget.js', 'utf8'),
  };
  for (const [name, body] of Object.entries(files)) {
    const contentType = name.endsWith('.js') ? 'text/javascript' : 'text/html';
    const headers = { 'Content-Security-Policy': POLICY };
    await page.route(`**/${name}`, (route) => route.fulfill({ body, contentType, headers }));
  }
  await page.addInitScript(WATCH_HEADINGS);
  await prepare?.(page);
  await page.goto('/page.html');
  return page;
}

async function openConsole(person, { stored = {}, ...options }: any = {}) {
  const localStorage = Object.entries<string>({
    'nest-assistant.token': person.token,
    ...stored,
  }).map(([name, value]) => ({ name, value }));
  const storageState = { cookies: [], origins: [{ origin: host.origin, localStorage }] };
  const page = await newPage(host.origin, { storageState, ...options });
  await page.goto('/console');
  return page;
}

it('shows the language chosen in the console in a widget elsewhere, and no other before it', async () => {
  const person = host.person();
  const first = await openConsole(person);
  await first.getByRole('button', { name: 'Preferences' }).click();
  await expectTexts(first.getByLabel('Language').locator('option'), [
    'Automatic',
    'English',
    'Deutsch (translated by AI)',
    'Español (translated by AI)',
    'Français (translated by AI)',
    'Nederlands',
    'Italiano',
    'עברית',
  ]);
  await first.getByLabel('Language').selectOption('es');
  await first.getByRole('button', { name: 'Save' }).click();
  await first.getByRole('button', { name: 'Preferencias' }).waitFor();

  const page = await openWidget({ token: `'${person.token}'`, pageLang: 'nl' });
  await page.getByRole('textbox', { name: 'Mensaje' }).waitFor();
  expect(await headingsOf(page)).toEqual(['¿En qué puedo ayudarle?']);

  await page.evaluate(`chat.lang = 'it'`);
  await expectText(page.getByRole('heading'), 'Come posso aiutarti?');
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  expect(await headingsOf(page)).toHaveLength(2);
});

it.each([
  ['is signed out', 'undefined', 'Melden Sie sich an, um fortzufahren'],
  ['can be given no token', '() => { throw new Error() }', 'Der Assistent wurde nicht geladen'],
])("speaks the element's language to someone who %s", async (_case, token, heading) => {
  const page = await openWidget({ html: exampleIn(DOCS, '<nest-assistant-chat'), token });
  await eventually(async () => expect(await headingsOf(page)).toEqual([heading]));
});

it('follows a preference that the application has set', async () => {
  const person = host.person();
  const page = await newPage(host.origin, EXAMPLE_PAGE);
  const script = await bundle(`${exampleIn(DOCS, 'setPreferences')}
    await import('nest-assistant/widget');
    const options = { baseUrl: '/api/assistant', token: session.token };
    document.body.append(Object.assign(document.createElement('nest-assistant-chat'), { options }));`);
  await openExample(page, { script, globals: { session: { token: person.token } } });
  await expectText(page.getByRole('heading'), 'Comment puis-je vous aider');
});

it('shows English when the dictionary fails, and while it is late', async () => {
  const failing = await openWidget({
    pageLang: 'de',
    prepare: (page) => page.route('**/dictionary?*', (route) => route.abort()),
  });
  await expectText(failing.getByRole('heading'), 'How can I help?');

  const [asked, arrival] = [gate(), gate()];
  const late = await openWidget({
    pageLang: 'de',
    async prepare(page: Page) {
      await page.clock.install();
      await page.route('**/dictionary?*', async (route) => {
        asked.open();
        await arrival.opened;
        await route.continue();
      });
    },
  });
  await asked.opened;
  await late.clock.fastForward(4_000);
  await expectText(late.getByRole('heading'), 'How can I help?');
  arrival.open();
  await expectText(late.getByRole('heading'), 'Wie kann ich helfen?');
});

it('mirrors the console and the widget for a right-to-left dictionary, whose text stays text', async () => {
  const page = await openConsole(host.person(), { locale: 'he-IL' });
  await page.getByRole('heading', { name: '<b>שלום</b> &amp; **כולם**' }).waitFor();
  const side = await page.locator('.side').boundingBox();
  expect(side.x + side.width).toBe(page.viewportSize().width);
  await expectAccessible(page);

  const widget = await openWidget({ locale: 'he', pageLang: '', ...PHONE });
  await widget.locator('.widget[dir=rtl][lang=he]').waitFor();
});

it("names the application as a whole, and the tab, in the person's language", async () => {
  const page = await openConsole(host.person({ permissions: ['assistant', 'admin'] }), {
    locale: 'de',
  });
  await page.goto('/console/threads/nh-system/global');
  await page.getByRole('heading', { name: 'Die Anwendung' }).waitFor();
  expect(await page.title()).toBe('Assistent');
});

it('keeps a language that was chosen on the device, and saves it with the preferences', async () => {
  const person = host.person();
  const page = await openConsole(person, { stored: { 'nest-assistant.language': 'nl' } });
  await page.getByRole('button', { name: 'Voorkeuren' }).click();
  await page.getByRole('button', { name: 'Opslaan' }).click();
  await eventually(async () => expect((await person.client.getPreferences()).language).toBe('nl'));
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await page.getByRole('button', { name: 'Voorkeuren' }).click();
  await page.getByLabel('Taal').selectOption('Automatisch');
  await page.getByRole('button', { name: 'Opslaan' }).click();
  await page.getByRole('button', { name: 'Preferences' }).waitFor();
});
