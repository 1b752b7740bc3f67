import { testAgent } from '../support/host.js';
import { REASONING, thinking, TOKEN_LIMIT } from '../support/reasoning-model.js';
import { eventually, gate, never } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  expectValue,
} from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { prependHistory } from './support/long-history.js';
import { call, pausing, useNotesHost } from './support/notes-host.js';

const host = useNotesHost({
  agents: [testAgent, { ...testAgent, id: 'planner', displayName: 'Planner' }],
  limits: { maxMessageChars: 100 },
  console: { suggestions: ['What is new?'], notice: 'A test system.', homeUrl: '/home' },
});
const open = useConsole(host);

it('shows an answer while it is being written, as Markdown', async () => {
  const rest = gate();
  host.model.script(pausing('It is **on track**', rest.opened, ':\n\n- scope\n- budget'));
  const ui = await open();
  await ui.ask('How is Apollo?');

  await expectText(ui.answer.locator('strong'), 'on track');
  await expectValue(ui.composer, '');
  await expectTexts(ui.chats, ['How is Apollo?']);
  rest.open();
  await expectTexts(ui.answer.getByRole('listitem'), ['scope', 'budget']);
  await expectText(ui.page.getByRole('main').getByRole('status'), 'The answer is complete.');
});

it('redraws only the message that a delta belongs to, among 500', async () => {
  const second = gate();
  host.model.script(async function* () {
    yield* pausing('One, ', second.opened, 'two')();
    await never();
  });
  const ui = await open({ prepare: (page) => prependHistory(page, 498) });
  await ui.ask('Count');
  await expectText(ui.page.locator('article').nth(499), 'One,');

  // React leaves an element's props on its node, and makes new ones whenever it renders it.
  const props = `[...document.querySelectorAll('article')].map((node) =>
    Object.entries(node).find(([key]) => key.startsWith('__reactProps'))[1])`;
  await ui.page.evaluate(`void (window.before = ${props})`);
  second.open();
  await expectText(ui.page.locator('article').last(), 'One, two');
  const redrawn = await ui.page.evaluate(`${props}.map((now, index) => now !== before[index])`);
  // The question is left out, since its stored copy may arrive at any moment.
  expect((redrawn as boolean[]).toSpliced(498, 1)).toEqual([...Array(498).fill(false), true]);
  await ui.person.client.cancel(ui.conversationId);
});

it('sends on Enter, starts a line on Shift+Enter, and keeps the focus', async () => {
  host.model.script('Noted.');
  const ui = await open();
  await expectFocus(ui.composer);
  for (const key of ['a', 'Shift+Enter', 'b', 'Enter']) await ui.page.keyboard.press(key);

  await expectText(ui.answer, 'Noted.');
  await expectTexts(ui.questions, ['a\nb']);
  await expectFocus(ui.composer);
});

it("starts from a suggestion with the chosen agent, under the host's notice", async () => {
  host.model.script('Nothing.');
  const ui = await open();
  await ui.page.getByRole('radio', { name: 'Planner' }).check();
  await ui.button('What is new?').click();

  await expectText(ui.answer, 'Nothing.');
  expect(await ui.person.conversation(ui.conversationId)).toMatchObject({
    agentId: 'planner',
    title: 'What is new?',
  });
  await expectText(ui.page.getByRole('complementary', { name: 'Notice' }), 'A test system.');
  const home = ui.page.getByRole('link', { name: 'Back to the application' });
  expect(await home.getAttribute('href')).toBe('/home');
});

it('folds a tool call open', async () => {
  host.model.script(call('find-notes', { query: 'Apollo' }), 'Found one.');
  const ui = await open();
  await ui.ask('Find notes');
  await expectText(ui.answer, 'Found one.');
  expect(await ui.answer.innerText()).not.toContain('A note about');

  await ui.answer.getByText('Find notes').click();
  await expectText(ui.answer, '"query": "Apollo"');
  await expectText(ui.answer, 'A note about Apollo');
});

it('stops an answer, keeps what was written, and takes the next message', async () => {
  host.model.script(pausing('Once upon a time', never()), 'The end.');
  const ui = await open();
  await ui.ask('Tell a story');
  await expectText(ui.answer, 'Once upon a time');
  const cancels: string[] = [];
  ui.page.on('request', (request) => request.url().endsWith('/cancel') && cancels.push('sent'));
  // The second half of a double click on Send is no wish to stop, nor the other way round.
  await ui.button('Stop').dispatchEvent('click', { detail: 2 });
  await ui.composer.fill('Shorter');
  await ui.button('Stop').click();

  await expectText(ui.answer, 'Once upon a time\n\nStopped');
  await ui.button('Send').dispatchEvent('click', { detail: 2 });
  await expectValue(ui.composer, 'Shorter');
  await ui.composer.fill('Much shorter');
  await ui.button('Send').click();
  await expectText(ui.answer, 'The end.');
  await expectTexts(ui.questions, ['Tell a story', 'Much shorter']);
  expect(cancels).toHaveLength(1);
});

it('loses neither the answer nor the next message in a reload', async () => {
  const rest = gate();
  host.model.script(pausing('First half, ', rest.opened, 'second half.'));
  const ui = await open();
  await ui.ask('Go');
  await expectText(ui.answer, 'First half,');
  await ui.composer.fill('And then');

  await ui.page.reload();
  await expectText(ui.answer, 'First half,');
  rest.open();
  await expectText(ui.answer, 'First half, second half.');
  await expectValue(ui.composer, 'And then');
});

