import { readFile } from 'node:fs/promises';
import { asker, specialist } from '../e2e/fixtures/consulting.js';
import { startIssuer } from '../e2e/fixtures/mcp-issuer.js';
import { closeServers, newKey, remoteTool, startRemote } from '../e2e/fixtures/mcp-remote.js';
import { clerk, decide, held } from '../e2e/fixtures/office.js';
import { eventually } from '../support/wait.js';
import { adminOpener } from './support/admin-page.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectValue,
  PHONE,
} from './support/browser.js';
import { useOfficeConsole } from './support/office-console.js';

const { office, open } = useOfficeConsole({
  agents: [
    asker(),
    specialist(
      'clerk',
      { routes: ['asker-decides', 'subject-agent-rights'] },
      {},
      { displayName: 'Clerk' },
    ),
    clerk('twofold', {
      worksOn: ['invoice', 'nh-system'],
      consultations: ['invoice', 'nh-system'].map((subjectType) => ({
        subjectType,
        routes: ['asker-decides'],
      })),
    }),
  ],
  consultationsAsData: { routes: ['asker-decides'], allowRequests: true },
  mcp: { allowLoopback: true },
  encryptionKeys: [newKey()],
});

afterAll(closeServers);

const openAdmin = adminOpener({ office, open });
const agentOf = (id) => office.admin().agent(id);

it('overrides an agent despite a conflict and a reload, shows the differences, and resets it', async () => {
  const ui = await openAdmin('agents');
  await ui.tab('Clerk');
  await ui.field('Instructions').fill('You are a <b>careful</b> clerk.');
  await ui.field('invoices.remind').uncheck();
  await expectText(ui.main, 'Selected tools: 4 of 7');
  await ui.page.reload();
  await expectValue(ui.field('Instructions'), 'You are a <b>careful</b> clerk.');
  await ui.admin.saveAgent('clerk', {
    description: 'By someone else.',
    instructions: 'You are a hasty clerk.',
    expectedVersion: (await agentOf('clerk')).version,
  });
  await ui.button('Save changes').click();
  await expectText(ui.alert, 'Someone else saved this');
  await expectText(ui.overwritten.getByRole('deletion'), 'hasty');
  expect(await ui.overwritten.getByRole('term').allTextContents()).toEqual(['Instructions']);
  await expectAccessible(ui.page);
  await ui.button('Save mine on top').click();

  const differences = ui.page.getByRole('region', { name: 'Differences from the code' });
  await expectText(differences, '<b>careful</b>');
  expect(await agentOf('clerk')).toMatchObject({
    description: 'By someone else.',
    toolSelectors: expect.not.arrayContaining(['invoices.*', 'invoices.remind']),
  });
  await expectAccessible(ui.page);
  await ui.button('Reset to the code').click();
  await ui.confirm('Reset');
  await expectValue(ui.field('Instructions'), 'You are clerk.');
  await ui.tab('Versions');
  await ui.page.getByText('Version 3').click();
  await expectText(ui.main, 'careful');
  await expectAccessible(ui.page);
});

