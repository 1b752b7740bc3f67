import { ToolError } from 'nest-assistant';
import { decide } from '../e2e/fixtures/office.js';
import { eventually } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectValue,
  PHONE,
} from './support/browser.js';
import type { ConsolePage } from './support/console-page.js';
import { useOfficeConsole } from './support/office-console.js';

const { office, open } = useOfficeConsole();

const rows = ({ page }: ConsolePage) =>
  page.getByRole('region', { name: 'Proposals' }).getByRole('listitem');
const detail = ({ page }: ConsolePage) => page.getByRole('region', { name: 'Open proposal' });
const inboxLink = ({ page }: ConsolePage) => page.getByRole('link', { name: /^Inbox/ });
const expectRows = (ui: ConsolePage, count: number) =>
  eventually(async () => expect(await rows(ui).count()).toBe(count));

/** As an administrator reads it. */
async function feedbackOn({ approvalId }) {
  const { client } = office.person({ rights: ['admin'] });
  const { items } = await client.admin.feedback.list('clerk');
  return items.find((item) => item.approvalId === approvalId);
}

it('shows a proposal as it arrives, and takes a rejection with feedback despite faults', async () => {
  const invoice = office.invoice({ displayName: '<img src=x> Ltd' });
  const ui = await open({ person: invoice.lead });
  await inboxLink(ui).click();
  await expectText(ui.page.getByRole('main'), 'Nothing to decide');
  expect(await ui.page.getByRole('link', { name: /Administration|Connections/ }).count()).toBe(0);
  await expectAccessible(ui.page);

  const proposal = await invoice.propose({ cents: 500 });
  await expectText(inboxLink(ui), '1');
  await expectText(detail(ui), 'Credit in en');
  await expectText(detail(ui), '<img src=x> Ltd');
  await expectText(detail(ui), '"cents": 500');

  const reason = ui.page.getByLabel('Reason');
  await ui.button('Reject').click();
  await reason.fill('Already credited');
  await ui.page.route('**/decisions', (route) => route.abort(), { times: 1 });
  await ui.button('Reject proposal').click();
  await expectText(ui.alert, 'cannot be reached');
  await expectAccessible(ui.page);

  await ui.page.evaluate('localStorage.clear()');
  await ui.button('Reject proposal').click();
  await detail(ui).getByRole('link', { name: 'Sign in' }).waitFor();
  await ui.page.evaluate(`localStorage['nest-assistant.token'] = '${invoice.lead.token}'`);
  await ui.page.reload();
  await ui.button('Reject').click();
  await expectValue(reason, 'Already credited');
  await ui.button('Reject proposal').click();

  await ui.button('Send feedback').click();
  await expectText(ui.alert, 'Choose one.');
  await ui.page.getByRole('radio', { name: 'Already done' }).check();
  await ui.page.getByLabel('Explanation').fill('See last month');
  await expectAccessible(ui.page);
  await ui.button('Send feedback').click();
  await expectText(ui.page.getByRole('main'), 'Your feedback has been saved.');
  await expectText(ui.page.getByRole('main'), 'Nothing to decide');
  expect(await feedbackOn(proposal)).toMatchObject({
    category: 'already-done',
    text: 'See last month',
    reason: 'Already credited',
  });
});