it('goes on streaming while the person looks elsewhere', async () => {
  const middle = gate();
  host.model.script(async function* () {
    yield* pausing('One, ', middle.opened, 'two')();
    await never();
  });
  const ui = await open();
  await ui.ask('Count');
  await expectText(ui.answer, 'One,');
  await ui.page.getByRole('link', { name: 'New chat' }).first().click();
  await ui.page.getByRole('heading', { name: 'How can I help?' }).waitFor();
  middle.open();

  await ui.chats.click();
  await expectText(ui.answer, 'One, two');
  await ui.button('Stop').click();
  await expectText(ui.answer, 'Stopped');
});

it('explains a failed answer, and asks again on request', async () => {
  host.model.script(async function* () {
    yield 'Here ';
    yield { status: 503 };
  }, 'Here it is.');
  const ui = await open();
  await ui.ask('Hello');
  await expectText(ui.answer, 'The language model is not available right now.');

  await ui.composer.fill('Hello, in other words');
  await ui.button('Try again').click();
  await expectText(ui.answer, 'Here it is.');
  await expectTexts(ui.questions, ['Hello']);
  await expectValue(ui.composer, 'Hello, in other words');
});

it.each([
  [402, 'credit or quota is used up'],
  [401, 'not set up correctly'],
])(
  'names the cause of a %i from the provider, which asking again cannot mend',
  async (status, cause) => {
    host.model.script({ status });
    const ui = await open();
    await ui.ask('Hello');
    await expectText(ui.answer, cause);
    expect(await ui.button('Try again').count()).toBe(0);
  },
);

it('says that the model is thinking only while it is, also after a reload', async () => {
  const [begun, thought] = [gate(), gate()];
  host.model.script(async function* () {
    await begun.opened;
    yield* thinking(thought.opened, 'It is late', never())();
  });
  const ui = await open();
  const status = ui.page.getByRole('main').getByRole('status');
  await ui.ask('Is Apollo late?');
  await ui.answer.getByRole('img', { name: 'Working…' }).waitFor();
  await expectTexts(ui.answer, ['']);

  begun.open();
  await expectTexts(ui.answer, ['Thinking…']);
  await expectText(status, 'Thinking…');
  await expectAccessible(ui.page);
  await ui.page.reload();
  await ui.answer.getByRole('img', { name: 'Thinking…' }).waitFor();

  thought.open();
  await expectTexts(ui.answer, ['It is late']);
  await expectText(status, 'Working…');
  expect(await ui.page.content()).not.toContain(REASONING);
  await ui.person.client.cancel(ui.conversationId);
});

it('keeps an answer that was cut off and says so, also after a reload', async () => {
  host.model.script({ text: ['The three risks are', TOKEN_LIMIT] });
  const ui = await open();
  await ui.ask('What are the risks?');
  const shown = 'The three risks are\n\nThis answer was cut off';
  await expectText(ui.answer, shown);
  await expectText(ui.page.getByRole('main').getByRole('status'), 'cut off');

  await ui.page.reload();
  await expectText(ui.answer, shown);
  expect(await ui.button('Try again').count()).toBe(0);
});

it("tells the model the browser's time zone", async () => {
  host.model.script('Noted.');
  const ui = await open({ timezoneId: 'Pacific/Auckland' });
  await ui.ask('Tomorrow at nine');
  await expectText(ui.answer, 'Noted.');
  expect(JSON.stringify(host.model.requests.at(-1))).toContain('Pacific/Auckland');
});

it('keeps a message whose fate is unknown, and does not double it', async () => {
  host.model.script('Got it.');
  const ui = await open();
  const loseTheResponse = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await ui.page.route('**/messages', loseTheResponse, { times: 1 });
  await ui.ask('Only once');
  await expectText(ui.alert, 'The assistant cannot be reached.');
  await expectValue(ui.composer, 'Only once');

  await ui.button('Send').click();
  await expectText(ui.answer, 'Got it.');
  await expectTexts(ui.questions, ['Only once']);
  await expectTexts(ui.chats, ['Only once']);
});

it('takes what was typed along to a new chat when its own is deleted elsewhere', async () => {
  const person = host.person();
  const chat = await person.newChat();
  const ui = await open({ person, path: `/chats/${chat}` });
  await ui.composer.fill('A long thought');
  await person.client.deleteConversation(chat);

  await ui.page.getByRole('main').getByRole('button', { name: 'New chat' }).click();
  await expectValue(ui.composer, 'A long thought');
});

it('holds back a message that is too long', async () => {
  const ui = await open();
  await ui.composer.fill('x'.repeat(103));
  await expectText(ui.page.getByRole('main'), '3 characters too long');
  expect(await ui.button('Send').isDisabled()).toBe(true);
});

it('opens a long chat at its end, and puts earlier messages in front without moving', async () => {
  const person = host.person();
  const chat = await person.newChat();
  for (let turn = 1; turn <= 52; turn++) {
    host.model.script(`Answer ${turn}`);
    await person.send(chat, `Question ${turn}`);
  }
  const ui = await open({ person, path: `/chats/${chat}` });
  const top = async (text) => (await ui.page.getByText(text, { exact: true }).boundingBox()).y;
  await eventually(async () => expect(await top('Answer 52')).toBeLessThan(800));
  expect(await ui.questions.count()).toBe(50);

  await ui.button('Show earlier messages').scrollIntoViewIfNeeded();
  await ui.button('Go to the latest message').waitFor();
  const before = await top('Question 3');
  await ui.button('Show earlier messages').click();
  await expectText(ui.questions.first(), 'Question 1');
  expect(Math.abs((await top('Question 3')) - before)).toBeLessThan(2);

  host.model.script('Answer 53');
  await ui.ask('Question 53');
  await eventually(async () => expect(await top('Answer 53')).toBeLessThan(800));
  expect(await ui.questions.count()).toBe(53);
});