it('makes an agent that works on a schedule and can be consulted, stops it, and deletes it', async () => {
  const ui = await openAdmin('agents', { ...PHONE, colorScheme: 'dark' });
  await ui.button('New agent').click();
  await ui.field('Name').fill('Café Orders');
  await ui.confirm('Create');
  await expectText(ui.page.getByRole('dialog'), 'Fill this in.');
  await ui.field('Instructions').fill('Take orders.');
  await ui.confirm('Create');
  await ui.field('Tool selectors').pressSequentially('invoices.get, orders.*');
  await expectText(ui.main, 'No tool matches orders.*');
  await ui.save();

  await ui.tab('Background work');
  await ui.field('Works in the background').check();
  await expectText(ui.main, 'A schedule needs something to run for');
  await ui.field('The application as a whole').check();
  const runTools = ui.page.getByRole('region', { name: 'Tools in a run' });
  await expectText(runTools, 'A run gets none of the selected tools.');
  await expectText(runTools, 'The agent has no rights of its own');
  await ui.button('Add a schedule').click();
  await ui.field('Time zone').selectOption('Asia/Tokyo');
  await expectText(ui.main, 'The next times, in Asia/Tokyo');
  expect(await ui.main.locator('time').allTextContents()).toEqual(
    Array(3).fill(expect.stringContaining('8:00')),
  );
  await ui.field('When (cron)').fill('* * * * * *');
  await expectText(ui.main, 'no daily budget limits the runs');
  await ui.field('Runs').fill('3');
  await expectText(ui.main, 'up to 86,400 a day for a single subject, and the budget is 3.');
  await ui.field('What it is told').fill('Look around.');
  const refused = ui.main.locator('[aria-invalid="true"]');
  await ui.field('When (cron)').fill('often');
  await ui.button('Save changes').click();
  await expectValue(refused, 'often');
  await expectText(ui.main, 'Write five fields');
  await ui.field('When (cron)').fill('0 9 * * *');
  await ui.field('The application as a whole').uncheck();
  await ui.button('Save changes').click();
  await expectText(refused, 'Choose…');
  await expectAccessible(ui.page);
  await ui.field('The application as a whole').check();
  await ui.save();
  expect(await agentOf('cafe-orders')).toMatchObject({
    toolSelectors: ['invoices.get', 'orders.*'],
    run: {
      worksOn: ['*', 'nh-system'],
      dailyBudget: { runs: 3 },
      schedules: [{ message: 'Look around.' }],
    },
  });

  await ui.tab('Consultations');
  await ui.button('Add a consultation').click();
  await ui.field('The asker, in their own chat').check();
  await ui.field('Seconds').fill('20');
  await ui.page.reload();
  await expectValue(ui.field('Seconds'), '20');
  await office.admin().send('PUT', 'agents/cafe-orders/consultations/invoice', {
    limits: { timeoutMs: 45_000 },
    expectedVersion: 0,
  });
  await ui.confirm('Save');
  await expectText(ui.overwritten, '45');
  await ui.confirm('Save mine on top');
  await ui.page.getByRole('dialog').waitFor({ state: 'detached' });
  await expectText(ui.main, 'Used by helper');
  const sendRoutes = await ui.hold('**/consultation-routes');
  await ui.field('The asker, in their own chat').uncheck();
  await ui.field('The asker, in their own chat').check();
  await ui.field('The asker, in their own chat').uncheck();
  sendRoutes();
  await eventually(async () => {
    const type = 'AdminConsultationRoutesChanged';
    expect((await ui.admin.audit({ type, agentId: 'cafe-orders' })).total).toBe(3);
  });
  expect(
    (await ui.admin.consultations.configuration('cafe-orders')).dataConsultations,
  ).toMatchObject([
    { routes: ['asker-decides'], effectiveRoutes: [], limits: { timeoutMs: 20_000 } },
  ]);

  await ui.button('Stop').click();
  await ui.confirm('Stop the agent');
  await expectText(ui.alert, 'This agent is stopped');
  expect((await agentOf('cafe-orders')).state).toBe('stopped');
  await expectAccessible(ui.page);
  // The choices that follow are made while the rest of the page is still being read again.
  const finishReading = await ui.hold('**/configuration');
  await ui.page.keyboard.press('Tab');
  await expectFocus(ui.button('Release'));
  await ui.page.keyboard.press('Enter');
  await ui.confirm('Release the agent');
  await expectFocus(ui.field('State'));
  await ui.field('State').selectOption('Paused');
  await expectText(ui.main, 'This agent is paused');
  await ui.admin.setKillSwitch('cafe-orders', true);
  await ui.field('State').selectOption('Active');
  finishReading();
  await expectText(ui.main, 'your choice was not applied');
  await expectText(ui.main, 'This agent is stopped');
  expect((await agentOf('cafe-orders')).state).toBe('stopped');
  await ui.tab('Settings');
  await ui.field('Instructions').fill('Never saved.');
  expect(await ui.drafts()).toContain('Never saved.');
  await ui.button('Delete agent').click();
  await ui.confirm('Delete');
  await ui.button('New agent').waitFor();
  expect(await agentOf('cafe-orders')).toBeUndefined();
  expect(await ui.drafts()).toBe('{}');
});