it('is worked through by keyboard, one at a time and many at once', async () => {
  const invoice = office.invoice();
  const proposals: any[] = [];
  for (const cents of [1, 2, 3, 4, 5, 6]) proposals.push(await invoice.propose({ cents }));
  const ui = await open({ person: invoice.lead, path: '/inbox', colorScheme: 'dark' });
  const { keyboard } = ui.page;
  await expectRows(ui, 6);

  await keyboard.press('a');
  await expectRows(ui, 5);
  await expectFocus(rows(ui).first().getByRole('button'));
  await keyboard.press('e');
  await ui.page.getByRole('spinbutton', { name: 'Cents' }).fill('20');
  await keyboard.press('Control+Enter');
  await expectRows(ui, 4);

  for (const key of 'jxjxjx') await keyboard.press(key);
  await expectText(ui.page.getByRole('main'), '3 selected');
  await expectAccessible(ui.page);
  await keyboard.press('r');
  await keyboard.type('Too many, and too early');
  await expectAccessible(ui.page);
  await decide(invoice.deputy.withClaims({ name: 'The Deputy' }), proposals[5], 'reject');
  await keyboard.press('Control+Enter');

  await expectFocus(ui.page.getByRole('radio', { name: 'Incorrect' }));
  await keyboard.press('ArrowRight');
  await keyboard.press('Enter');
  await expectText(ui.page.getByRole('main'), 'Your feedback has been saved.');
  await expectText(ui.alert, 'Rejected by The Deputy in the meantime.');
  for (const proposal of proposals.slice(3, 5))
    expect(await feedbackOn(proposal)).toMatchObject({
      category: 'wrong-value',
      reason: 'Too many, and too early',
    });
  expect(await feedbackOn(proposals[5])).toBeUndefined();

  await ui.page.getByRole('checkbox', { name: 'Select all' }).check();
  await keyboard.press('a');
  await ui.button('Approve 1 proposal').click();
  await expectText(ui.page.getByRole('main'), 'Nothing to decide');
  await eventually(() =>
    expect(invoice.calls.map(({ input }) => input.cents).sort()).toEqual([1, 20, 3]),
  );
});

it('leaves a proposal with an unsent edit out of an approval of many, until it is undone', async () => {
  const invoice = office.invoice();
  const edited = await invoice.propose({ cents: 1 });
  const other = await invoice.propose({ cents: 2 });
  const ui = await open({ person: invoice.lead, path: '/inbox' });
  await expectRows(ui, 2);
  await ui.button('Edit').click();
  const cents = ui.page.getByRole('spinbutton', { name: 'Cents' });
  await cents.fill('10');
  await ui.page.getByRole('checkbox', { name: 'Select all' }).check();
  await ui.page.keyboard.press('a');
  await ui.button('Approve 2 proposals').click();
  await expectText(ui.alert, 'You were editing it.');
  await invoice.becomes(other, 'executed');
  await invoice.becomes(edited, 'pending');
  await expectValue(cents, '10');

  await expectRows(ui, 1);
  await cents.fill('1');
  await ui.page.getByRole('checkbox', { name: 'Select all' }).check();
  await ui.page.keyboard.press('a');
  await ui.button('Approve 1 proposal').click();
  await invoice.becomes(edited, 'executed');
});

it('says that someone else was first, keeps what was typed, and counts votes', async () => {
  const invoice = office.invoice();
  const first = await invoice.propose({ cents: 1 });
  const shared = await invoice.propose({ cents: 2, policy: 'two' });
  const ui = await open({ person: invoice.lead, path: '/inbox' });
  await ui.button('Reject').click();
  await ui.page.getByLabel('Reason').fill('Not this one');

  await decide(invoice.deputy, first);
  await expectText(detail(ui), 'Someone has already approved this proposal.');
  await expectRows(ui, 1);
  await expectValue(ui.page.getByLabel('Reason'), 'Not this one');
  await ui.button('Go on').click();

  await expectText(detail(ui), '0 of 2 approvals');
  await ui.button('Approve').dblclick();
  await expectText(ui.page.getByRole('main'), 'others still have to approve');
  const other = await open({ person: invoice.deputy, path: '/inbox' });
  await expectText(detail(other), '1 of 2 approvals');
  await expectText(detail(other), `Approved by ${invoice.lead.id}`);
  await other.button('Approve').click();
  await invoice.becomes(shared, 'executed');
});

it('resolves an unknown outcome, in Dutch on a phone', async () => {
  const invoice = office.invoice();
  const proposal = await invoice.propose({}, { name: 'remind' });
  invoice.onCall = () => Promise.reject(new ToolError('ai-tool-outcome-unknown', 'No answer.'));
  await decide(invoice.lead, proposal);
  await invoice.becomes(proposal, 'execution-unknown');

  const ui = await open({ person: invoice.lead, ...PHONE, locale: 'nl-NL' });
  await ui.button('Menu').click();
  await expectText(inboxLink(ui), '1');
  await inboxLink(ui).click();
  await ui.page.getByRole('link', { name: 'Uitkomst onbekend' }).click();
  const row = ui.page.getByRole('button', { name: /Invoices: remind/ });
  await row.click();
  await expectAccessible(ui.page);
  await ui.button('Opnieuw uitvoeren').click();
  await expectText(ui.page.getByRole('main'), 'gebeurt het twee keer');
  await ui.button('Opnieuw uitvoeren').click();
  await expectText(ui.page.getByRole('main'), 'Het is niet bekend of 1 voorstel is uitgevoerd.');
  await eventually(() => expect(invoice.called()).toEqual(['remind', 'remind']));

  await row.click();
  await ui.button('Afhandelen').click();
  await ui.page.getByLabel('Notitie').fill('Is aangekomen');
  await ui.button('Afhandelen').click();
  await expectText(ui.page.getByRole('main'), 'Niets af te handelen');
  await invoice.becomes(proposal, 'resolved');
});

