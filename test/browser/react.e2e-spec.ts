import { execFileSync } from 'node:child_process';
import type { Page } from 'playwright-core';
import { testAgent } from '../support/host.js';
import { eventually, gate, never } from '../support/wait.js';
import {
  expectAccessible,
  expectText,
  expectTexts,
  expectValue,
  useBrowser,
} from './support/browser.js';
import { ConsolePage } from './support/console-page.js';
import {
  bundle,
  EXAMPLE_PAGE,
  exampleIn,
  examplesIn,
  openExample,
} from './support/doc-examples.js';
import { useGardenHost } from './support/garden-host.js';
import { expectEnabled, loseNextAnswer } from './support/gestures.js';
import { askWhich, pausing, proposeNote, useNotesHost } from './support/notes-host.js';
import { bundleReactExamples } from './support/react-app.js';

const pageActions = ['fill-form', 'script', 'read-title'];
const host = useNotesHost({
  agents: [{ ...testAgent, id: 'assistant', pageActions, allowQuestions: true }],
});
const { host: gardenHost, garden } = useGardenHost({ hasMembers: true });
const newPage = useBrowser();

let script: string;
beforeAll(async () => {
  script = await bundleReactExamples();
});

/** None of these may reach a card. */
const css = 'main { text-transform: uppercase } .approval, .button { display: none }';

async function open(
  view,
  {
    person = host.person(),
    node = host as any,
    page = undefined,
    lang = 'en',
    ...globals
  }: any = {},
) {
  const shown: Page = page ?? (await newPage(node.origin, EXAMPLE_PAGE));
  const session = { token: person.token };
  await openExample(shown, { script, css, lang, globals: { view, session, ...globals } });
  return new ConsolePage(shown, person);
}

const messages = ({ page }: ConsolePage) => page.locator('article > p');
const expectIdle = (ui: ConsolePage) => expectEnabled(ui.button('Send'));
const chatOf = ({ page }: ConsolePage) => page.evaluate<string>('sessionStorage.chat');

describe('the hooks of a conversation', () => {
  it('send a file, survive a reload, and have an edit approved on the card', async () => {
    const ui = await open('chat');
    const file = { name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('Dig first.') };
    await ui.page.getByLabel('Attach').setInputFiles(file);
    await ui.button('Remove plan.txt (waiting)').waitFor();
    host.model.script(proposeNote(), 'Added.');
    await ui.composer.fill('Add a note');
    await ui.page.evaluate(
      '{ const form = document.forms[0]; form.requestSubmit(); form.requestSubmit(); }',
    );
    await ui.card().waitFor();
    expect(JSON.stringify(host.model.requests.at(-1))).toContain('Dig first.');
    expect((await ui.person.client.listConversations()).total).toBe(1);

    await ui.page.reload();
    await expectText(ui.card(), 'Everyone on the project can read it.');
    await expectAccessible(ui.page);
    // The card brings all its styles, also those that it shares with the chat.
    const wrapping = (element) => getComputedStyle(element).whiteSpace;
    expect(await ui.card().locator('pre').evaluate(wrapping)).toBe('pre-wrap');
    await ui.button('Edit').click();
    await ui.card().getByLabel('Note').fill('On Tuesday');
    await ui.card().locator('form .primary').click();
    await expectTexts(messages(ui), ['ADD A NOTE', 'ADDED.']);
    await expectText(ui.card(), 'Approved and done');
    expect(host.notes).toMatchObject([{ text: 'On Tuesday' }]);
  });

  it('retry, rate, edit, answer and stop', async () => {
    const ui = await open('chat');
    const chat = (code) => ui.page.evaluate(`(async ({ chat }) => ${code})(hooks)`);
    host.model.script('One.', 'Two.', askWhich(), pausing('Three', never()));
    await ui.ask('Count');
    await expectTexts(messages(ui), ['COUNT', 'ONE.']);
    await expectIdle(ui);
    await ui.page.waitForFunction('hooks.chat.conversation');
    await ui.button('Try again').click();
    await expectTexts(messages(ui), ['COUNT', 'TWO.']);
    await expectIdle(ui);

    await chat(`chat.rate(chat.messages[1], { value: 'down' })`);
    await eventually(async () => expect(await chat('chat.messages[1].rating?.value')).toBe('down'));
    await chat('chat.rate(chat.messages[1], null)');
    expect((await ui.person.conversation(await chatOf(ui))).messages[1].rating).toBeUndefined();

    await loseNextAnswer(ui.page, '**/messages');
    await chat(
      `{ const [first] = chat.messages; await chat.edit(first, 'Count on').catch(() => chat.edit(first, 'Count on')) }`,
    );
    await eventually(async () =>
      expect(await chat('chat.conversation.status')).toBe('waiting-for-answer'),
    );
    await chat(`chat.answer(chat.messages.at(-1).parts.at(-1), 'Apollo')`);
    await expectTexts(messages(ui), ['COUNT ON', 'THREE']);
    await chat('chat.stop()');
    await expectIdle(ui);
  });
});