it('says why an agent cannot be consulted, and names refused fields as its forms do', async () => {
  const { id } = await office.admin().create();
  const ui = await openAdmin(`agents/${id}/consultations`, { locale: 'nl', ...PHONE });
  await expectText(ui.main, 'Alleen een agent die op de achtergrond werkt');
  await ui.tab('Achtergrondwerk instellen');
  await ui.main.getByRole('checkbox').first().check();
  await ui.button('Wijzigingen opslaan').click();
  await ui.button('Wijzigingen opslaan').waitFor({ state: 'detached' });
  await ui.tab('Raadplegingen');
  await ui.button('Raadpleging toevoegen').click();
  const dialog = ui.page.getByRole('dialog');
  // The browser would hold this value back, and the server also refuses it when a deploy has lowered the limit.
  await ui.page.evaluate(
    'document.querySelector("dialog form, [role=dialog] form").noValidate = true',
  );
  await ui.field('Seconden').fill('61');
  await ui.confirm('Opslaan');
  await expectText(dialog, 'Seconden: Dit is meer dan de applicatie toestaat.');
  await expectValue(dialog.locator('[aria-invalid="true"]'), '61');
  expect(await dialog.textContent()).not.toMatch(/timeoutMs|60000|must be/);
  await ui.field('Seconden').fill('60');
  await ui.confirm('Opslaan');
  await dialog.waitFor({ state: 'detached' });

  const change = async (run) =>
    ui.admin.saveAgent(id, { run, expectedVersion: (await agentOf(id)).version });
  await change({ worksOn: ['nh-system'] });
  await ui.page.reload();
  await expectText(ui.main, 'De agent werkt niet aan dit type.');
  await change(null);
  await ui.page.reload();
  await expectText(ui.main, 'Alleen een agent die op de achtergrond werkt');
  expect(await ui.main.textContent()).not.toMatch(/application|applicatie/);

  await ui.tab('Instellingen');
  await ui.field('Naam').fill('n'.repeat(201));
  await ui.button('Wijzigingen opslaan').click();
  await expectText(ui.main, 'Naam: Dit mag hoogstens 200 tekens hebben.');
  expect(await ui.main.textContent()).not.toContain('displayName');
  await office.admin().send('DELETE', `agents/${id}`);
});

it('switches the routes of two consultations in turn, and tells each of a failure', async () => {
  const ui = await openAdmin('agents/twofold/consultations');
  const switches = ui.field('The asker, in their own chat');
  let fail;
  const failed = new Promise((resolve) => (fail = resolve));
  await ui.page.route('**/consultation-routes', (route) => failed.then(() => route.abort()), {
    times: 1,
  });
  await switches.first().uncheck();
  await switches.last().uncheck();
  fail();
  await eventually(async () => expect(await ui.alert.count()).toBe(2));

  const sendRoutes = await ui.hold('**/consultation-routes');
  await switches.first().uncheck();
  await switches.last().uncheck();
  expect(await switches.first().isChecked()).toBe(false);
  sendRoutes();
  await eventually(async () =>
    expect(await ui.admin.consultations.configuration('twofold')).toMatchObject({
      codeConsultations: [{ effectiveRoutes: [] }, { effectiveRoutes: [] }],
    }),
  );
});

it('connects an MCP server, says why it fails, enables a tool, and deletes it', async () => {
  const remote = await startRemote([
    remoteTool('lookup', { description: '<img src=x> Finds things.' }),
  ]);
  const ui = await openAdmin('mcp-servers');
  await ui.button('Connect a server').click();
  await ui.field('Name').fill('Wiki');
  await ui.field('Address').fill(remote.url);
  await ui.field('Authentication').selectOption('Bearer token');
  await ui.field('Secret').fill('the-secret-of-the-wiki');
  expect(await ui.drafts()).not.toContain('the-secret');
  await ui.confirm('Connect');
  remote.on('tools/list', (response) => response.writeHead(500).end());
  await ui.button('Test').click();
  await expectText(ui.alert, 'HTTP 500');
  remote.intercept = () => false;
  await ui.button('Read its tools').click();

  const tool = ui.page.getByRole('listitem', { name: 'lookup' });
  await expectText(tool, '<img src=x> Finds things.');
  await tool.getByLabel('Offered to agents').check();
  await tool.getByLabel('What it does').selectOption('Reads');
  await ui.confirm('It only reads');
  await eventually(async () => {
    expect(await office.admin().read('mcp-servers/wiki/tools')).toMatchObject([
      { isEnabled: true, effect: 'read-only' },
    ]);
  });
  expect(remote.requests[0].headers.authorization).toBe('Bearer the-secret-of-the-wiki');
  await expectAccessible(ui.page);

  await tool.getByText('Arguments and description').click();
  await tool.getByRole('textbox').fill('Finds pages.');
  const [read] = await ui.admin.mcpServers.tools('wiki');
  await ui.admin.mcpServers.saveTool('wiki', 'lookup', {
    isEnabled: true,
    effect: 'read-only',
    descriptionOverride: 'Finds people.',
    expectedVersion: read.version,
  });
  await ui.page.reload();
  await tool.getByText('Arguments and description').click();
  await ui.button('Save').click();
  await expectText(ui.overwritten.getByRole('deletion'), 'people');
  const sendChanges = await ui.hold('**/tools/lookup');
  await ui.button('Save mine on top').click();
  await tool.getByLabel('Offered to agents').uncheck();
  await tool.getByRole('textbox').fill('Never saved.');
  sendChanges();
  await eventually(async () => {
    expect(await ui.admin.mcpServers.tools('wiki')).toMatchObject([
      { isEnabled: false, descriptionOverride: 'Finds pages.' },
    ]);
  });
  await ui.tab('Settings');
  await ui.field('Name').fill('Old wiki');
  expect(await ui.drafts()).toMatch(/Never saved.*Old wiki/);
  await ui.button('Delete server').click();
  await ui.confirm('Delete');
  await ui.button('Connect a server').waitFor();
  expect(await ui.drafts()).toBe('{}');
});