it('shows a long list a page at a time, and keeps its place in it', async () => {
  const invoice = office.invoice();
  const calls = (from) =>
    Array.from({ length: 8 }, (_, n) => invoice.call('credit', { cents: from + n }).calls[0]);
  for (const from of [10, 20, 30, 40, 50, 60, 70]) {
    invoice.script({ calls: calls(from) });
    await invoice.run();
  }
  const ui = await open({ person: invoice.lead, path: '/inbox' });
  const { keyboard } = ui.page;
  const all = ui.page.getByRole('checkbox', { name: 'Select all' });
  const tick = () => all.evaluate(({ checked, indeterminate }: any) => [checked, indeterminate]);
  await expectRows(ui, 25);
  await all.click();
  await expectText(ui.page.getByRole('main'), '25 of 56');
  await expectText(ui.page.getByRole('main'), '31 more are not shown');
  expect(await tick()).toEqual([false, true]);
  await all.click();
  expect(await tick()).toEqual([false, false]);

  const row = (index) => rows(ui).nth(index).getByRole('button');
  await row(24).click();
  await keyboard.press('j');
  await expectFocus(row(25));
  // The same key on a Russian layout. Taken by an input method, it does nothing.
  await row(25).dispatchEvent('keydown', { key: 'k', code: 'KeyK', keyCode: 229 });
  await row(25).dispatchEvent('keydown', { key: 'о', code: 'KeyJ' });
  await expectFocus(row(26));
  await detail(ui).getByRole('link', { name: 'Open the thread' }).click();
  await ui.composer.waitFor();
  await ui.page.goBack();
  await expectFocus(row(26));

  await ui.button('Show more').click();
  await expectRows(ui, 56);
  await all.click();
  await expectText(ui.page.getByRole('main'), 'At most 50 can be decided at once.');
  expect(await tick()).toEqual([false, true]);
});

it('lists what was decided and by whom, and goes back step by step on a phone', async () => {
  const invoice = office.invoice();
  const [one, other] = ['One', 'Other'].map((name) => invoice.join('approver', { name }));
  const shared = await invoice.propose({ cents: 1, policy: 'two' });
  await decide(one, shared);
  await decide(other, shared);
  await invoice.becomes(shared, 'executed');
  await decide(other, await invoice.propose({ cents: 2 }), 'reject');

  const ui = await open({ person: one, path: '/inbox', ...PHONE, locale: 'nl-NL' });
  const list = ui.page.getByRole('region', { name: 'Voorstellen' }).getByRole('listitem');
  const opened = ui.page.getByRole('region', { name: 'Geopend voorstel' });
  await ui.page.getByRole('link', { name: 'Beslist' }).click();
  await expectText(list.first(), 'Afgewezen door Other');
  await expectText(list.last(), 'Goedgekeurd door One en Other');
  await expectAccessible(ui.page);

  await list.first().getByRole('button').click();
  await opened.getByRole('link', { name: invoice.displayName }).click();
  await ui.page.getByRole('link', { name: 'Dossier openen' }).waitFor();
  await ui.page.goBack();
  await expectText(opened, 'Afgewezen');
  await ui.page.goBack();
  await list.last().getByRole('button').click();
  await ui.button('Alle voorstellen').click();
  await list.first().waitFor();
  await ui.page.waitForURL('**/inbox?show=decided');
  await ui.page.goBack();
  await expectText(ui.page.getByRole('main'), 'Niets te beslissen');

  await ui.page.goto('/console/inbox?open=nothing');
  await opened.getByRole('alert').waitFor();
  await ui.button('Alle voorstellen').click();
  await expectText(ui.page.getByRole('main'), 'Niets te beslissen');
});
