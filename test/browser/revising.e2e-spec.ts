import { ConversationMessages } from 'nest-assistant';
import type { Locator } from 'playwright-core';
import { eventually, gate, never } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  expectValue,
  PHONE,
} from './support/browser.js';
import { useConsole, type ConsolePage } from './support/console-page.js';
import { pausing } from './support/notes-host.js';
import { display, useProjectsHost } from './support/projects-host.js';

const host = useProjectsHost({ suggestions: ['What is new?'] });
const open = useConsole(host);

const articles = ({ page }: ConsolePage) => page.getByRole('article');
const editField = ({ page }: ConsolePage) => page.getByRole('textbox', { name: 'Edit message' });
const failNext = ({ page }: ConsolePage, url) =>
  page.route(url, (route) => route.abort(), { times: 1 });
const directionOf = (text: Locator) => text.evaluate((node) => getComputedStyle(node).direction);

it('retries a stopped answer and a poor one, and keeps what a replaced answer changed', async () => {
  host.model.script(
    pausing('Well', never()),
    display('add', { name: 'Apollo' }),
    'Poor.',
    display('add', { name: 'Apollo' }),
    'Better.',
  );
  const ui = await open();
  await ui.ask('Add Apollo');
  await expectText(ui.answer, 'Well');
  expect(await ui.button('Retry').count()).toBe(0);
  await ui.button('Stop').click();
  await failNext(ui, '**/retry');
  await ui.button('Retry').click();
  await expectText(ui.answer.getByRole('alert'), 'cannot be reached');
  await ui.button('Retry').dblclick();
  await ui.button('Approve').click();
  await expectText(ui.answer, 'Poor.');
  expect(await articles(ui).count()).toBe(2);

  await ui.button('Retry').press('Enter');
  await expectText(ui.answer, 'Better.');
  await expectText(ui.answer, 'Already done');
  await expectFocus(ui.composer);
  await ui.page.reload();
  const replaced = articles(ui).nth(1);
  await expectText(replaced, 'This answer was replaced.');
  await expectText(replaced, 'Approved and done');
  expect(await replaced.innerText()).not.toContain('Poor.');
  expect(await replaced.getByRole('button', { name: 'Good answer' }).count()).toBe(0);
  await expectTexts(ui.questions, ['Add Apollo']);
  expect(host.added).toEqual([{ name: 'Apollo' }]);
});

it('edits a message in place, and keeps the words through a failure and a reload', async () => {
  host.model.script('First.', 'Second.', 'Anew.');
  const person = host.person();
  const { chat } = await person.ask('One');
  await person.send(chat, 'Two');
  const ui = await open({ person, path: `/chats/${chat}` });
  const pencil = ui.button('Edit message').first();
  await pencil.press('Enter');
  await ui.page.keyboard.press('Escape');
  await expectFocus(pencil);

  await pencil.press('Enter');
  await ui.page.keyboard.type(' more');
  await expectText(ui.questions.first(), 'replaces your message and the conversation after it');
  await expectAccessible(ui.page);
  // Safari reports the keys of an input method like this.
  for (const key of ['Enter', 'Escape'])
    await editField(ui).dispatchEvent('keydown', { key, keyCode: 229 });
  await failNext(ui, '**/messages');
  await editField(ui).press('Enter');
  await expectText(ui.alert, 'cannot be reached');
  await ui.page.reload();
  await expectValue(editField(ui), 'One more');

  await editField(ui).fill('שלום, עולם!');
  await ui.button('Save and send').click();
  await expectTexts(articles(ui), ['שלום, עולם!', 'Anew.']);
  await expectValue(ui.composer, '');
  expect(await directionOf(ui.questions.locator('p'))).toBe('rtl');
});

it('moves an edit to the message field when another window replaces its message first', async () => {
  host.model.script('First.', 'Other.');
  const person = host.person();
  const { chat } = await person.ask('One');
  const ui = await open({ person, path: `/chats/${chat}`, ...PHONE });
  await ui.button('Edit message').tap();
  await editField(ui).fill('Mine');
  await editField(ui).press('Enter');
  await expectValue(editField(ui), 'Mine\n');
  await person.send(chat, 'Theirs', {
    replacesMessageId: (await person.conversation(chat)).messages[0].id,
  });
  await expectTexts(articles(ui), ['Theirs', 'Other.']);
  await expectValue(ui.composer, 'Mine');
});

it('shows a rating once it is saved, and lets it be explained, changed and removed', async () => {
  host.model.script('An answer.');
  const person = host.person();
  const { chat } = await person.ask('One');
  const stored = async () => (await person.conversation(chat)).messages[1].rating;
  const ui = await open({ person, path: `/chats/${chat}` });
  const pressed = (name) => ui.page.getByRole('button', { name, pressed: true });

  const lost = gate();
  await ui.page.route('**/rating', (route) => lost.opened.then(() => route.abort()), { times: 1 });
  await ui.button('Poor answer').click();
  expect(await pressed('Poor answer').count()).toBe(0);
  lost.open();
  await expectText(ui.alert, 'cannot be reached');
  expect(await pressed('Poor answer').count()).toBe(0);

  await ui.button('Poor answer').click();
  await ui.button('Add a comment').click();
  const comment = ui.page.getByLabel('Comment (optional)');
  await expectFocus(comment);
  await expectText(ui.answer, 'with your name');
  await comment.fill('x'.repeat(1001));
  await ui.button('Save').click();
  await expectText(ui.answer, 'This is too long.');
  await expectAccessible(ui.page);
  await comment.fill('Too <b>short</b>');
  await comment.press('Control+Enter');
  await expectFocus(ui.button('Change comment'));

  await ui.page.reload();
  await expectText(ui.answer, 'Too <b>short</b>');
  await ui.button('Good answer').click();
  await pressed('Good answer').waitFor();
  expect(await stored()).toEqual({ value: 'up', text: 'Too <b>short</b>' });
  await ui.button('Good answer').click();
  await expectText(ui.answer, 'Your rating is removed.');
  expect(await stored()).toBeUndefined();
});