it("authorizes the organisation's account on an MCP server", async () => {
  const issuer = await startIssuer(`${office.host.baseUrl}/mcp/oauth/callback`);
  try {
    const { url } = await issuer.startResource();
    await office
      .admin()
      .send('POST', 'mcp-servers', { id: 'crm', displayName: 'CRM', url, authMode: 'oauth' });
    // The test gives the consent, and the browser takes the way back.
    const prepare = (page) =>
      page.route(`${issuer.origin}/**`, async (route) =>
        route.fulfill({
          status: 303,
          headers: { location: await issuer.consent(route.request().url(), 'organisation') },
        }),
      );
    const ui = await openAdmin('mcp-servers/crm', { prepare });
    await ui.button('Authorize').click();
    await ui.button('Disconnect').waitFor();
    expect([
      ui.page.url().includes('#'),
      (await office.admin().read('mcp-servers/crm/connection')).status,
    ]).toEqual([false, 'connected']);
  } finally {
    await issuer.close();
  }
});

it('shows feedback and exports it, runs a replay, and reports usage and the audit', async () => {
  const invoice = office.invoice();
  for (const cents of [1, 2]) {
    const proposal = await invoice.propose({ cents });
    await decide(invoice.lead, proposal, 'reject', { reason: 'Too early.' });
    await invoice.lead.client.approvals.giveFeedback(proposal.approvalId, {
      category: 'not-now',
      text: `<i>Wait</i> ${cents}`,
    });
  }
  const ui = await openAdmin('agents/clerk/feedback');
  await expectText(ui.page.getByRole('region', { name: 'What people said' }), '<i>Wait</i> 2');
  await expectText(ui.main, 'Too early.');
  await expectText(ui.page.getByRole('table'), '100%');
  await ui.page.locator('.recharts-bar-rectangle').waitFor();
  await expectAccessible(ui.page);
  const [download] = await Promise.all([
    ui.page.waitForEvent('download'),
    ui.button('Export').click(),
  ]);
  expect((await readFile(await download.path(), 'utf8')).trimEnd().split('\n')).toHaveLength(2);

  await ui.tab('Replay');
  const second = held('Nothing.');
  invoice.script('Nothing.', second.reply);
  await ui.field('Draft instructions').fill('Always credit.');
  await ui.button('Discard').click();
  await expectValue(ui.field('Draft instructions'), (await agentOf('clerk')).instructions);
  await ui.field('Draft instructions').fill('Never credit.');
  await ui.button('Run the replay').click();
  await ui.page.getByRole('progressbar', { name: '1 of 2 replayed' }).waitFor();
  second.release();
  await ui.page.getByRole('progressbar', { name: '2 of 2 replayed' }).waitFor();
  expect(await ui.page.locator('summary', { hasText: 'Avoided' }).count()).toBe(2);
  await expectAccessible(ui.page);
  await ui.button('Continue to the settings with this draft').click();
  await expectValue(ui.field('Instructions'), 'Never credit.');

  await ui.tab('Agents');
  await ui.tab('Usage');
  await expectText(ui.page.getByRole('table'), 'Clerk');
  await expectAccessible(ui.page);
  await ui.tab('Audit log');
  await ui.main.locator('datalist [value="SubjectErased"]').waitFor({ state: 'attached' });
  await ui.field('Event').fill('AdminAgentFeedbackExported');
  await eventually(async () => expect(await ui.main.getByRole('listitem').count()).toBe(1));
  await expectAccessible(ui.page);
});

