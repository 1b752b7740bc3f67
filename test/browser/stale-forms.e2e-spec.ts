import { closeServers, newKey, startRemote } from '../e2e/fixtures/mcp-remote.js';
import { eventually } from '../support/wait.js';
import { adminOpener } from './support/admin-page.js';
import { expectAccessible, expectText, expectValue } from './support/browser.js';
import { useOfficeConsole } from './support/office-console.js';

const suite = useOfficeConsole({
  defaultApplicationContext: 'From the code.',
  consultationsAsData: { routes: ['asker-decides'] },
  mcp: { allowLoopback: true },
  encryptionKeys: [newKey()],
  limits: { dailyTokenBudgetPerAgent: 5_000_000 },
});
const { office } = suite;
const openAdmin = adminOpener(suite);
afterAll(closeServers);

const CHANGED = 'Someone else changed this after you opened it, so nothing was done.';
const ADOPT = 'Continue to the settings with this draft';
const agentOf = (id) => office.admin().agent(id);
const dialogOf = ({ page }) => page.getByRole('dialog');

function createAgent(id, fields = {}) {
  const agent = { id, displayName: id, instructions: 'The first text.', toolSelectors: [] };
  return office.admin().send('POST', 'agents', { ...agent, ...fields });
}

async function saveElsewhere({ admin }, id, change) {
  await admin.saveAgent(id, { ...change, expectedVersion: (await agentOf(id)).version });
}

it("has a conflict for a replay's draft when someone has saved since it was begun", async () => {
  await createAgent('drafted');
  const ui = await openAdmin('agents/drafted/replay');
  await ui.field('Draft instructions').fill('My draft.');
  await saveElsewhere(ui, 'drafted', { instructions: 'Their text.' });
  await ui.page.reload();
  await ui.button(ADOPT).click();
  await ui.button('Save changes').click();

  await expectText(ui.alert, 'Someone else saved this');
  await expectText(ui.overwritten, 'Their');
  expect((await agentOf('drafted')).instructions).toBe('Their text.');
  await ui.button('Save mine on top').click();
  await eventually(async () => expect((await agentOf('drafted')).instructions).toBe('My draft.'));
});

it("asks before a replay's draft or an earlier version replaces unsaved text", async () => {
  await createAgent('unsaved');
  const ui = await openAdmin('agents/unsaved/settings');
  await ui.field('Instructions').fill('Typed and unsaved.');
  await ui.tab('Replay');
  await ui.field('Draft instructions').fill('My draft.');
  await ui.button(ADOPT).click();
  await expectText(dialogOf(ui), 'Typed');
  await expectAccessible(ui.page);
  await ui.confirm('Cancel');
  await ui.tab('Settings');
  await expectValue(ui.field('Instructions'), 'Typed and unsaved.');
  await ui.tab('Replay');
  await ui.button(ADOPT).click();
  await ui.confirm('Replace');
  await expectValue(ui.field('Instructions'), 'My draft.');

  await ui.admin.saveContext({ text: 'Saved.', expectedVersion: 0 });
  await ui.page.goto('/console/admin/context');
  const context = ui.main.getByRole('textbox');
  await context.fill('Typed and unsaved.');
  await ui.page.getByText('Version 1').click();
  await ui.button('Use this text').click();
  await ui.confirm('Cancel');
  await expectValue(context, 'Typed and unsaved.');
});

it('refuses a new schedule while background work is off, and saves it once that is on', async () => {
  await createAgent('scheduled', { run: { worksOn: ['nh-system'] } });
  const ui = await openAdmin('agents/scheduled/runs');
  await ui.button('Add a schedule').click();
  await ui.field('What it is told').fill('Look around.');
  await saveElsewhere(ui, 'scheduled', { run: null });
  const { version } = await agentOf('scheduled');
  await ui.button('Save changes').click();
  await ui.button('Save mine on top').click();

  await ui.button('Save mine on top').waitFor({ state: 'detached' });
  await expectText(ui.alert, 'Background work is off, so your changes to it cannot be saved.');
  await expectAccessible(ui.page);
  expect((await agentOf('scheduled')).version).toBe(version);
  await ui.field('Works in the background').check();
  await ui.field('The application as a whole').check();
  await ui.save();
  expect((await agentOf('scheduled')).run.schedules).toMatchObject([{ message: 'Look around.' }]);
});

