import { gzipSync } from 'node:zlib';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { thinking, TOKEN_LIMIT } from '../support/reasoning-model.js';
import { eventually, gate, never } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  expectValue,
  PHONE,
  useBrowser,
} from './support/browser.js';
import { ConsolePage } from './support/console-page.js';
import { prependHistory } from './support/long-history.js';
import { pausing, proposeNote, useNotesHost } from './support/notes-host.js';
import { expectSlowDoubleClickToApproveOne } from './support/slow-double-click.js';

const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'";

const host = useNotesHost();
const newPage = useBrowser();

/** The page sets its properties before the element is defined, and loads the widget twice. */
const files = (token: string) => ({
  'page.html': `<!doctype html>
    <html lang="en"><title>Apollo</title>
    <meta name="viewport" content="width=device-width">
    <link rel="stylesheet" href="page.css">
    <main><nest-assistant-chat></nest-assistant-chat></main><footer></footer>
    <script src="page.js"></script>
    <script type="module" src="/console/widget.js"></script>
    <script type="module" src="/console/widget.js?again"></script>`,
  'page.css': `body { margin: 0; text-transform: uppercase } button { display: none }
    main { --assistant-accent: rgb(0, 90, 60) }`,
  'page.js': `var chat = document.querySelector('nest-assistant-chat'), token = '${token}', ended = 0;
    chat.options = { baseUrl: '/api/assistant', token: () => token };
    chat.pageContext = async () => ({ route: location.pathname, entities: [{ type: 'project', id: 'p1' }] });
    addEventListener('assistant-turn-end', () => ended++);`,
});

async function open(prepare?: (page: Page) => unknown, options?: BrowserContextOptions) {
  const person = host.person();
  // Chromium takes a page that the test serves for a public one, and keeps it from local sockets.
  const page = await newPage(host.origin, { permissions: ['local-network-access'], ...options });
  for (const [name, body] of Object.entries(files(person.token))) {
    const contentType = `text/${name.split('.')[1].replace('js', 'javascript')}`;
    const headers = { 'Content-Security-Policy': POLICY };
    await page.route(`**/${name}`, (route) => route.fulfill({ body, contentType, headers }));
  }
  await prepare?.(page);
  await page.goto('/page.html');
  return new ConsolePage(page, person);
}

it('asks, edits and approves on a plain page, with its context, in at most 125 kB', async () => {
  const loaded = new Set<string>();
  const ui = await open((page) =>
    page.on('request', (request) => {
      const { pathname } = new URL(request.url());
      if (!/^\/(api|page)\b/.test(pathname)) loaded.add(pathname);
    }),
  );
  await ui.composer.waitFor();
  expect(await ui.page.evaluate('document.activeElement.tagName')).toBe('BODY');
  host.model.script(proposeNote(), 'Done ![x](https://leak.invalid) <b>now</b>');
  await ui.ask('Add a note');

  await ui.button('Approve').waitFor();
  expect(JSON.stringify(host.model.requests.at(-1))).toMatch(/user-screen.*\/page\.html.*p1/);
  await expectFocus(ui.composer);
  await ui.page.mouse.move(0, 0);
  const fill = `getComputedStyle(chat.shadowRoot.querySelector('.primary')).backgroundColor`;
  expect(await ui.page.evaluate(fill)).toBe('rgb(0, 90, 60)');
  await expectAccessible(ui.page);

  await ui.button('Edit').click();
  await expectFocus(ui.card().getByLabel('Note'));
  await ui.card().getByLabel('Note').fill('On Tuesday');
  await ui.page.evaluate(`document.querySelector('footer').append(chat)`);
  await ui.button('Approve with changes').click();
  await expectText(ui.answer, 'Image not shown: x');
  await expectText(ui.answer, '<b>now</b>');
  expect(host.notes).toEqual([{ text: 'On Tuesday', priority: 1, pinned: false }]);
  await eventually(async () => expect(await ui.page.evaluate('ended')).toBe(2));

  await ui.page.reload();
  await expectText(ui.card(), 'Approved and done');
  await ui.button('Chats').click();
  await ui.button('Add a note').hover();
  await ui.button('Delete: Add a note').click();
  await ui.page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await ui.page.getByText('Your chats will appear here.').waitFor();

  expect([...loaded]).toEqual(['/console/widget.js']);
  const script = await (await fetch(`${host.origin}/console/widget.js`)).arrayBuffer();
  expect(gzipSync(script).length).toBeLessThanOrEqual(125_000);
});

it("sends the browser's time zone with any page context, unless that names one", async () => {
  const ui = await open(undefined, { timezoneId: 'Asia/Tokyo' });
  for (const [pageContext, sent] of [
    ["() => ({ route: '/a' })", { route: '/a', timeZone: 'Asia/Tokyo' }],
    ['undefined', { timeZone: 'Asia/Tokyo' }],
    ["() => ({ timeZone: 'Europe/Oslo' })", { timeZone: 'Europe/Oslo' }],
  ] as const) {
    host.model.script(`Noted: ${JSON.stringify(sent)}`);
    await ui.page.evaluate(`void (chat.pageContext = ${pageContext})`);
    const request = ui.page.waitForRequest('**/messages');
    await ui.ask('Tomorrow at nine');
    expect((await request).postDataJSON().clientContext).toEqual(sent);
    await expectText(ui.answer, JSON.stringify(sent));
  }
});