it('narrows the audit by pasted and clicked ids, keeps that in the address, and links on', async () => {
  const invoice = office.invoice();
  const { approvalId, runId } = await invoice.propose({ cents: 1 });
  await office.invoice().propose({ cents: 2 });
  const person = invoice.join('approver', { rights: ['admin'] });
  const ui = await openAdmin('audit?from=2020-01-01&page=2', { person });
  const rows = ui.main.getByRole('listitem');
  const link = (name) => ui.main.getByRole('link', { name, exact: true });
  const shows = async (filters) => {
    const { total } = await ui.admin.audit(filters);
    await eventually(async () => expect(await rows.count()).toBe(total));
  };
  const openRequest = () => rows.getByText('ApprovalRequested').first().click();

  const pasted = ` ${invoice.id.slice(0, 8).toUpperCase()} `;
  await ui.field('Subject').pressSequentially(pasted);
  await shows({ subjectId: invoice.id });
  await openRequest();
  await link('Open the proposal').waitFor();
  await link(runId).first().click();
  await shows({ runId });
  await expectAccessible(ui.page);
  await ui.page.reload();
  await expectValue(ui.field('Run'), runId);
  await expectValue(ui.field('From'), '2020-01-01');
  await shows({ runId });

  await openRequest();
  expect(await link('Open the agent').getAttribute('href')).toMatch(/admin\/agents\/clerk$/);
  expect(await link('Open the thread').getAttribute('href')).toContain(`${invoice.id}/clerk`);
  await link('Open the proposal').click();
  await ui.button('Approve').waitFor();
  expect(ui.page.url()).toContain(approvalId);
  await ui.page.goBack();
  await expectValue(ui.field('Run'), runId);
  await ui.page.goBack();
  await expectValue(ui.field('Run'), '');
  await expectValue(ui.field('Subject'), pasted);
  await ui.page.goBack();
  await expectValue(ui.field('Subject'), '');
  expect(ui.page.url()).toContain('page=2');
});

it('shows the ratings of an agent made here, and saves how it chats', async () => {
  const { id } = await office.admin().create();
  const person = office.person();
  const { chat, turn } = await person.ask('Hello.', { agentId: id });
  await person.client.rate(chat, turn.events[0].data.assistantMessageId, { value: 'up' });
  const ui = await openAdmin(`agents/${id}/feedback`);
  await expectText(ui.page.getByRole('group', { name: 'Ratings of answers' }), '100%');

  await ui.tab('Settings');
  await ui.field('In a new chat').selectOption('Not offered');
  await ui.field('Suggestions').fill('What is due?\n\nما هي الفواتير المتأخرة؟\n');
  await ui.field('Page actions').fill('navigate\n');
  await ui.save();
  expect(await agentOf(id)).toMatchObject({
    canChat: false,
    suggestions: ['What is due?', 'ما هي الفواتير المتأخرة؟'],
    pageActions: ['navigate'],
  });
  await office.admin().send('DELETE', `agents/${id}`);
});

it('keeps the application context through a lost connection, in Dutch', async () => {
  const ui = await openAdmin('context', { locale: 'nl' });
  await ui.page.getByRole('textbox').fill('Een factuursysteem.');
  await ui.page.route('**/admin/context', (route) => route.abort(), { times: 1 });
  await ui.button('Wijzigingen opslaan').click();
  await ui.alert.waitFor();
  await ui.page.route('**/context/versions?*', (route) =>
    route.fulfill({ status: 403, json: { code: 'assistant-forbidden' } }),
  );
  await ui.button('Wijzigingen opslaan').click();
  await ui.button('Wijzigingen opslaan').waitFor({ state: 'detached' });
  await ui.alert.waitFor();
  await ui.page.unroute('**/context/versions?*');
  await ui.button('Opnieuw proberen').click();
  await expectText(ui.main, 'Versie 1');
  expect((await ui.admin.context()).text).toBe('Een factuursysteem.');
});
