import { gzipSync } from 'node:zlib';
import { expectText, expectValue } from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { useNotesHost } from './support/notes-host.js';

const host = useNotesHost({ console: { signInUrl: '/login' } });
const open = useConsole(host);

it('loads at most 260 kB gzipped at first, its font and Socket.IO included', async () => {
  let connecting;
  const ui = await open({
    prepare: (page) => {
      connecting = page.waitForEvent('websocket');
    },
  });
  await connecting;
  const urls = await ui.page.evaluate<string[]>(
    `document.fonts.ready.then(() => performance.getEntriesByType('resource').map(({ name }) => name))`,
  );
  const files = [...new Set([ui.page.url(), ...urls.filter((url) => url.includes('/console/'))])];
  const bodies = await Promise.all(files.map(async (url) => (await fetch(url)).arrayBuffer()));

  expect(files.map((url) => url.split('.').at(-1))).toEqual(
    expect.arrayContaining(['js', 'css', 'woff2']),
  );
  expect(bodies.reduce((sum, body) => sum + gzipSync(body).length, 0)).toBeLessThan(260_000);
});

it('offers the sign-in page, and then takes a token from sessionStorage', async () => {
  const ui = await open({ person: host.person(null) });
  expect(await ui.page.getByRole('link', { name: 'Sign in' }).getAttribute('href')).toBe('/login');

  await ui.page.evaluate(`sessionStorage['nest-assistant.token'] = '${host.person().token}'`);
  await ui.page.reload();
  await expectText(ui.page.getByRole('main'), 'How can I help?');
});

it('keeps the message when the session ends', async () => {
  const ui = await open();
  await ui.composer.waitFor();
  await ui.page.evaluate('localStorage.clear()');
  await ui.ask('A long thought');

  await expectText(ui.page.getByRole('main').getByRole('alert'), 'your session has ended');
  await ui.page.getByRole('main').getByRole('link', { name: 'Sign in' }).waitFor();
  await expectValue(ui.composer, 'A long thought');
});

it('shows unsent text only to who typed it', async () => {
  const ui = await open();
  await ui.composer.fill('For my eyes only');
  const signIn = async ({ token }) => {
    await ui.page.evaluate(`localStorage['nest-assistant.token'] = '${token}'`);
    await ui.page.reload();
  };
  await signIn(host.person());
  await expectValue(ui.composer, '');
  await signIn(ui.person);
  await expectValue(ui.composer, 'For my eyes only');
});

it('sends the division that the host has stored', async () => {
  let asked;
  await open({
    prepare: (page) => {
      asked = page.waitForRequest('**/status');
      return page.addInitScript(`localStorage['nest-assistant.division'] = 'north'`);
    },
  });
  expect((await asked).headers()['x-nh-activedivisionid']).toBe('north');
});

it('tells someone without access so', async () => {
  const ui = await open({ person: host.person({ permissions: [] }) });
  await expectText(ui.page.getByRole('main'), 'Your account has no access to the assistant.');
});

it('recovers when the server can be reached again', async () => {
  const ui = await open();
  await ui.page.route('**/status', (route) => route.abort());
  await ui.page.reload();
  await expectText(ui.page.getByRole('main'), 'The assistant cannot be reached.');

  await ui.page.unroute('**/status');
  await ui.button('Try again').click();
  await expectText(ui.page.getByRole('main'), 'How can I help?');
});

it('has a page for an address that leads nowhere', async () => {
  const ui = await open({ path: '/no/such/page' });
  await expectText(ui.page.getByRole('main'), 'Page not found');
});
