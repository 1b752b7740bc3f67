import { startDemo } from '../support/demo.js';
import {
  DESKTOP,
  expectAccessible,
  expectText,
  expectValue,
  PHONE,
  useBrowser,
} from './support/browser.js';
import { ConsolePage } from './support/console-page.js';

let demo;
beforeAll(async () => {
  demo = await startDemo();
}, 120_000);
afterAll(() => demo?.close());
const newPage = useBrowser();

const pick = (page, name) => page.getByRole('button', { name: new RegExp(`^${name}`) }).click();
const openApollo = (page) => page.getByRole('link', { name: /^Apollo/ }).click();
const region = (page, name) => page.getByRole('region', { name });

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
  await openApollo(page);
  await expectText(region(page, 'Notes'), 'kick-off is on Monday');
});

it('asks which project is meant, and reports an export in that chat', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await pick(page, 'Lead');
  await page.getByRole('heading', { name: 'Your projects' }).waitFor();
  const ui = new ConsolePage(await page.context().newPage(), undefined);
  await ui.page.goto('/console');
  await ui.ask('Add a note: call the supplier');
  await ui.button('Apollo').click();
  await ui.button('Approve').waitFor();

  await page.getByRole('button', { name: 'Export projects' }).click();
  await expectText(page.getByRole('status'), 'The export has started.');
  await expectText(ui.applicationMessages, 'From the application');
});

it("consults Triage from a project's page, to approve one proposal and leave the next", async () => {
  const page = await newPage(demo.origin);
  await page.goto('/project.html?id=p2');
  await pick(page, 'Lead');
  const ui = new ConsolePage(page, undefined);
  const inCard = (name) => ui.card().last().getByRole('button', { name, exact: true });
  await ui.button('Ask Triage about this project').click();
  await expectText(ui.card(), 'Borealis is on hold, and nothing blocks it.');
  await expectAccessible(page);
  await inCard('Approve').click();
  await expectText(ui.card(), 'Approved and done');
  await expectText(region(page, 'Notes'), 'Checked by Triage');

  await ui.button('Send').waitFor();
  await ui.ask('Ask Triage about it');
  await inCard('Leave for approvers').click();
  await expectText(ui.card().last(), 'It went to the approvers’ inbox.');
  const proposals = region(page, 'Open proposals');
  await proposals.getByText('someone else has to decide').waitFor();

  await page.getByRole('button', { name: 'Switch person' }).click();
  await pick(page, 'Deputy');
  await proposals.getByRole('button', { name: 'Reject' }).click();
  await proposals.locator('form .danger').click();
  await proposals.getByText('Nothing waits for a decision.').waitFor();
  expect(await ui.questions.count()).toBe(0);
});

it('has a reported issue approved by someone other than its reporter', async () => {
  const page = await newPage(demo.origin, { colorScheme: 'dark', ...PHONE });
  await page.goto('/');
  await pick(page, 'Lead');
  await page.getByRole('link', { name: /^Set an agent to work/ }).click();
  await page.getByLabel('Report an issue').fill('Sign-in <b>fails</b>');
  await page.getByRole('button', { name: 'Report' }).click();
  const proposals = region(page, 'Open proposals');
  await proposals.getByText('someone else has to decide').waitFor();
  expect(await proposals.getByRole('button').count()).toBe(0);

  await page.getByRole('button', { name: 'Switch person' }).click();
  await pick(page, 'Deputy');
  await proposals.getByRole('button', { name: 'Approve' }).waitFor();
  await expectAccessible(page);
  await proposals.getByRole('button', { name: 'Approve' }).click();
  await expectText(page.locator('#status'), 'On hold');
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
  await page.getByRole('heading', { name: 'What to try' }).waitFor();
  await expectAccessible(page);
});

it('has a librarian who cites the help centre, reads a file and remembers, and an administrator who adds to it', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/');
  await pick(page, 'Admin');
  await page.getByRole('heading', { name: 'Your projects' }).waitFor();
  const ui = new ConsolePage(page, undefined);
  const main = page.getByRole('main');
  const field = (name) => page.getByLabel(name, { exact: true });
  const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
  const create = async (text) => {
    await ui.button('New document').click();
    await field('Title').fill('Parking <b>permits</b>');
    await field('Text').fill(text);
    await confirm('Create');
  };
  await page.goto('/console/admin/documents');
  await create('Permits are free.');
  await expectText(main, 'parking-b-permits-b');
  await create('Permits are at the front desk.');
  await expectText(ui.alert, 'Someone else saved this');
  await confirm('Save mine on top');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await field('Question').fill('Where do I get a permit?');
  await expectText(main, 'Permits are at the front desk.');
  await expectAccessible(page);

  const askLibrarian = async (text) => {
    await page.goto('/console');
    await page.getByRole('radio', { name: /Librarian/ }).check();
    await ui.ask(text);
  };
  await askLibrarian('Remember that I work in Tromsø');
  await expectText(ui.answer, 'I will remember that.');
  await askLibrarian('What do you know about me?');
  await expectText(ui.answer, 'I work in Tromsø');
  await ui.button('Send').waitFor();
  await ui.ask('Where do I get a permit?');
  await expectText(ui.answer, 'Parking <b>permits</b>');
  await ui.button('Send').waitFor();
  await page.locator('input[type=file]').setInputFiles([
    { name: 'costs.csv', mimeType: 'text/csv', buffer: Buffer.from('code;sum\r\n007;1,50') },
    { name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('A long log.\n'.repeat(5000)) },
  ]);
  await ui.ask('What is in these?');
  await expectText(ui.answer, '007;1,50');
  await expectText(ui.answer, 'A long log.');

  await page.goto('/console/admin/documents');
  const row = page.getByRole('listitem', { name: /^Parking/ });
  await row.getByRole('button', { name: 'Edit' }).click();
  await field('Link').fill('javascript:alert(1)');
  await confirm('Save changes');
  await page.locator('[aria-invalid=true]').waitFor();
  await confirm('Cancel');
  await row.getByRole('button', { name: 'Delete' }).click();
  await confirm('Delete');
  await row.waitFor({ state: 'detached' });
});

it('returns from picking a person to the page that was asked for, and to no other site', async () => {
  const page = await newPage(demo.origin);
  await page.goto('/console/threads?a=b#c');
  await page.getByRole('link', { name: 'Sign in' }).click();
  await pick(page, 'Lead');
  await page.waitForURL('/console/threads?a=b#c');

  await page.evaluate('localStorage.clear()');
  await page.goto('/?returnTo=//other.invalid/a');
  await pick(page, 'Lead');
  await page.getByRole('heading', { name: 'Your projects' }).waitFor();
});

it("draws a project itself, and lets the assistant work a project's page", async () => {
  const page = await newPage(demo.origin);
  await page.goto('/project.html?id=p1');
  await pick(page, 'Lead');
  const ui = new ConsolePage(page, undefined);
  const title = page.getByRole('heading', { level: 1 }).first();
  await ui.ask('Tell me about Apollo');
  await expectText(page.locator('[data-tool="projects.get"]'), 'Apollo');

  await ui.ask('Open Borealis');
  await expectText(ui.answer, 'I opened Borealis.');
  await expectText(title, 'Borealis');
  await page.goBack();
  await expectText(title, 'Apollo');
  await ui.answer.getByRole('link', { name: 'Borealis' }).click();
  await expectText(title, 'Borealis');

  await ui.ask('Fill in the form: the login is slow');
  await expectValue(page.getByLabel('Report an issue'), 'the login is slow');
});