it('shows in Dutch that the model thinks, and that its answer was cut off', async () => {
  const thought = gate();
  host.model.script(thinking(thought.opened, 'De risico’s zijn', TOKEN_LIMIT));
  const ui = await open();
  await ui.ask('Wat zijn de risico’s?');
  await ui.page.evaluate(`chat.lang = 'nl'`);
  const answer = ui.page.getByRole('article', { name: 'Assistent' });
  await expectTexts(answer, ['Denkt na…']);
  await expectAccessible(ui.page);
  thought.open();
  await expectText(answer, 'De risico’s zijn\n\nDit antwoord is afgebroken');
});

it('approves one proposal with a slow double click, though the next takes its place', async () => {
  const ui = await open((page) => page.clock.install());
  await expectSlowDoubleClickToApproveOne(host, ui);
});

it('keeps unsent text with the page on which it was typed, until it is asked for', async () => {
  const ui = await open();
  await ui.composer.fill('For Apollo');
  await ui.page.evaluate(`history.pushState(null, '', '/borealis')`);
  await expectValue(ui.composer, '');
  await ui.composer.fill('For Borealis');
  await ui.page.goBack();
  await expectValue(ui.composer, 'For Apollo');

  // This page changes its project without any sign of it, while the field keeps the focus.
  await ui.page.evaluate(`var project = 'p1';
    chat.pageContext = () => ({ route: location.pathname, entities: [{ type: 'project', id: project }] })`);
  await ui.page.evaluate(`project = 'p2'`);
  await ui.page.keyboard.press('Enter');
  await expectValue(ui.composer, '');
  await expectAccessible(ui.page);
  expect((await ui.person.client.listConversations()).total).toBe(0);

  host.model.script('Noted.');
  await ui.button('Bring it here').click();
  await ui.page.keyboard.press('Enter');
  await expectText(ui.answer, 'Noted.');
  expect(JSON.stringify(host.model.requests.at(-1))).toMatch(/user-screen.*p2/);
});

it('lets go of the hub when it is removed, and goes on where it was when put back', async () => {
  const rest = gate();
  host.model.script(pausing('First half, ', rest.opened, 'second half.'));
  const sockets = [];
  const ui = await open((page) => page.on('websocket', (socket) => sockets.push(socket)));
  await ui.ask('Go');
  await expectText(ui.answer, 'First half,');
  await ui.composer.fill('And then');
  await eventually(() => expect(sockets).toHaveLength(1));

  await ui.page.evaluate('chat.remove()');
  await eventually(() => expect(sockets[0].isClosed()).toBe(true));
  rest.open();
  await ui.page.evaluate('chat.options = { ...chat.options }; document.body.append(chat)');
  await expectText(ui.answer, 'First half, second half.');
  await expectValue(ui.composer, 'And then');
});

it('outlasts an expired token and a failing page context, in Dutch on a dark phone', async () => {
  const ui = await open(undefined, PHONE);
  await ui.composer.fill('Hallo');
  await ui.page.evaluate(`token = 'expired';
    chat.pageContext = () => { throw new Error('The page is broken.') };
    chat.lang = 'nl';
    chat.setAttribute('theme', 'dark');
    chat.setAttribute('sign-in-url', '/login')`);
  const send = ui.page.locator('.send');
  await send.click();
  await ui.page.locator('.notice a[href="/login"]').waitFor();
  await expectText(ui.page.getByRole('heading'), 'Waarmee kan ik');
  const scheme = `getComputedStyle(chat.shadowRoot.firstElementChild).colorScheme`;
  expect(await ui.page.evaluate(scheme)).toBe('dark');
  await expectAccessible(ui.page);

  host.model.script('Dag.');
  await ui.page.evaluate(`token = '${ui.person.token}'`);
  await send.click();
  await expectTexts(ui.page.locator('article p'), ['Hallo', 'Dag.']);
});

it('changes only the message that a delta belongs to, among 500', async () => {
  const second = gate();
  host.model.script(async function* () {
    yield* pausing('One, ', second.opened, 'two')();
    await never();
  });
  const ui = await open((page) => prependHistory(page, 498));
  await ui.ask('Count');
  const answer = ui.page.locator('article').nth(499);
  await expectText(answer, 'One,');

  await ui.page.evaluate(`var changes = [];
    new MutationObserver((records) => changes.push(...records)).observe(
      chat.shadowRoot.querySelector('.messages'),
      { subtree: true, childList: true, attributes: true, characterData: true })`);
  second.open();
  await expectText(answer, 'One, two');
  expect(await ui.page.evaluate('changes.map(({ target }) => target.data)')).toEqual(['One, two']);
  await ui.page.locator('.stop').click();
  await expectText(answer, 'Stopped');
});

it('forgets a person when it is given the token of another, or none', async () => {
  const ui = await open();
  const signIn = (token) =>
    ui.page.evaluate(`chat.options = ${JSON.stringify({ baseUrl: '/api/assistant', token })}`);
  const secret = ui.page.getByText('The safe is behind the clock.');
  await signIn(ui.person.token);
  host.model.script('The safe is behind the clock.');
  await ui.ask('Where is the safe?');
  await secret.waitFor();

  await signIn(host.person().token);
  await ui.page.getByText('How can I help?').waitFor();
  await signIn(ui.person.token);
  await secret.waitFor();
  await signIn('');
  await secret.waitFor({ state: 'detached' });
});