it('opens the place that a search has found, three pages back and far down a message', async () => {
  host.model.script('Hello.', `${'First this.\n\n'.repeat(40)}The code is <i>zebra</i> today.`);
  const person = host.person();
  const { chat } = await person.ask('Hi');
  const post = (text) =>
    host.app.get(ConversationMessages).post(chat, { withoutPersonCheck: true, text });
  for (let count = 0; count < 5; count++) await post('Before');
  await person.send(chat, 'The code?');
  const { id: messageId } = (await person.conversation(chat)).messages.at(-1);
  for (let count = 0; count < 205; count++) await post('After');

  const ui = await open({ person });
  const found = ui.page.locator('article[aria-current]');
  const expectInSight = () =>
    eventually(async () => {
      const { y } = await found.getByText('zebra').boundingBox();
      expect(y > 56 && y < 450).toBe(true);
    });
  await ui.page.getByRole('searchbox').fill('zebra');
  await expectTexts(ui.chats.locator('mark'), ['zebra']);
  await expectText(ui.chats, '<i>zebra</i>');
  await ui.chats.click();
  await expectText(found, 'zebra');
  await expectFocus(found);
  await expectInSight();
  expect(new URL(ui.page.url()).searchParams.get('message')).toBe(messageId);

  await ui.button('Go to the latest message').click();
  await ui.chats.click();
  await expectInSight();
  await ui.page.reload();
  await expectInSight();
  await ui.page.goto(`/console/chats/${chat}?message=gone`);
  await ui.page.getByText('This message no longer exists.').waitFor();
});

it('shows any display whole and as text, on a phone', async () => {
  const issues = Array.from({ length: 60 }, (_, index) => ({
    title: index === 0 ? '<img src=x> مرحبا' : `Issue ${index}`,
    dueDate: '2027-01-31',
    owner: { name: 'מנהל' },
    tags: ['a', 'b'],
    isOpen: index > 0,
    ...(index === 59 && { constructor: 'last' }),
  }));
  host.model.script(display('list', { total: 0, issues, next: null }, [], ['one', 2]), 'There.');
  const ui = await open(PHONE);
  await ui.ask('List them');
  await expectText(ui.answer, 'There.');
  await ui.page.reload();

  const table = ui.page.getByRole('group', { name: 'Issues' });
  const headers = ['Title', 'Due date', 'Owner', 'Tags', 'Is open', 'Constructor'];
  await expectTexts(table.getByRole('columnheader'), headers);
  const cellsOf = async (row) =>
    await table.getByRole('row').nth(row).getByRole('cell').allTextContents();
  expect(await cellsOf(1)).toEqual(['<img src=x> مرحبا', '2027-01-31', 'Nameמנהל', 'ab', 'No', '']);
  expect((await cellsOf(60)).at(-1)).toBe('last');
  expect(await directionOf(table.getByText('מנהל').first())).toBe('rtl');
  await expectText(ui.answer, '60 rows · 6 columns');
  const displays = await ui.page.locator('.display').allTextContents();
  expect(displays).toEqual([expect.stringMatching(/^Total0Issues.*NextNone$/), 'None', 'one2']);
  const { x, width, height } = await table.boundingBox();
  expect([x + width <= 375, height < 400]).toEqual([true, true]);
  await expectAccessible(ui.page);
});

it('has displays and ratings in a thread', async () => {
  host.model.script(display('list', [{ name: 'Apollo' }]), 'One project.');
  const person = host.person({ permissions: ['assistant', 'admin'] });
  const key = { agentId: 'watcher', subjectType: 'nh-system', subjectId: 'global' };
  const { conversationId } = await person.client.threads.start({ ...key, message: 'Look' });
  const ui = await open({ person, path: '/threads/nh-system/global/watcher' });
  await expectTexts(ui.page.getByRole('cell'), ['Apollo']);
  await ui.button('Good answer').click();
  await ui.button('Add a comment').waitFor();
  const { messages } = await person.conversation(conversationId);
  expect(messages.at(-1).rating).toEqual({ value: 'up', text: null });
});

it('offers the agents that can chat, each with its own suggestions', async () => {
  const ui = await open();
  const suggestions = ui.page.getByRole('list', { name: 'Suggestions' }).getByRole('button');
  await expectTexts(ui.page.getByRole('radiogroup').locator('label'), ['Helper', 'Planner']);
  await expectTexts(suggestions, ['What is new?']);
  await ui.page.getByRole('radio', { name: 'Planner' }).check();
  await expectTexts(suggestions, ['Plan my week']);
});