it('keeps nothing of a person for the next, or after a sign-out', async () => {
  const person = host.person();
  host.model.script('Private.');
  const { chat } = await person.ask('Secret', { agentId: 'assistant' });
  const page = await newPage(host.origin, EXAMPLE_PAGE);
  await page.addInitScript(`sessionStorage.chat = '${chat}'`);
  // The token arrives while the first request, which has none, is still on its way.
  await page.route('**/status', () => undefined, { times: 1 });
  const asked = page.waitForRequest('**/status');
  const ui = await open('chat', { person: host.person(null), page });
  await asked;
  const signIn = ({ token }) => page.evaluate(`signIn(${JSON.stringify(token)})`);
  const expectShown = (actorId) =>
    eventually(async () =>
      expect(
        await page.evaluate('[hooks.assistant.status?.actor.id, hooks.chat.messages.length]'),
      ).toEqual([actorId, actorId === person.id ? 2 : 0]),
    );

  const next = host.person();
  for (const other of [next, host.person({ permissions: [] }), host.person(null)]) {
    await signIn(person);
    await expectShown(person.id);
    await signIn(other);
    await expectShown(other === next ? next.id : undefined);
  }
  await expectTexts(messages(ui), []);
  await page.waitForFunction('!hooks.assistant.isLive');
});

