import { Controller, Get, Headers, Res } from '@nestjs/common';
import { startHost, type Host } from '../support/host.js';
import { expectText, useBrowser } from './support/browser.js';
import { ConsolePage } from './support/console-page.js';

let host: Host;
let tokens: string[];

@Controller()
class SessionController {
  @Get('token')
  token(@Headers('cookie') cookie, @Res() response) {
    if (cookie === 'session=open') response.json({ token: tokens.shift() });
    else response.redirect('/login');
  }
}

beforeAll(async () => {
  host = await startHost({
    controllers: [SessionController],
    options: { console: { path: '/console', tokenUrl: '/token', signInUrl: '/login' } },
  });
});
afterAll(() => host.close());
const newPage = useBrowser();

it('trades the cookie for a token, and for another only when that is refused', async () => {
  const person = host.person();
  tokens = [host.person({ exp: 1 }).token, person.token, 'never asked for'];
  host.model.script('Hello.');
  const ui = new ConsolePage(await newPage(host.origin), person);
  await ui.page.context().addCookies([{ name: 'session', value: 'open', url: host.origin }]);
  await ui.page.goto('/console');
  await ui.ask('Hi');

  await expectText(ui.answer, 'Hello.');
  expect(tokens).toEqual(['never asked for']);
});

it('takes a redirect to mean that nobody is signed in', async () => {
  const page = await newPage(host.origin);
  await page.goto('/console');
  await expectText(page.getByRole('main'), 'Sign in to continue');
});
