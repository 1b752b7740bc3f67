import { Controller, Get, Res } from '@nestjs/common';
import { startHost, type Host } from '../support/host.js';
import { eventually } from '../support/wait.js';
import { expectAccessible, expectText, useBrowser } from './support/browser.js';
import { ConsolePage } from './support/console-page.js';
import { exampleIn } from './support/doc-examples.js';

let host: Host;
let source: string | undefined;

@Controller()
class FrontEndController {
  @Get('token.js')
  module(@Res() response) {
    if (source === undefined) response.sendStatus(404);
    else response.type('js').send(source);
  }
}

beforeAll(async () => {
  host = await startHost({
    controllers: [FrontEndController],
    options: { console: { path: '/console', tokenModule: '/token.js', signInUrl: '/login' } },
  });
});
afterAll(() => host.close());
const newPage = useBrowser();

/** Like an SDK, it keeps a token until it is told to renew it. */
const sdkWith = (...tokens) => `
  const tokens = ${JSON.stringify(tokens)};
  window.renewals = 0;
  export default async ({ renew }) => {
    await new Promise((resolve) => setTimeout(resolve));
    if (renew) window.renewals += 1;
    return window.isSignedOut ? null : tokens[window.renewals];
  };`;

it('asks the callback for requests and for the hub, and has it renew a refused token once', async () => {
  const person = host.person();
  source = sdkWith(host.person({ exp: 1 }).token, person.token);
  host.model.script('Hello.');
  const ui = new ConsolePage(await newPage(host.origin), person);
  const frames: string[] = [];
  ui.page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => frames.push(String(payload))),
  );
  await ui.page.goto('/console');
  await ui.ask('Hi');

  await expectText(ui.answer, 'Hello.');
  await eventually(() => expect(frames.join()).toContain(person.token));
  expect(await ui.page.evaluate('renewals')).toBe(1);

  await ui.page.evaluate('isSignedOut = true');
  await ui.composer.fill('Still there?');
  await ui.button('Send').click();
  await expectText(ui.alert, 'You are not signed in');
});

it('asks someone to sign in when the callback has no token', async () => {
  source = sdkWith();
  const page = await newPage(host.origin);
  await page.goto('/console');
  await expectText(page.getByRole('main'), 'You are not signed in');
});

it.each([
  [
    'throws',
    `export default async () => { throw new Error('interaction_required'); };`,
    'interaction_required',
  ],
  ['gives no string', 'export default () => ({ accessToken: 1 });', 'must give a string'],
  ['is not the default export', 'export const token = () => null;', 'must be a function'],
])('says so, and offers to sign in, when the callback %s', async (_name, module, cause) => {
  source = module;
  const page = await newPage(host.origin);
  const logged: string[] = [];
  page.on('console', (message) => logged.push(message.text()));
  await page.goto('/console');
  await expectText(page.getByRole('main'), 'The application could not confirm who you are');
  expect(await page.getByRole('link', { name: 'Sign in' }).getAttribute('href')).toBe('/login');
  expect(logged.join()).toContain(cause);
});

it('tries again to load a module that did not come', async () => {
  source = undefined;
  const person = host.person();
  const ui = new ConsolePage(await newPage(host.origin), person);
  await ui.page.goto('/console');
  await expectText(ui.page.getByRole('main'), 'could not confirm who you are');
  await expectAccessible(ui.page);
  source = sdkWith(person.token);
  await ui.button('Try again').click();
  await ui.composer.waitFor();
});

it.each(['localStorage', 'msal'])(
  "signs in with the manual's example that has %s",
  async (words) => {
    const { token } = host.person();
    source = exampleIn('docs/console.md', words);
    const page = await newPage(host.origin);
    await page.addInitScript(`localStorage.setItem('accessToken', '${token}')`);
    const body = `export const scopes = [], msal = {
    initialize() {},
    getAllAccounts: () => [{}],
    acquireTokenSilent: async () => ({ accessToken: '${token}' }),
  };`;
    await page.route('**/auth.js', (route) =>
      route.fulfill({ body, contentType: 'text/javascript' }),
    );
    await page.goto('/console');
    await expectText(page.getByRole('main'), 'How can I help?');
  },
);