describe('a page action', () => {
  const run = (code) => ({ calls: [{ tool: 'page:script', input: { code } }] });
  const fill = { calls: [{ tool: 'page:fill-form', input: { title: 'Leak' } }] };
  const told = () => JSON.stringify(host.model.requests.at(-1).results.at(-1));
  const runs = ({ page }: ConsolePage) => page.evaluate('Number(localStorage.runs ?? 0)');
  const expectDone = (ui: ConsolePage) => expectText(messages(ui).last(), 'DONE.');

  it('runs once, in the tab that sent the message and not in its duplicate', async () => {
    const ui = await open('chat');
    const held = gate();
    host.model.script(
      async function* () {
        yield 'Wait.';
        await held.opened;
        yield run('new Promise((resolve) => (window.finish = resolve))');
      },
      fill,
      'Done.',
    );
    await ui.ask('Go');
    await expectText(messages(ui).last(), 'WAIT.');

    const page = await ui.page.context().newPage();
    const stored = await ui.page.evaluate('JSON.stringify(sessionStorage)');
    await page.addInitScript(`Object.assign(sessionStorage, ${stored})`);
    const duplicate = await open('chat', { person: ui.person, page });
    await expectText(messages(duplicate).last(), 'WAIT.');
    held.open();
    await page.waitForFunction(`hooks.chat.conversation.status === 'waiting-for-page'`);
    await ui.page.waitForFunction('window.finish');
    await ui.page.evaluate('finish()');

    await expectDone(duplicate);
    await expectValue(ui.page.getByLabel('Title'), 'Leak');
    await expectValue(page.getByLabel('Title'), '');
    expect(await runs(ui)).toBe(1);
  });

  it('runs in the widget that sent the message, and not in another that shows it', async () => {
    const ui = await open('none');
    const addWidget = (name) =>
      ui.page
        .evaluate(`document.querySelector('main').append(Object.assign(document.createElement('nest-assistant-chat'), {
        options: { baseUrl: '/api/assistant', token: session.token },
        pageActions: { script: { description: 'Names its widget.', run: () => '${name}' } },
      }))`);
    const held = gate();
    host.model.script(async function* () {
      yield 'Wait.';
      await held.opened;
      yield { calls: [{ tool: 'page:script', input: {} }] };
    }, 'Done.');
    await addWidget('sender');
    await ui.ask('Go');
    await expectText(ui.answer, 'Wait.');
    await addWidget('watcher');
    await expectTexts(ui.questions.getByText('Go'), ['Go', 'Go']);
    held.open();
    await expectText(ui.answer, 'Done.');
    expect(told()).toContain('sender');
  });

  it('runs after a reload that came before its claim', async () => {
    const ui = await open('chat');
    host.model.script(run('"Here"'), 'Done.');
    await ui.page.route('**/claim', () => undefined, { times: 1 });
    await Promise.all([ui.page.waitForRequest('**/claim'), ui.ask('Go')]);
    await ui.page.waitForFunction('sessionStorage.chat');
    await ui.page.reload();
    await expectDone(ui);
    expect(told()).toContain('Here');
    expect(await runs(ui)).toBe(1);
  });

  it('that loads another document is answered by that one, which also gets the next action', async () => {
    const ui = await open('chat');
    host.model.script(
      run('location.assign("/example/next"), new Promise(() => {})'),
      fill,
      'Done.',
    );
    await ui.ask('Go');
    await ui.page.waitForURL('**/next');
    await expectDone(ui);
    await expectValue(ui.page.getByLabel('Title'), 'Leak');
    const {
      messages: [, { parts }],
    } = await ui.person.conversation(await chatOf(ui));
    expect(parts.map(({ status }) => status)).toEqual(['unknown', 'succeeded', undefined]);
    expect(await runs(ui)).toBe(1);
  });

  it('fails when its component has gone', async () => {
    const page = await newPage(host.origin, EXAMPLE_PAGE);
    await page.clock.install();
    const ui = await open('chat', { page });
    host.model.script(run('closeForm()'), fill, 'Done.');
    await ui.ask('Go');
    await page.getByLabel('Title').waitFor({ state: 'detached' });
    await eventually(async () => {
      await page.clock.runFor(1_000);
      expect(await messages(ui).allInnerTexts()).toContain('DONE.');
    });
    expect(told()).toContain('no longer has this action');
  });

  it('is answered for what it is, whatever it does', async () => {
    const page = await newPage(host.origin, EXAMPLE_PAGE);
    await page.clock.install();
    const ui = await open('chat', { page });
    const cases = {
      'throw new Error("No form is open.")': 'No form is open.',
      'document.body': 'not JSON',
      '"x".repeat(40000)': 'too large',
      'window.isStuck = new Promise(() => {})': 'had not ended',
    };
    host.model.script({ calls: Object.keys(cases).flatMap((code) => run(code).calls) }, 'Done.');
    await ui.ask('Go');
    await eventually(async () => expect(await page.evaluate('"isStuck" in window')).toBe(true));
    await page.clock.fastForward(45_000);
    await expectDone(ui);
    expect(host.model.requests.at(-1).results.map((result) => JSON.stringify(result))).toEqual(
      Object.values(cases).map((words) => expect.stringContaining(words)),
    );
  });
});

describe('proposals on a page', () => {
  async function proposed(view, lang = 'en') {
    const { owner, deputy, member, ids, sowing, crops } = await garden();
    const subject = { type: 'bed', id: ids[0] };
    const ui = await open(view, { person: owner, node: gardenHost, subject, lang });
    async function propose(crop) {
      gardenHost.model.script(sowing(ids, crop), 'Proposed.');
      await member.client.threads.start({
        agentId: 'gardener',
        subjectType: 'bed',
        subjectId: ids[0],
        message: 'Sow it.',
      });
      await eventually(async () => expect((await deputy.client.approvals.inbox()).total).toBe(1));
      return (await deputy.client.approvals.inbox()).items[0];
    }
    return { ui, deputy, crops, propose };
  }

  it('come and go in the hooks, with cards in the page’s language', async () => {
    const { ui, crops, propose } = await proposed('proposals', 'nl');
    const badge = ui.page.getByLabel('To decide');
    await propose('sugar-pea');
    await expectText(badge, '1');
    await expectText(ui.card('Bed inzaaien'), 'Peultjes');
    await ui.page.evaluate(`hooks.inbox.decide(hooks.inbox.proposals[0], { decision: 'reject' })`);
    await expectTexts(ui.card('Bed inzaaien'), []);
    await expectText(badge, '0');

    await propose('red-beet');
    await ui.button('Goedkeuren').click();
    await eventually(async () => expect(await crops()).toEqual(['red-beet']));
  });

  it('leave the element when decided elsewhere, and stay with their outcome when decided there', async () => {
    const { ui, deputy, crops, propose } = await proposed('element');
    const card = ui.card('Sow a bed');
    const expectReloads = (count) =>
      eventually(async () => expect(await ui.page.evaluate('window.reloads')).toBe(count));
    const first = await propose('sugar-pea');
    await expectText(card, 'Sugar snap');
    await deputy.client.approvals.decide(first, { decision: 'approve' });
    await expectReloads(1);
    await expectTexts(card, []);
    await expectText(ui.page.getByRole('status').last(), 'Nothing waits for a decision.');

    await propose('red-beet');
    await ui.button('Approve').click();
    await expectText(card, 'Approved and done');
    await expectReloads(2);
    await ui.button('Undo').click();
    await card.locator('.undo-card .primary').click();
    await expectReloads(3);
    expect(await crops()).toEqual(['sugar-pea']);

    await ui.page.evaluate(
      `void (document.querySelector('nest-assistant-proposals').options = { baseUrl: '/api/assistant' })`,
    );
    await expectText(ui.alert, 'not signed in');
    await expectTexts(card, []);
  });
});