it('has a conflict for turning background work off after someone has added to it', async () => {
  await createAgent('extended', { run: { worksOn: ['nh-system'] } });
  const ui = await openAdmin('agents/extended/runs');
  await ui.field('Works in the background').uncheck();
  const schedules = [{ id: 'theirs', cron: '0 8 * * *', message: 'Their schedule.' }];
  await saveElsewhere(ui, 'extended', { run: { schedules } });
  await ui.page.reload();
  await ui.button('Save changes').click();
  await expectText(ui.alert, 'Someone else saved this');
  await expectText(ui.overwritten, 'Background work');
  expect((await agentOf('extended')).run.schedules).toHaveLength(1);
});

it('deletes no agent, consultation or server that has changed since the page showed it', async () => {
  await createAgent('doomed', { run: { worksOn: ['invoice'] } });
  const saveConsultation = (expectedVersion) =>
    office.admin().send('PUT', 'agents/doomed/consultations/invoice', { expectedVersion });
  await saveConsultation(0);
  const ui = await openAdmin('agents/doomed/consultations');
  async function expectRefusal() {
    await ui.confirm('Delete');
    await expectText(dialogOf(ui), CHANGED);
  }
  await ui.button('Delete').click();
  await saveConsultation(1);
  await expectRefusal();
  await ui.confirm('Cancel');

  await ui.tab('Settings');
  await ui.button('Delete agent').click();
  await saveElsewhere(ui, 'doomed', { instructions: 'Their text.' });
  await expectRefusal();
  await expectAccessible(ui.page);
  await Promise.all([ui.page.waitForResponse((each) => each.status() === 409), expectRefusal()]);
  await ui.confirm('Cancel');
  await expectValue(ui.field('Instructions'), 'Their text.');
  await ui.button('Delete agent').click();
  await ui.confirm('Delete');
  await ui.button('New agent').waitFor();

  const { url } = await startRemote([]);
  const { version } = await ui.admin.mcpServers.create({ id: 'wiki', displayName: 'Wiki', url });
  await ui.page.goto('/console/admin/mcp-servers/wiki/settings');
  await ui.button('Delete server').click();
  await ui.admin.mcpServers.save('wiki', { displayName: 'Handbook', expectedVersion: version });
  await expectRefusal();
  await ui.confirm('Cancel');
  await ui.field('Trusted with the application’s data').check();
  await expectAccessible(ui.page);
  await ui.save();
  expect(await ui.admin.mcpServers.list()).toMatchObject([{ isTrustedWithData: true }]);
});

it('says what a stop and a release do to a paused agent', async () => {
  await createAgent('resting');
  const ui = await openAdmin('agents/resting/settings');
  await ui.field('State').selectOption('Paused');
  await expectText(ui.main, 'This agent is paused');
  await ui.button('Stop').click();
  await expectText(dialogOf(ui), 'A stop also ends its pause');
  await expectAccessible(ui.page);
  await ui.confirm('Stop the agent');
  await expectText(ui.alert, 'They expire as usual.');
  await ui.button('Release').click();
  await expectText(dialogOf(ui), 'also if it was paused before the stop');
  await ui.confirm('Release the agent');
  await expectValue(ui.field('State'), 'active');
});

it('shows the default token budget, and lifts it only on request', async () => {
  await createAgent('thrifty', { run: {} });
  const ui = await openAdmin('agents/thrifty/runs');
  await expectText(ui.main, 'Empty is the default: 5,000,000.');
  await ui.field('No token limit').check();
  await expectAccessible(ui.page);
  await ui.save();
  expect((await agentOf('thrifty')).run.dailyBudget).toEqual({ tokens: null });
  await ui.field('No token limit').uncheck();
  await ui.save();
  expect((await agentOf('thrifty')).run.dailyBudget).toEqual({});
});

