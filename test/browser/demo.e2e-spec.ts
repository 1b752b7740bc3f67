import { startDemo } from '../support/demo.js';
import { DESKTOP, expectAccessible, expectText, PHONE, useBrowser } from './support/browser.js';
import { ConsolePage } from './support/console-page.js';

let demo;
beforeAll(async () => {
  demo = await startDemo();
}, 120_000);
afterAll(() => demo?.close());
const newPage = useBrowser();

const pick = (page, name) => page.getByRole('button', { name: new RegExp(`^${name}`) }).click();

it('takes a newcomer from picking a person to an approved note', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await expectText(page.getByRole('complementary'), 'not a language model');
  await pick(page, 'Lead');
  await page.getByRole('link', { name: 'Open the assistant' }).click();

  const ui = new ConsolePage(page, undefined);
  await expectText(page.getByRole('complementary', { name: 'Notice' }), 'not a language model');
  await ui.ask('Tell me about Apollo');
  await expectText(ui.answer, 'active');
  await ui.ask('Add a note to Apollo: kick-off is on Monday');
  await ui.button('Approve').click();
  await expectText(ui.answer, 'Approved and done');

  await page.getByRole('link', { name: 'Back to the application' }).click();
  const apollo = page
    .getByRole('listitem')
    .filter({ has: page.getByRole('heading', { name: 'Apollo' }) });
  await expectText(apollo, 'kick-off is on Monday');
});

it('asks which project is meant, and reports an export in that chat', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await pick(page, 'Lead');
  await page.getByRole('heading', { name: 'Apollo' }).waitFor();
  const ui = new ConsolePage(await page.context().newPage(), undefined);
  await ui.page.goto('/console');
  await ui.ask('Add a note: call the supplier');
  await ui.button('Apollo').click();
  await ui.button('Approve').waitFor();

  await page.getByRole('button', { name: 'Export projects' }).click();
  await expectText(page.getByRole('status'), 'The export has started.');
  await expectText(ui.applicationMessages, 'From the application');
});

it('has a reported issue approved by someone other than its reporter', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await pick(page, 'Lead');
  const apollo = page.locator('#p1');
  await apollo.getByRole('textbox').fill('Sign-in <b>fails</b>');
  await apollo.getByRole('button', { name: 'Report' }).click();
  await expectText(apollo, 'another approver has to decide');
  expect(await apollo.getByRole('button', { name: 'Approve' }).count()).toBe(0);

  await page.getByRole('button', { name: 'Switch person' }).click();
  await pick(page, 'Deputy');
  await apollo.getByRole('button', { name: 'Approve' }).waitFor();
  await expectAccessible(page);
  await apollo.getByRole('button', { name: 'Approve' }).click();
  await expectText(apollo.locator('.badge'), 'On hold');
  const { body } = await demo.request('GET', 'projects/p1', await demo.login('lead'));
  expect(body).toMatchObject({ status: 'on-hold', version: 2 });
});

it('shows each person what is theirs', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await pick(page, 'Outsider');
  await expectText(page.getByRole('main'), 'This person has no projects.');

  await page.getByRole('button', { name: 'Switch person' }).click();
  await pick(page, 'Guest');
  await page.getByRole('link', { name: 'Open the assistant' }).click();
  await expectText(page.getByRole('main'), 'No access');
});

it.each([
  ['light', DESKTOP],
  ['dark', PHONE],
] as const)('has no serious accessibility finding in %s', async (colorScheme, device) => {
  const page = await newPage(demo.origin, { colorScheme, ...device });
  await page.goto('/');
  await page.getByRole('heading', { name: 'Pick a person' }).waitFor();
  await expectAccessible(page);
  await pick(page, 'Lead');
  await page.getByRole('heading', { name: 'Apollo' }).waitFor();
  await expectAccessible(page);
});
