import { eventually } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  PHONE,
} from './support/browser.js';
import { type ConsolePage, useConsole } from './support/console-page.js';
import { useGardenHost } from './support/garden-host.js';
import { call } from './support/notes-host.js';

const { host, garden } = useGardenHost();
const open = useConsole(host);

async function openChat(person, proposal, options: any = {}) {
  host.model.script(proposal);
  const { chat } = await person.ask(
    'See to the garden',
    {},
    { 'Accept-Language': options.locale ?? 'en' },
  );
  return open({ person, path: `/chats/${chat}`, ...options });
}

const steps = ({ page }: ConsolePage) => page.locator('.plan-steps > li');
const step = ({ page }: ConsolePage, place: number) =>
  page.getByRole('checkbox', { name: new RegExp(`^St[ea]p ${place}:`) });
const history = ({ page }: ConsolePage) => page.getByRole('list', { name: 'History' }).first();
const cellsOf = (card, name) => card.getByRole('row', { name }).getByRole('cell');

it('shows changes of every kind as text in a table, on a phone too', async () => {
  const { owner } = await garden();
  const changes = [
    { label: 'Rake', action: 'create', fields: [{ label: 'Note', after: '<b>new</b>' }] },
    {
      label: 'Shelf',
      action: 'update',
      fields: [
        { label: 'Sign', before: null, after: 'רק כלים!' },
        { label: 'Remark', before: 'x'.repeat(400), after: '' },
      ],
    },
    { label: 'Hose', action: 'delete', fields: [{ label: 'Length', before: 20 }] },
  ];
  const ui = await openChat(owner, call('tidy', { changes }), PHONE);
  const card = ui.card('Tidy the shed');

  await expectTexts(card.getByRole('columnheader'), ['Proposed change', 'Before', 'After']);
  await expectTexts(cellsOf(card, 'Note'), ['', '<b>new</b>']);
  await expectTexts(cellsOf(card, 'Sign'), ['none', 'רק כלים!']);
  await expectTexts(cellsOf(card, 'Remark'), ['x'.repeat(400), 'empty']);
  await expectTexts(cellsOf(card, 'Length'), ['20', '']);
  await expectText(card.getByRole('row', { name: 'Hose' }), 'Delete');
  await expectText(card, 'Cannot be undone from here');
  await expectAccessible(ui.page);

  host.model.script('Left as it is.');
  await ui.button('Reject').click();
  await card.getByLabel('Reason').fill('The hose is still good');
  await ui.button('Reject proposal').click();
  await expectText(history(ui), 'Rejected by Owner');
  await expectText(history(ui), 'The hose is still good');
  await expectText(ui.answer, 'Left as it is.');
});

it('runs a plan without the steps that were left out, and undoes it after a reload', async () => {
  const { owner, sowing, crops } = await garden(3);
  const ui = await open({ person: owner });
  host.model.script(sowing());
  await ui.ask('Sow them all');
  await expectText(ui.card('3 changes'), 'Can be undone afterwards');
  await expectTexts(cellsOf(ui.answer, 'Bed 2'), ['none', 'Sugar snap']);
  expect(await ui.page.locator('.tool-call').count()).toBe(0);
  expect(await ui.button('Edit').count()).toBe(0);

  for (const place of [1, 2, 3]) await step(ui, place).uncheck();
  await expectText(ui.alert, 'Every step is left out.');
  await ui.button('Approve 0 of 3 steps').click({ force: true });
  for (const place of [2, 3]) await step(ui, place).check();
  await ui.page.reload();
  await expectText(steps(ui).first(), 'Left out');
  await expectAccessible(ui.page);

  host.model.script('Two are sown.');
  await ui.button('Approve 2 of 3 steps').click();
  await expectText(ui.answer, 'Two are sown.');
  await expectTexts(steps(ui).locator('.badge'), ['Left out', 'Done', 'Done']);
  await expectText(ui.card('2 changes'), 'Edited by Owner');
  expect(await crops()).toEqual([null, 'sugar-pea', 'sugar-pea']);

  await ui.button('Undo').click();
  const undo = ui.card('Undo: ');
  await expectFocus(undo);
  await ui.page.reload();
  await expectTexts(cellsOf(undo, 'Bed 3'), ['Sugar snap', 'none']);
  expect(await undo.getByRole('checkbox').count()).toBe(0);
  expect(await crops()).toEqual([null, 'sugar-pea', 'sugar-pea']);
  await expectAccessible(ui.page);
  await ui.button('Approve undo').click();
  await expectText(history(ui), 'Undone by Owner');
  await expectText(ui.answer.locator('.approval-head'), 'Undone');
  expect(await ui.button('Undo').count()).toBe(0);
  expect(await crops()).toEqual([null, null, null]);
});