it('pages the versions, shows one whole, and restores it unless someone has saved since', async () => {
  await createAgent('restored', { description: 'Never changed.' });
  const ui = await openAdmin('agents/restored/settings');
  const later = { run: {}, canChat: true, suggestions: ['Hello'], isEnabled: false };
  for (let expectedVersion = 1; expectedVersion <= 21; expectedVersion++) {
    const instructions = `Text ${expectedVersion + 1}.`;
    await ui.admin.saveAgent('restored', { ...later, instructions, expectedVersion });
  }
  await ui.page.goto('/console/admin/agents/restored/versions');
  await ui.page.getByText('Version 3', { exact: true }).click();
  await expectText(ui.main.getByRole('deletion'), '2');
  await expectText(ui.main, 'Never changed.');
  expect(await ui.main.getByRole('listitem').count()).toBe(20);
  await ui.page.getByText('Version 3', { exact: true }).click();
  await ui.button('Show older versions').click();
  await ui.page.getByText('Version 1', { exact: true }).click();

  await saveElsewhere(ui, 'restored', { instructions: 'Their text.' });
  await ui.button('Restore this version').click();
  await expectText(ui.alert, CHANGED);
  await expectAccessible(ui.page);
  expect((await agentOf('restored')).instructions).toBe('Their text.');
  await ui.button('Restore this version').click();
  await expectText(ui.main, 'Version 1 is restored.');
  const restored = await agentOf('restored');
  expect(restored).toMatchObject({ version: 24, instructions: 'The first text.', state: 'off' });
  expect([restored.run, restored.canChat, restored.suggestions]).toEqual([null, undefined, []]);
  expect((await office.admin().auditTypes('restored')).at(-1)).toBe('AdminAgentChanged');

  const { version } = await ui.admin.context();
  await ui.admin.saveContext({ text: 'No longer the default.', expectedVersion: version });
  await ui.page.goto('/console/admin/context');
  await ui.page.getByText('Version 0').click();
  await ui.button('Restore this version').click();
  await expectValue(ui.main.getByRole('textbox'), 'From the code.');
  expect(await ui.admin.context()).toMatchObject({ text: 'From the code.', version: version + 2 });
});

