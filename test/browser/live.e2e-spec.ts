import { ConversationMessages } from 'nest-assistant';
import { testAgent } from '../support/host.js';
import { eventually, gate, never } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  PHONE,
} from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { askWhich, pausing, proposeNote, useNotesHost } from './support/notes-host.js';

const agents = [{ ...testAgent, allowQuestions: true }];
const host = useNotesHost({ agents });

const post = (conversationId, message) =>
  host.app.get(ConversationMessages).post(conversationId, { withoutPersonCheck: true, ...message });

describe('with two nodes', () => {
  const other = useNotesHost({ agents, beside: host });
  const open = useConsole(host);

  async function openTwice() {
    const person = host.person();
    const path = `/chats/${await person.newChat()}`;
    return Promise.all([open({ person, path }), open({ person, path, node: other })]);
  }

  it('follows, reloads and stops in one window an answer begun in the other', async () => {
    const [second, third] = [gate(), gate()];
    host.model.script(async function* () {
      yield* pausing('One, ', second.opened, 'two, ')();
      yield* pausing('', third.opened, 'three')();
      await never();
    });
    const [here, there] = await openTwice();
    await here.ask('Count');
    await expectTexts(there.questions, ['Count']);
    await expectText(there.answer, 'One,');
    second.open();
    await expectText(there.answer, 'One, two,');

    await there.page.reload();
    await expectText(there.answer, 'One, two,');
    third.open();
    await expectTexts(there.answer, ['One, two, three']);
    await there.button('Stop').click();
    for (const ui of [here, there]) await expectTexts(ui.answer, ['One, two, three\n\nStopped']);
  });

  it('shows a proposal in both windows, and its decision in the other', async () => {
    host.model.script(proposeNote());
    other.model.script('Added.');
    const [here, there] = await openTwice();
    await here.ask('Add a note');
    await there.button('Approve').click();
    await expectText(here.card(), 'Approved and done');
    await expectText(here.answer, 'Added.');
  });

  it('keeps the list up to date without polling', async () => {
    const ui = await open({
      node: other,
      prepare: (page) => page.addInitScript('setInterval = () => 0'),
    });
    const { client } = ui.person;
    await ui.page.getByText('Your chats will appear here.').waitFor();
    const { id } = await client.createConversation({ agentId: 'helper', title: 'Plans' });
    await expectTexts(ui.chats, ['Plans']);
    await client.renameConversation(id, 'Better plans');
    await expectTexts(ui.chats, ['Better plans']);

    await ui.chats.click();
    await ui.page.getByText('No messages yet.').waitFor();
    await client.deleteConversation(id);
    await expectTexts(ui.chats, []);
    await expectText(ui.page.getByRole('main'), 'it has been deleted');
  });
});

describe('with one node', () => {
  const open = useConsole(host);

  it('asks a question, and goes on with the choice', async () => {
    host.model.script(askWhich(['Apollo', '<b>Borealis</b>']), 'Borealis it is.');
    const ui = await open({ ...PHONE, colorScheme: 'dark' });
    await ui.ask('Add a note');
    const card = ui.card('Which project?');
    await expectText(ui.page.getByRole('main'), 'Answer the question to continue.');
    await expectAccessible(ui.page);

    await ui.button('<b>Borealis</b>').click();
    await expectText(ui.answer, 'Borealis it is.');
    await expectText(card, 'Answered\n\n<b>Borealis</b>');
    await expectTexts(card.getByRole('button'), []);
    await expectFocus(card);
  });

  it('shows an application message during a turn, apart from the answer', async () => {
    const rest = gate();
    host.model.script(pausing('First half, ', rest.opened, 'second half.'));
    const ui = await open();
    await ui.ask('Go');
    await expectText(ui.answer, 'First half,');
    await post(ui.conversationId, {
      title: 'Your <i>report</i>',
      sender: 'Reports',
      link: '/reports/7',
      text: 'It is **ready**.',
    });

    const message = ui.applicationMessages;
    await expectText(message, 'From the application · Reports');
    await expectText(message.getByRole('heading'), 'Your <i>report</i>');
    await expectText(message.locator('strong'), 'ready');
    expect(await message.getByRole('link').getAttribute('href')).toBe(`${host.origin}/reports/7`);
    await expectAccessible(ui.page);
    rest.open();
    await expectText(ui.answer, 'First half, second half.');
    expect(await message.count()).toBe(1);
  });

  it('polls when there is no hub and the turn cannot be joined', async () => {
    const rest = gate();
    host.model.script(pausing('First half, ', rest.opened, 'second half.'));
    const person = host.person();
    const chat = await person.newChat();
    let joins = 0;
    const prepare = async (page) => {
      await page.routeWebSocket(/./, (socket) => socket.close());
      await page.route('**/events', (route) => {
        joins++;
        return route.fulfill({
          status: 503,
          json: { code: 'assistant-turn-unreachable', message: '' },
        });
      });
    };
    const ui = await open({ person, path: `/chats/${chat}`, prepare });
    await ui.page.getByText('No messages yet.').waitFor();
    const sent = person.send(chat, 'Go');

    await eventually(() => expect(joins).toBeGreaterThan(0));
    rest.open();
    await sent;
    await expectText(ui.answer, 'First half, second half.');
    expect(await ui.alert.count()).toBe(0);
  });

  it('closes a question that is withdrawn, and one that has expired', async () => {
    host.model.script(askWhich(), askWhich());
    const ui = await open();
    await ui.ask('Add a note');
    await ui.button('Withdraw it').click();
    await expectText(ui.card('Which project?'), 'Withdrawn');

    await ui.ask('Add it after all');
    await ui.button('Withdraw it').waitFor();
    await host.database.query('UPDATE nhai.questions SET expires_at = now()');
    await host.database.query(
      "UPDATE nhai.turns SET deadline_at = now() WHERE status = 'waiting-for-answer'",
    );
    await host.drain();
    await expectText(ui.card('Which project?').last(), 'Expired');
    await expectTexts(ui.card('Which project?').getByRole('button'), []);
  });
});