it('folds a plan of 100 steps, and shows the one that made it fail', async () => {
  const { owner, ids, sowing, crops, freeze } = await garden(100);
  const ui = await openChat(owner, sowing(), { ...PHONE, locale: 'nl' });
  const card = ui.card('100 wijzigingen');
  await expectText(card, '100 × ');
  expect(await steps(ui).count()).toBe(8);
  await ui.button('Alle 100 stappen tonen').click();
  await expectFocus(steps(ui).nth(8).locator('summary'));
  await step(ui, 100).waitFor();

  freeze(ids[56]);
  host.model.script('Niets is ingezaaid.');
  await ui.button('100 stappen goedkeuren').click();
  await ui.page.getByText('Niets is ingezaaid.').waitFor();
  await ui.page.reload();
  await expectText(steps(ui).filter({ hasText: 'Bed 57' }), 'Mislukt');
  await expectText(steps(ui).first(), 'Niet uitgevoerd');
  await expectText(card, 'The ground is frozen.');
  expect(new Set(await crops())).toEqual(new Set([null]));
  await expectAccessible(ui.page);
});

it('says that an undo came too late, also after a reload', async () => {
  const { owner, ids, sowing, crops, sowByHand } = await garden();
  const ui = await openChat(owner, sowing());
  host.model.script('Sown.');
  await ui.button('Approve').click();
  await ui.button('Undo').click();
  await ui.button('Approve undo').waitFor();
  await sowByHand(ids[0], 'red-beet');
  await ui.button('Approve undo').click();

  await expectText(ui.card('Undo: Sow a bed'), 'so this was not undone');
  await ui.page.reload();
  await expectText(ui.card('Undo: Sow a bed'), 'so this was not undone');
  await expectText(ui.answer.locator('.approval-head').first(), 'Approved and done');
  expect(await crops()).toEqual(['red-beet']);
});

it("tells in the inbox who asked and why, and takes an edit in the card's words", async () => {
  const { owner, member, ids, sowing, crops } = await garden();
  host.model.script({ text: 'Peas like a cold start.', ...sowing() }, 'Proposed.');
  const thread = { agentId: 'gardener', subjectType: 'bed', subjectId: ids[0] };
  await member.client.threads.start({ ...thread, message: 'What goes in this bed?' });
  const ui = await open({ person: owner, path: '/inbox', locale: 'nl' });
  const card = ui.card('Bed inzaaien');
  await expectTexts(card.locator('.proposal-origin dd'), [
    'Member',
    'Een bericht: What goes in this bed?',
    'Peas like a cold start.',
  ]);

  await card.getByRole('button', { name: /^Aanpassen/ }).click();
  await expectFocus(card.getByRole('combobox', { name: 'Gewas' }));
  await expectText(card.locator('form'), 'Bed 1');
  expect(await card.getByRole('textbox').count()).toBe(0);
  await card.getByRole('combobox').selectOption({ label: 'Bietjes' });
  await expectAccessible(ui.page);
  await ui.button('Aangepast goedkeuren').click();
  await eventually(async () => expect(await crops()).toEqual(['red-beet']));

  const reader = await open({ person: member, path: `/threads/bed/${ids[0]}/gardener` });
  await expectText(reader.card('Sow a bed').locator('.approval-head'), 'Edited by Owner');
  await expectText(history(reader), 'Crop: Sugar snap → Beetroot');
});