describe('a save whose answer was lost', () => {
  /** The server gets what `press` sends, and the page gets no answer. */
  async function loseAnswer({ page, alert }, press) {
    const lose = async (route) => {
      if (route.request().method() === 'GET') return route.fallback();
      await route.fetch();
      await route.abort();
    };
    await page.route('**/admin/**', lose);
    await press();
    await alert.waitFor();
    await page.unroute('**/admin/**', lose);
  }
  const loseSave = (ui) => loseAnswer(ui, () => ui.button('Save changes').click());

  it('is stored once, can be edited further, and hides no save by someone else', async () => {
    await createAgent('retried');
    const ui = await openAdmin('agents/retried/settings');
    await ui.field('Instructions').fill('Sent twice.\n');
    await loseSave(ui);
    await ui.save();
    expect(await agentOf('retried')).toMatchObject({ instructions: 'Sent twice.', version: 2 });

    await ui.field('Instructions').fill('Lost.');
    await loseSave(ui);
    await ui.field('Instructions').fill('Lost, and edited.');
    await ui.save();
    expect((await agentOf('retried')).instructions).toBe('Lost, and edited.');

    await ui.field('Instructions').fill('Lost again.');
    await loseSave(ui);
    await saveElsewhere(ui, 'retried', { instructions: 'Their text.' });
    await ui.button('Save changes').click();
    await expectText(ui.alert, 'Someone else saved this');
    expect((await agentOf('retried')).instructions).toBe('Their text.');
  });

  it('hides no save that someone else made before it from a form that is older still', async () => {
    await createAgent('older');
    const ui = await openAdmin('agents/older/settings');
    await ui.field('Instructions').fill('My text.');
    await saveElsewhere(ui, 'older', { instructions: 'Their text.' });
    await ui.page.goto('/console/admin/agents/older/runs');
    await ui.field('Works in the background').check();
    await loseSave(ui);
    expect((await agentOf('older')).version).toBe(3);
    await ui.tab('Settings');
    await expectValue(ui.field('Instructions'), 'My text.');
    await ui.button('Save changes').click();
    await expectText(ui.alert, 'Someone else saved this');
    expect((await agentOf('older')).instructions).toBe('Their text.');
  });

  it('is known by every route that takes a version, if it says that it is repeatable', async () => {
    const admin = office.admin();
    const { url } = await startRemote();
    async function sendTwice(method, path, body, other) {
      const send = (more) => admin.send(method, path, { ...body, ...more });
      const first = await send({ isRepeatable: true });
      expect(first.status).toBeLessThan(300);
      const { total } = await admin.read('audit');
      expect((await send({ isRepeatable: true })).body).toEqual(first.body);
      expect((await send({})).status).toBe(409);
      if (other) expect((await send({ ...other, isRepeatable: true })).status).toBe(409);
      expect((await admin.read('audit')).total).toBe(total);
    }
    const { version } = await admin.read('context');
    await sendTwice('PUT', 'context', { text: ' A. ', expectedVersion: version }, { text: 'B.' });

    await createAgent('twice');
    const schedules = [{ id: 'daily', cron: '0 8 * * *', message: 'Look.' }];
    const run = { worksOn: ['invoice', 'nh-system'], schedules };
    await sendTwice('PUT', 'agents/twice', { run, expectedVersion: 1 }, { isEnabled: false });
    const routes = ['asker-decides'];
    const consultation = 'agents/twice/consultations/invoice';
    await sendTwice('PUT', consultation, { routes, expectedVersion: 0 }, { routes: [] });
    const closing = { subjectType: 'invoice', routes: [], expectedVersion: 2 };
    await sendTwice('POST', 'agents/twice/consultation-routes', closing, { routes });
    const { body: clerk } = await admin.save(await agentOf('clerk'), { description: 'Other.' });
    await sendTwice('POST', 'agents/clerk/reset', { expectedVersion: clerk.version }, undefined);

    await admin.send('POST', 'mcp-servers', { id: 'twice', displayName: 'Twice', url });
    const [tool] = (await admin.send('POST', 'mcp-servers/twice/sync')).body;
    const choice = { isEnabled: true, effect: 'mutation', expectedVersion: tool.version };
    await sendTwice('PUT', 'mcp-servers/twice/tools/lookup', choice, { effect: 'read-only' });
    await office.host.database.query(
      "UPDATE nhai.mcp_tools SET is_changed = true, is_enabled = false, version = version + 1 WHERE server_id = 'twice'",
    );
    const off = { ...choice, isEnabled: false, isRepeatable: true };
    expect((await admin.send('PUT', 'mcp-servers/twice/tools/lookup', off)).status).toBe(409);
    const secret = { authMode: 'bearer', secret: 'one', expectedVersion: 1 };
    await sendTwice('PUT', 'mcp-servers/twice', secret, { secret: 'two' });
    await admin.send('DELETE', 'mcp-servers/twice');
  });
});

// Last, since the host has tenants from then on.
it("tells a tenant's administrator which option would let them change the configuration", async () => {
  const person = office.person({ rights: ['admin'], tenantId: 'acme' });
  const ui = await openAdmin('context', { person });
  await ui.main.getByRole('textbox').fill('For everyone.');
  await ui.button('Save changes').click();
  await expectText(ui.alert, 'This concerns every tenant');
  await expectText(ui.alert, 'operatorPolicy');
});
