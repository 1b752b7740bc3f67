import type { Page } from 'playwright-core';
import { expectText } from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { useNotesHost } from './support/notes-host.js';

const host = useNotesHost({ console: { signInUrl: '/login?next={returnTo}' } });
const withUrl = useNotesHost({ console: { signInUrl: '/login', tokenUrl: '/token' } });
const withModule = useNotesHost({ console: { tokenModule: '/token.js' } });
const open = useConsole(host);

const PLACE = '/inbox?a=%26b#c';

const serve = (page: Page, path: string, contentType: string, body: () => string) =>
  page.route(
    ({ pathname }) => pathname === path,
    (route) => route.fulfill({ contentType, body: body() }),
  );
const serveSignIn = (page: Page) =>
  serve(page, '/login', 'text/html', () => '<h1>Who are you?</h1>');

async function signInFrom(page: Page) {
  await page.getByRole('main').getByRole('link', { name: 'Sign in' }).click();
  await page.getByText('Who are you?').waitFor();
  return new URL(page.url()).searchParams.get('next');
}

const storeToken = (page: Page, token: string) =>
  page.evaluate(`localStorage['nest-assistant.token'] = '${token}'`);

/** The console's start, as a sign-in would open it. Gives the addresses that it went through. */
async function openStart(page: Page) {
  await page.addInitScript(
    `visited = []; navigation.onnavigate = (event) => visited.push(event.destination.url)`,
  );
  await page.goto('/console');
  await page.getByRole('navigation', { name: 'Chats' }).waitFor({ state: 'attached' });
  const visited = await page.evaluate<string[]>('visited');
  return visited.map((url) => url.replace(/^.*?\/console/, ''));
}

it('tells the sign-in page the place, and returns there once from the start', async () => {
  const { page } = await open({ person: host.person(null), path: PLACE, prepare: serveSignIn });
  expect(await signInFrom(page)).toBe(`/console${PLACE}`);

  // The first attempt fails.
  await page.goto('/console');
  await signInFrom(page);
  await storeToken(page, host.person().token);
  expect(await openStart(page)).toContain(PLACE);
  expect(await openStart(page)).not.toContain(PLACE);
});

it('returns to the chat in which the session ended, with the unsent text', async () => {
  host.model.script('Hello.');
  const ui = await open({ prepare: serveSignIn });
  await ui.ask('Hi');
  await expectText(ui.answer, 'Hello.');
  const chat = `/chats/${ui.conversationId}`;
  await storeToken(ui.page, 'expired');
  await ui.ask('Still there?');

  expect(await signInFrom(ui.page)).toBe(`/console${chat}`);
  await storeToken(ui.page, ui.person.token);
  expect(await openStart(ui.page)).toContain(chat);
  await expectText(ui.answer, 'Hello.');
  expect(await ui.composer.inputValue()).toBe('Still there?');
});

it('returns when the token comes from a URL', async () => {
  let token = null;
  const { page } = await open({
    node: withUrl,
    path: PLACE,
    prepare: (page) =>
      Promise.all([
        serveSignIn(page),
        serve(page, '/token', 'application/json', () => JSON.stringify({ token })),
      ]),
  });
  await signInFrom(page);
  token = withUrl.person().token;
  expect(await openStart(page)).toContain(PLACE);
});

it('returns when a token callback itself leaves for the sign-in page', async () => {
  let callback = `() => new Promise(() => location.assign('/login'))`;
  const { page } = await open({
    node: withModule,
    path: PLACE,
    prepare: (page) =>
      Promise.all([
        serveSignIn(page),
        serve(page, '/token.js', 'text/javascript', () => `export default ${callback}`),
      ]),
  });
  await page.getByText('Who are you?').waitFor();
  callback = `() => '${withModule.person().token}'`;
  expect(await openStart(page)).toContain(PLACE);
});

it("names the widget's page as it is by then, and never another host", async () => {
  const { page } = await open({ person: host.person(null), prepare: serveSignIn });
  const html = `<main><nest-assistant-chat sign-in-url="/login?next={returnTo}"></nest-assistant-chat></main>
    <script>document.querySelector('nest-assistant-chat').options = { baseUrl: '/api/assistant' }</script>
    <script type="module" src="/console/widget.js"></script>`;
  await serve(page, '/app', 'text/html', () => html);
  await page.goto('/app');
  await page.getByRole('link', { name: 'Sign in' }).waitFor();
  await page.evaluate(`history.pushState(null, '', location.origin + '//other.invalid/a?b#c')`);
  expect(await signInFrom(page)).toBe('/other.invalid/a?b#c');
});