it("leaves the parts of a route's request, and what is written for the model, out of its card and its form", async () => {
  const { owner } = await garden();
  const ui = await openChat(
    owner,
    call('order', { params: { shop: 'A' }, body: { packets: 2, extras: [{ kind: 'seed-tray' }] } }),
  );
  const card = ui.card('Order seed');
  await expectTexts(card.getByRole('term'), ['Shop', 'Packets', 'Extras › 1 › Kind']);
  await ui.button('Edit').click();
  await card.getByLabel('Packets').fill('5');
  expect(await card.locator('form').innerText()).not.toMatch(/Params|Body|Never guess/);
  await card.getByLabel('Kind').selectOption({ label: 'Plant food' });

  host.model.script('Ordered.');
  await ui.button('Approve with changes').click();
  await expectText(ui.answer, 'Ordered.');
  expect(JSON.stringify(host.model.requests.at(-1).results)).toMatch(/packets\\*":5.*plant-food/);
});

it('says once how many rows are only counted, and how many changes are not shown', async () => {
  const { owner } = await garden();
  const ui = await openChat(owner, call('weed', {}), PHONE);
  const table = ui.card('Pull the weeds').getByRole('table');
  await expectText(table, 'Delete');
  expect((await table.innerText()).match(/1200/g)).toHaveLength(1);
  await expectTexts(table.getByRole('columnheader'), ['Proposed change']);
  await expectAccessible(ui.page);

  const changes = Array.from({ length: 130 }, () => ({
    label: 'Pot',
    action: 'delete',
    fields: [],
  }));
  const many = await openChat(owner, call('tidy', { changes }));
  await expectText(many.card('Tidy the shed'), 'Not shown: 80 more changes.');
});

it('says who resolved an unknown outcome, and with which note', async () => {
  const { owner } = await garden();
  host.model.script(call('tidy', { changes: [] }), 'Have a look.');
  const { chat, turn } = await owner.ask();
  await owner.decide(chat, turn.approval, 'approve');
  await owner.client.approvals.resolve(turn.approval.approvalId, {
    action: 'mark-resolved',
    reason: 'It is tidy.',
  });
  const ui = await open({ person: owner, path: `/chats/${chat}` });
  const last = history(ui).getByRole('listitem').last();
  await expectText(last, 'Resolved by Owner');
  await expectText(last, 'It is tidy.');
});

it('decides a plan in the inbox, leaves its undo to others, and names everyone to an administrator', async () => {
  const { owner, deputy, member, ids, sowing, crops } = await garden();
  host.model.script({ calls: [...sowing().calls, ...sowing(ids, 'red-beet').calls] }, 'Proposed.');
  const thread = { agentId: 'apprentice', subjectType: 'bed', subjectId: ids[0] };
  await member.client.threads.start({ ...thread, message: 'Sow twice.' });
  const ui = await open({ person: owner, path: '/inbox' });
  await ui
    .card('2 changes')
    .getByRole('button', { name: /^Approve 2 steps/ })
    .click();
  await eventually(async () => expect(await crops()).toEqual(['red-beet']));

  await ui.page.getByRole('link', { name: 'Decided' }).click();
  await ui.button('Undo').click();
  const undoCard = ui.page.getByRole('group', { name: 'Undo: 2 changes' });
  await expectText(undoCard, 'Waiting for approvers');
  await expectText(undoCard, 'Asked by Owner');
  expect(await undoCard.getByRole('button').count()).toBe(0);
  await expectAccessible(ui.page);

  const [undo] = (await deputy.client.approvals.inbox()).items;
  await deputy.client.approvals.decide(undo, { decision: 'reject' });
  await deputy.client.approvals.giveFeedback(undo.approvalId, {
    category: 'not-now',
    text: 'After the harvest.',
  });
  await ui.page.goto(`/console/inbox?open=${undo.approvalId}`);
  for (const text of ['Feedback given by Deputy', 'Not now', 'After the harvest.'])
    await expectText(history(ui).getByRole('listitem').last(), text);

  const admin = host.person({ permissions: ['assistant', 'admin'] });
  const { page } = await open({ person: admin, path: '/admin/agents/apprentice' });
  await page.getByRole('checkbox', { name: 'Pull the weeds' }).waitFor();
  await page.getByRole('link', { name: 'Agents', exact: true }).first().click();
  await page.getByRole('link', { name: 'Audit log' }).click();
  const lines = page.getByRole('main').locator('summary');
  await expectText(lines.filter({ hasText: 'ApprovalRejected' }).first(), 'Deputy');
  await lines.filter({ hasText: 'Sow a bed' }).filter({ hasText: 'Apprentice' }).first().waitFor();
});

it('asks only about the cards that are in sight', async () => {
  const { owner, sowing } = await garden();
  const chat = await owner.newChat();
  for (let count = 0; count < 12; count++) {
    host.model.script(sowing(), 'As you wish.');
    await owner.decide(chat, (await owner.send(chat)).approval, 'reject');
  }
  const asked = new Set<string>();
  const ui = await open({
    person: owner,
    path: `/chats/${chat}`,
    prepare: (page) =>
      page.on('request', (request) => {
        if (/\/approvals\/[\da-f-]{36}$/.test(request.url())) asked.add(request.url());
      }),
  });
  const cards = ui.card('Sow a bed');
  await expectText(cards.last(), 'Rejected by Owner');
  expect(asked.size).toBeLessThan(5);
  await cards.first().scrollIntoViewIfNeeded();
  await expectText(cards.first(), 'Rejected by Owner');
});