describe('the built package', () => {
  it('renders on a server, and leaves the card out of a bundle of the hooks', async () => {
    const rendering = `
      import { createElement as h } from 'react';
      import { renderToString } from 'react-dom/server';
      import * as api from 'nest-assistant/react';
      function Page() {
        api.usePageActions({});
        const all = [api.useConversation('c'), api.useInbox(), api.useOpenProposals('bed', 'b'), api.useAssistant()];
        return [all.every(({ isLoading }) => isLoading) + ' ' + api.useAttachedFiles().files.length, h(api.ApprovalCard, { key: 1 })];
      }
      console.log(renderToString(h(api.AssistantProvider, { options: { baseUrl: '/' } }, h(Page))));`;
    const html = execFileSync(process.execPath, ['--input-type=module', '-e', rendering], {
      timeout: 30_000,
    });
    expect(String(html).trim()).toBe('true 0<div></div>');

    const hooks =
      await bundle(`import { AssistantProvider, useConversation } from 'nest-assistant/react';
      console.log(AssistantProvider, useConversation);`);
    expect(script).toContain('approval-body');
    expect(hooks).not.toContain('approval-body');
  });

  it('runs the examples of the client', async () => {
    const example = (words) => exampleIn('docs/client.md', words).replace(/^import .*\n/, '');
    expect(examplesIn('docs/client.md')).toHaveLength(6);
    const client = await bundle(`
      import { addUserMessage, applyTurnEvent, AssistantClient } from 'nest-assistant/client';
      const [confirm, signal, text, tabId] = [() => true, undefined, 'Thanks', 'tab'];
      const seen = (window.seen = new Set());
      const note = (name) => (value) => seen.add(name + ' ' + (value ?? ''));
      const [show, reload, reloadEverything] = [note('progress'), note('changed'), note('connected')];
      const render = ({ messages }) => note('last')(messages.at(-1).parts[0]?.text);
      ${example('new AssistantClient')}
      ${example('openHub')}
      await new Promise((resolve) => hub.on('connected', resolve));
      ${example('send = fetch')}
      const own = new AssistantClient({ baseUrl: '/api/assistant', token: session.token, ...options });
      ${example('claimAction')}
      note('page')(outcome.text);
      const picked = new File(['Dig first.'], 'plan.txt');
      const otherFile = await own.files.upload(id, new File(['Rake.'], 'other.txt'), { onProgress: note('own') });
      let conversation = await client.getConversation(id);
      { ${example('onProgress')} await turn.collect(); note('file')(await response.text()); }
      conversation = await client.getConversation(id);
      { ${example('applyTurnEvent(')} }`);
    const readTitle = { calls: [{ tool: 'page:read-title', input: {} }] };
    host.model.script(proposeNote(), 'Added.', readTitle, 'Here.', 'Read.', 'Welcome.');
    const person = host.person();
    const page = await newPage(host.origin, EXAMPLE_PAGE);
    await openExample(page, { script: client, globals: { session: { token: person.token } } });
    const expected = [
      'connected ',
      'page Here.',
      'own 1',
      'progress 1',
      'file Dig first.',
      'last Welcome.',
      expect.stringMatching(/^changed ./),
    ];
    await eventually(async () =>
      expect(await page.evaluate('[...seen]')).toEqual(expect.arrayContaining(expected)),
    );
    expect(host.notes).toHaveLength(1);
  });
});
