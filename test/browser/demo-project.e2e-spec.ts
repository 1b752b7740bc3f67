import { AssistantClient } from 'nest-assistant/client';
import { startDemoOnPostgres } from '../support/demo.js';
import { eventually, gate } from '../support/wait.js';
import { expectAccessible, expectText, expectValue, useBrowser } from './support/browser.js';
import { ConsolePage } from './support/console-page.js';
import {
  clickAtOnce,
  decisionsOf,
  expectEnabled,
  loseNextAnswer,
  pressTwice,
} from './support/gestures.js';

let demo;
beforeAll(async () => {
  demo = await startDemoOnPostgres();
}, 120_000);
afterAll(() => demo?.close());
const newPage = useBrowser();

async function openAs(name, path) {
  const page = await newPage(demo.origin);
  await page.clock.install();
  await page.goto(path);
  await page.getByRole('button', { name: new RegExp(`^${name}`) }).click();
  return new ConsolePage(page, undefined);
}

it('files one issue for a double click on Report', async () => {
  const { page } = await openAs('Lead', '/project.html?id=p2');
  const issue = page.getByLabel('Report an issue');
  const answering = gate();
  let reports = 0;
  await page.route('**/issues', async (route) => {
    reports += 1;
    await answering.opened;
    await route.continue();
  });
  await issue.fill('Sign-in fails');
  await page.getByRole('button', { name: 'Report' }).dblclick();
  answering.open();
  await expectValue(issue, '');
  expect(reports).toBe(1);
});

it('keeps the next issue that is typed while a report is on its way', async () => {
  const ui = await openAs('Lead', '/project.html?id=p2');
  const issue = ui.page.getByLabel('Report an issue');
  const answering = gate();
  const titles = [];
  await ui.page.route('**/issues', async (route) => {
    titles.push(route.request().postDataJSON().title);
    await answering.opened;
    await route.continue();
  });
  await issue.fill('First');
  await ui.button('Report').click();
  await issue.fill('Second');
  expect(await ui.button('Report').isEnabled()).toBe(false);
  answering.open();
  await ui.button('Report').click();
  await expectValue(issue, '');
  expect(titles).toEqual(['First', 'Second']);
});

it('approves one proposal with a slow double click, and says what became of each', async () => {
  const ui = await openAs('Deputy', '/project.html?id=p1');
  const { page } = ui;
  const token = await demo.login('lead');
  const proposals = page.getByRole('region', { name: 'Open proposals' });
  const approve = proposals.getByRole('button', { name: 'Approve' });
  const report = async (title, count) => {
    await demo.request('POST', 'projects/p1/issues', token, { title });
    await eventually(async () => expect(await approve.count()).toBe(count));
  };
  await report('Sign-in fails', 1);
  await demo.request('PATCH', 'projects/p1', token, { status: 'on-hold' });
  await report('Sign-out fails', 2);
  await expectText(proposals.getByRole('group').first(), 'out of date');
  await expectEnabled(approve.first());
  await expectAccessible(page);

  const decided = decisionsOf(page);
  await pressTwice(
    page,
    () => clickAtOnce(approve.first()),
    async () => expect(await approve.count()).toBe(1),
  );
  await expectEnabled(approve);
  expect(decided).toHaveLength(1);
  await expectText(proposals.getByRole('group').first(), 'changed after');

  // The click that opens the page cannot also approve what it shows first.
  await page.clock.pauseAt((await page.evaluate<number>('Date.now()')) + 5_000);
  await page.reload();
  await eventually(async () => {
    await page.clock.runFor(1);
    expect(await approve.count()).toBe(1);
  });
  await clickAtOnce(approve);
  await page.clock.resume();
  await expectEnabled(approve);
  expect(decided).toHaveLength(1);

  await loseNextAnswer(page, '**/decisions');
  await approve.click();
  await expectText(proposals.getByRole('group').first(), 'Approved and done');
  await expectAccessible(page);
});

it('shows a project as it is after a proposal has been approved elsewhere', async () => {
  await demo.request('PATCH', 'projects/p3', await demo.login('lead'), { status: 'active' });
  const { page } = await openAs('Lead', '/project.html?id=p3');
  const proposals = page.getByRole('region', { name: 'Open proposals' });
  await expectText(page.locator('#status'), 'Active');
  await demo.request('POST', 'projects/p3/issues', await demo.login('lead'), { title: 'Leak' });
  await proposals.getByRole('group').first().waitFor();

  const deputy = new AssistantClient({
    baseUrl: `${demo.origin}/api/assistant`,
    token: await demo.login('deputy'),
  });
  const { items } = await deputy.approvals.inbox({ subjectType: 'project', subjectId: 'p3' });
  await deputy.approvals.decide(items[0], { decision: 'approve' });
  await expectText(page.locator('#status'), 'On hold');
  await proposals.getByText('Nothing waits for a decision.').waitFor();
});

it("keeps the widget's unsent text with its project", async () => {
  const ui = await openAs('Lead', '/project.html?id=p1');
  await ui.composer.fill('Add a note: only for Apollo');
  await ui.page.goto('/project.html?id=p2');
  await expectValue(ui.composer, '');
  await ui.page.goto('/project.html?id=p1');
  await expectValue(ui.composer, 'Add a note: only for Apollo');
});

it('shows an address and a token with which an MCP client connects', async () => {
  const ui = await openAs('Lead', '/');
  await ui.button('Get a client’s token').click();
  await expectText(ui.page.locator('pre'), 'mcpServers');
  await expectAccessible(ui.page);
  const { url, headers } = JSON.parse(await ui.page.locator('pre').innerText()).mcpServers.projects;
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      ...headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  expect(await response.text()).toContain('"tools"');
  expect((await fetch(`${demo.origin}/api/assistant/approvals/inbox`, { headers })).status).toBe(
    401,
  );

  await ui.button('Switch person').click();
  await ui.page.getByRole('button', { name: /^Guest/ }).waitFor();
  expect(await ui.page.content()).not.toContain(headers.Authorization);
});
