import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { AssistantClient } from 'nest-assistant/client';
import type { Locator } from 'playwright-core';
import { clerk, held } from '../e2e/fixtures/office.js';
import { eventually, gate } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  expectValue,
} from './support/browser.js';
import type { ConsolePage } from './support/console-page.js';
import { useOfficeConsole } from './support/office-console.js';

const MB = 1024 * 1024;
const { office, open } = useOfficeConsole({
  agents: [clerk('keeper', {}, { displayName: 'Keeper', memory: true, knowledge: ['help'] })],
  knowledge: { collections: [{ id: 'help', description: 'The help centre.' }] },
  limits: { maxFileBytes: 4 * MB, maxToolCallsPerTurn: 60 },
});

const script = (...replies) => office.scriptFor('chat').replies.splice(0, Infinity, ...replies);
const lastRequest = () => JSON.stringify(office.scriptFor('chat').requests.at(-1));
const calls = (tool, ...inputs) => ({ calls: inputs.map((input) => ({ tool, input })) });
const remember = (...texts) =>
  calls('assistant.person.remember', ...texts.map((text) => ({ text })));
const search = (query) => calls('assistant.knowledge.search', { query });
const factsOf = async ({ client }) => (await client.memories.list()).items.map(({ text }) => text);

const text = (name, content = `The text of ${name}.`) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(content),
});
const PROGRAM = { ...text('setup.exe'), buffer: Buffer.from([0x4d, 0x5a, 0x90, 0, 3, 0, 0, 0, 4]) };

/** Noise makes an image that does not compress. */
async function picture({ page }: ConsolePage, name, width = 300, height = 200, isNoise = false) {
  const url = await page.evaluate<string>(`{
    const canvas = Object.assign(document.createElement('canvas'), { width: ${width}, height: ${height} });
    const context = canvas.getContext('2d'), pixels = context.createImageData(${width}, ${height});
    const words = new Uint32Array(pixels.data.buffer).fill(0xff5a8c14);
    if (${isNoise}) for (let at = 0; at < words.length; at++) words[at] ^= Math.random() * 2 ** 24;
    context.putImageData(pixels, 0, 0);
    canvas.toDataURL();
  }`);
  return { name, mimeType: 'image/png', buffer: Buffer.from(url.split(',')[1], 'base64') };
}

async function pick(ui: ConsolePage, ...files) {
  const chooser = ui.page.waitForEvent('filechooser');
  await ui.button('Attach files').press('Enter');
  await (await chooser).setFiles(files);
}

/** Resolves with whether the browser was kept from doing what it otherwise would. */
function transfer(target: Locator, type: 'drop' | 'paste', name, mediaType, copiedText = '') {
  return target.evaluate(
    (element, [type, name, mediaType, copiedText]) => {
      const { DataTransfer, DragEvent, ClipboardEvent } = globalThis as any;
      const data = new DataTransfer();
      data.items.add(new File([`The text of ${name}.`], name, { type: mediaType }));
      if (copiedText) data.setData('text/plain', copiedText);
      const init = { bubbles: true, cancelable: true, composed: true };
      return !element.dispatchEvent(
        type === 'drop'
          ? new DragEvent(type, { ...init, dataTransfer: data })
          : new ClipboardEvent(type, { ...init, clipboardData: data }),
      );
    },
    [type, name, mediaType, copiedText],
  );
}

const unsent = ({ page }: ConsolePage) =>
  page.getByRole('list', { name: 'Files to send' }).getByRole('listitem');
const sent = ({ page }: ConsolePage) =>
  page.getByRole('list', { name: 'Files', exact: true }).getByRole('button');
const chatsOf = async ({ client }) => (await client.listConversations()).items;
const colourOf = (canvas: Locator) =>
  canvas.evaluate((element: any) => [...element.getContext('2d').getImageData(48, 48, 1, 1).data]);

async function download({ page }: ConsolePage, file: Locator) {
  const [saved] = await Promise.all([page.waitForEvent('download'), file.click()]);
  return { name: saved.suggestedFilename(), bytes: await readFile(await saved.path()) };
}

async function openChat() {
  const person = office.person();
  const { id } = await person.client.createConversation({ agentId: 'keeper' });
  return open({ person, path: `/chats/${id}` });
}

beforeAll(async () => {
  const { knowledge } = office.person({ rights: ['admin'] }).client.admin;
  await knowledge.put('help', 'refunds', {
    title: 'Refunds <b>and</b> returns',
    text: `A refund takes **five** days. ${'It goes to the account that paid. '.repeat(12)}`,
    link: '/help/refunds',
  });
  await knowledge.put('help', 'delivery', { title: 'Delivery', text: 'Delivery is free.' });
});

describe('files', () => {
  it('go with the first message of a new chat, and a refused one leaves no chat behind', async () => {
    const ui = await open({ person: office.person() });
    const photo = await picture(ui, 'garden.png');
    await pick(ui, photo, text('<b>notes.txt'), PROGRAM, text('big.txt', 'a'.repeat(4 * MB + 1)));
    await expectText(unsent(ui).last(), 'This file is too large. The limit is 4 MB.');
    await eventually(async () =>
      expect(await colourOf(unsent(ui).locator('canvas'))).toEqual([20, 140, 90, 255]),
    );
    await ui.composer.fill('What are these?');
    expect(await ui.button('Send').getAttribute('aria-disabled')).toBe('true');
    await expectAccessible(ui.page);
    await ui.button('Remove: big.txt').click();
    await expectFocus(ui.composer);
    expect(await chatsOf(ui.person)).toEqual([]);

    const deleted = ui.page.waitForResponse((each) => each.request().method() === 'DELETE');
    await ui.button('Send').click();
    await expectText(unsent(ui).last(), 'This kind of file cannot be read.');
    await deleted;
    expect(await chatsOf(ui.person)).toEqual([]);
    await expectValue(ui.composer, 'What are these?');

    await ui.button('Remove those').click();
    const answering = gate();
    script(() => answering.opened.then(() => 'A garden and a note.'));
    await ui.button('Send').click();
    await expectText(sent(ui).last(), '<b>notes.txt');
    await expectText(sent(ui).last(), '25 B');
    answering.open();
    await expectText(ui.answer, 'A garden and a note.');
    expect(lastRequest()).toContain('The text of ');
    await expectTexts(unsent(ui), []);
    expect(await chatsOf(ui.person)).toHaveLength(1);

    await ui.page.reload();
    await sent(ui).locator('canvas').waitFor();
    expect(await download(ui, sent(ui).first())).toEqual({ name: photo.name, bytes: photo.buffer });
  });

  it('show their progress, hold up the message, and can be taken back', async () => {
    const ui = await openChat();
    await ui.composer.fill('Read these.');
    const uploaded = ui.page.waitForResponse('**/files');
    await pick(ui, text('wrong.txt'));
    const { id } = await (await uploaded).json();
    await ui.page.getByText('Files attached: 1').waitFor();
    await ui.button('Remove: wrong.txt').click();
    await eventually(() =>
      expect(ui.person.client.files.download(ui.conversationId, id)).rejects.toMatchObject({
        code: 'assistant-file-not-found',
      }),
    );

    const network = await ui.page.context().newCDPSession(ui.page);
    const limitUploads = (uploadThroughput) =>
      network.send('Network.emulateNetworkConditions', {
        offline: false,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput,
      });
    await network.send('Network.enable');
    await limitUploads(50_000);
    await pick(
      ui,
      text('slow.txt', 'word '.repeat(600_000)),
      text('long.txt', 'word '.repeat(600_000)),
    );
    await eventually(async () => {
      const bar = ui.page.getByRole('progressbar', { name: 'slow.txt' });
      expect(Number(await bar.getAttribute('value'))).toBeGreaterThan(0);
    });
    const cancelled = ui.page.waitForEvent('requestfailed');
    await ui.button('Remove: slow.txt').click();
    expect((await cancelled).url()).toMatch(/files$/);

    await ui.button('Send').click();
    await expectText(ui.page.locator('.composer-hint'), 'sent when the files are uploaded');
    expect(await ui.questions.count()).toBe(0);
    await limitUploads(-1);
    await expectText(ui.answer, 'Done.');
    await expectTexts(sent(ui).locator('bdi'), ['long.txt']);
  });

  it('outlast a failed upload, a failed send and a failed answer, without any text', async () => {
    const ui = await openChat();
    await ui.page.route('**/files', (route) => route.abort(), { times: 1 });
    await ui.page.route('**/messages', (route) => route.abort(), { times: 1 });
    await pick(ui, text('plan.txt'));
    await expectText(unsent(ui), 'The assistant cannot be reached.');
    await ui.button('Try again: plan.txt').click();
    await ui.button('Send').click();
    await expectText(ui.page.locator('.notice'), 'The assistant cannot be reached.');

    script(() => Promise.reject(new Error('Out of order.')), 'A plan.');
    await ui.button('Send').click();
    await ui.button('Try again').click();
    await expectText(ui.answer, 'A plan.');
    await expectTexts(sent(ui).locator('bdi'), ['plan.txt']);
  });

  it('are dropped or pasted, ten at most, and a picture of copied text is left out', async () => {
    const ui = await open({ person: office.person() });
    await ui.composer.waitFor();
    expect(await transfer(ui.page.getByRole('heading'), 'drop', 'a.txt', 'text/plain')).toBe(true);
    expect(await transfer(ui.composer, 'paste', 'image.png', 'image/png', 'A1\tB1')).toBe(false);
    expect(await transfer(ui.composer, 'paste', 'image.png', 'image/png')).toBe(true);
    expect(await transfer(ui.composer, 'paste', 'b.png', 'image/png', 'b.png')).toBe(true);
    await expectTexts(unsent(ui).locator('bdi'), ['a.txt', 'image.png', 'b.png']);

    await pick(ui, ...Array.from({ length: 8 }, (_, index) => text(`${index}.txt`)));
    await expectText(unsent(ui).nth(10), 'A message takes at most 10 files.');
    await ui.button('Remove: a.txt').click();
    await ui.button('Try again: 7.txt').click();
    await expectTexts(ui.alert, []);

    await ui.page.getByRole('link', { name: 'Inbox' }).click();
    await ui.composer.waitFor({ state: 'detached' });
    expect(await transfer(ui.page.getByRole('main'), 'drop', 'c.txt', 'text/plain')).toBe(true);
  });

  it('name a folder that is dropped from the desktop, and removing one calls off its message', async () => {
    const ui = await open({ person: office.person() });
    await ui.composer.fill('Read these.');
    const browser = await ui.page.context().newCDPSession(ui.page);
    const data = { items: [], files: [resolve('LICENSE'), resolve('docs')], dragOperationsMask: 1 };
    const drag = (type) => browser.send('Input.dispatchDragEvent', { type, x: 900, y: 60, data });
    await drag('dragEnter');
    await drag('dragOver');
    await ui.page.getByText('Drop the files to attach them.').waitFor();
    await drag('drop');
    await ui.button('Send').click();
    await expectText(unsent(ui).last(), 'This is a folder');
    await ui.button('Remove: docs').click();

    await pick(ui, text('other.txt'));
    await ui.page.route('**/files', () => undefined);
    await ui.page.locator('[aria-label="Send"][aria-disabled="false"]').click();
    await ui.page.getByRole('progressbar', { name: 'other.txt' }).waitFor();
    await ui.button('Remove: other.txt').click();
    await eventually(async () => expect(await chatsOf(ui.person)).toEqual([]));
    await expectValue(ui.composer, 'Read these.');

    await ui.page.unroute('**/files');
    await ui.button('Send').click();
    await expectTexts(sent(ui).locator('bdi'), ['LICENSE']);
    await expectText(ui.answer, 'Done.');
  });

  it('are scaled down if a provider would refuse them', async () => {
    const ui = await openChat();
    const heavy = await picture(ui, 'heavy.png', 1300, 1200, true);
    expect(heavy.buffer.length).toBeGreaterThan(4 * MB);
    await pick(ui, heavy, await picture(ui, 'wide.png', 9000, 90));
    await expectText(unsent(ui).first(), 'Scaled down');
    await expectText(unsent(ui).last(), 'Scaled down');
    await ui.button('Send').click();
    await expectText(ui.answer, 'Done.');

    expect((await download(ui, sent(ui).first())).bytes.length).toBeLessThan(3_750_000);
    const { name, bytes } = await download(ui, sent(ui).last());
    const frame = bytes.indexOf(Buffer.from([0xff, 0xc0]));
    const [height, width] = [bytes.readUInt16BE(frame + 5), bytes.readUInt16BE(frame + 7)];
    expect({ name, width, height }).toEqual({ name: 'wide.jpg', width: 8000, height: 80 });
  });

  it("report their progress in Node too, through the client's own fetch", async () => {
    const person = office.person();
    const { id } = await person.client.createConversation({ agentId: 'keeper' });
    const urls = [];
    const progress = [];
    const upload = (bytes, token = person.token) =>
      new AssistantClient({
        baseUrl: office.host.baseUrl,
        token,
        fetch: (url, init, send = fetch) => (urls.push(url), send(url, init)),
      }).files.upload(id, new File(['a'.repeat(bytes)], 'a.txt'), {
        onProgress: (fraction) => progress.push(fraction),
      });

    expect(await upload(300_000)).toMatchObject({ name: 'a.txt', size: 300_000 });
    expect(urls).toEqual([`${office.host.baseUrl}/conversations/${id}/files`]);
    expect(progress.filter((fraction) => fraction > 0 && fraction < 1).length).toBeGreaterThan(2);
    expect(progress.at(-1)).toBe(1);
    await expect(upload(5 * MB)).rejects.toMatchObject({ code: 'assistant-file-too-large' });
    await expect(upload(10, 'wrong')).rejects.toMatchObject({ status: 401 });
  });
});

describe('sources', () => {
  it('are links only where the answer has them, and lead to their passage', async () => {
    const ui = await open({ person: office.person() });
    script(
      search('refund'),
      search('delivery'),
      'It takes five days [1]. Both say so【1, 2】, and [2, 7] and [8] too.\n\nNot `[1]` or [[2]](https://elsewhere.invalid/2).',
    );
    await ui.ask('How long does a refund take?');
    const citations = ui.answer.getByRole('link', { name: /^Source \d/ });
    await expectTexts(citations, ['1', '1', '2', '2']);
    await expectText(ui.answer, ', 7] and [8] too.');
    await expectTexts(ui.answer.locator('code:visible'), ['[1]']);
    await expectText(ui.answer.locator('[href*="elsewhere"]'), '[2] (elsewhere.invalid)');

    const sources = ui.answer.getByRole('list', { name: 'Sources' }).getByRole('listitem');
    await expectText(sources.first(), 'A refund takes **five** days.');
    await expectTexts(sources.getByRole('link'), ['Refunds <b>and</b> returns']);
    expect(await sources.getByRole('link').getAttribute('href')).toBe(
      `${office.host.origin}/help/refunds`,
    );
    await expectText(sources.last(), 'Delivery is free.');
    await expectAccessible(ui.page);
    await citations.first().press('Enter');
    await expectFocus(sources.first());
    await sources.first().getByRole('button', { expanded: true }).waitFor();
  });

  it('and files reach the other readers of a thread', async () => {
    const invoice = office.invoice();
    await invoice.member.client.threads.open(invoice.key('keeper'));
    const path = `/threads/invoice/${invoice.id}/keeper`;
    const ui = await open({ person: invoice.member, path });
    const reply = held('It is free [1].');
    invoice.script(search('delivery'), reply.reply);
    const page = text('page.html', '<script>alert(1)</script>');
    await pick(ui, { ...page, mimeType: 'text/html' }, await picture(ui, 'parcel.png'));
    await ui.button('Send').click();

    await reply.asked;
    const reader = await open({ person: invoice.reader, path });
    await sent(reader).locator('canvas').waitFor();
    reply.release();
    await reader.page.getByRole('link', { name: 'Source 1: Delivery' }).waitFor();
    await reader.page.evaluate(`{
      const create = URL.createObjectURL;
      URL.createObjectURL = (blob) => ((globalThis.savedAs = blob.type), create(blob));
    } 0`);
    expect(await download(reader, sent(reader).first())).toEqual({
      name: page.name,
      bytes: page.buffer,
    });
    expect(await reader.page.evaluate('savedAs')).toBe('application/octet-stream');
  });
});

describe('memory', () => {
  it('shows each change, and is read, corrected, deleted and turned off', async () => {
    const ui = await open({ person: office.person() });
    const forget = (text) => calls('assistant.person.forget', { text });
    script(
      remember('Works in Oslo.', 'Has a <b>cat</b>.', 'Likes tea.'),
      forget('Likes tea.'),
      forget('Sails.'),
    );
    await ui.ask('About me');
    await expectText(ui.answer, 'Not forgotten: Sails.');
    await expectText(ui.answer, 'Remembered: Has a <b>cat</b>.');
    await expectText(ui.answer, 'Forgotten: Likes tea.');

    await ui.button('Show memory').first().click();
    const dialog = ui.page.getByRole('dialog', { name: 'Memory' });
    await expectText(dialog.getByRole('heading', { name: 'Keeper' }), '2 of 50');
    await ui.button('Correct: Works in Oslo.').click();
    await expectFocus(dialog.getByLabel('Fact'));
    await dialog.getByLabel('Fact').fill('Works in Bergen.');
    await expectAccessible(ui.page);
    await ui.button('Save').click();
    await ui.button('Correct: Works in Bergen.').waitFor();
    await ui.button('Delete: Has a <b>cat</b>.').click();
    await expectTexts(dialog.getByRole('listitem'), ['Works in Bergen.']);
    await ui.page.keyboard.press('Escape');
    await expectFocus(ui.button('Show memory').first());

    await ui.button('Preferences').click();
    await ui.button('Memory').click();
    await dialog.getByRole('radio', { name: 'Off' }).click();
    await expectText(dialog, 'No agent reads or changes your memories.');
    expect(await ui.person.client.memories.list()).toMatchObject({
      isEnabled: false,
      items: [{ text: 'Works in Bergen.' }],
    });
    await ui.button('Delete all').click();
    await ui.button('Delete').click();
    await expectText(dialog, 'Nothing remembered yet.');
    expect(await factsOf(ui.person)).toEqual([]);
  });

  it('asks first after outside text, and says in Dutch that it is full', async () => {
    const ui = await open({ person: office.person() });
    script(search('delivery'), remember('Wants free delivery.'));
    await ui.ask('Keep that');
    await expectText(ui.card('Remember'), 'asks to remember this for your later chats');
    await expectText(ui.card('Remember'), 'Wants free delivery.');
    await expectAccessible(ui.page);
    expect(await factsOf(ui.person)).toEqual([]);
    await ui.button('Approve').click();
    await expectText(ui.answer, 'Done.');

    script(
      remember(...Array.from({ length: 49 }, (_, index) => `Fact ${index}.`)),
      'Done.',
      remember('One more.'),
    );
    await ui.person.ask('Fill it', { agentId: 'keeper' });
    const { chat } = await ui.person.ask('And this', { agentId: 'keeper' });
    const dutch = await open({ person: ui.person, path: `/chats/${chat}`, locale: 'nl-NL' });
    await expectText(
      dutch.page.getByRole('main'),
      'Niet onthouden: One more. Het geheugen is vol.',
    );
    await dutch.button('Geheugen bekijken').click();
    await expectText(dutch.page.getByRole('dialog'), '50 van 50 · vol');
  });

  it('is not offered where no agent has it and nothing is remembered', async () => {
    const ui = await open({
      person: office.person(),
      prepare: (page) =>
        page.route('**/status', async (route) => {
          const status = await (await route.fetch()).json();
          delete status.agents[0].hasMemory;
          await route.fulfill({ json: status });
        }),
    });
    const listed = ui.page.waitForResponse('**/memories');
    await ui.button('Preferences').click();
    await listed;
    await ui.button('Cancel').waitFor();
    expect(await ui.button('Memory').count()).toBe(0);
    await ui.button('Cancel').click();

    script(remember('Rows.'));
    await ui.person.ask('Keep that', { agentId: 'keeper' });
    await ui.button('Preferences').click();
    await ui.button('Memory').waitFor();
  });
});

it('the widget has all three under a strict policy, and leaves the page its own drops', async () => {
  const person = office.person();
  const pageFiles = {
    'shop.html': `<!doctype html><html lang="en"><title>Shop</title>
      <meta name="viewport" content="width=device-width">
      <main><h1>Shop</h1><nest-assistant-chat></nest-assistant-chat></main>
      <script src="shop.js"></script><script type="module" src="/console/widget.js"></script>`,
    'shop.js': `var drops = 0;
      document.addEventListener('drop', () => drops++);
      document.querySelector('nest-assistant-chat').options = { baseUrl: '/api/assistant', token: '${person.token}' };`,
  };
  const ui = await open({ person, permissions: ['local-network-access'] });
  const headers = {
    'Content-Security-Policy': "default-src 'none'; script-src 'self'; connect-src 'self'",
  };
  for (const [name, body] of Object.entries(pageFiles)) {
    const contentType = name.endsWith('.js') ? 'text/javascript' : 'text/html';
    await ui.page.route(`**/${name}`, (route) => route.fulfill({ body, contentType, headers }));
  }
  await ui.page.goto('/shop.html');
  await pick(ui, await picture(ui, 'parcel.png'));
  const heading = (name) => ui.page.getByRole('heading', { name });
  expect(await transfer(heading('Shop'), 'drop', 'theirs.txt', 'text/plain')).toBe(false);
  expect(await transfer(heading('How can I help?'), 'drop', 'ours.txt', 'text/plain')).toBe(true);
  expect(await ui.page.evaluate('drops')).toBe(1);
  await expectTexts(unsent(ui).locator('bdi'), ['parcel.png', 'ours.txt']);

  script(search('delivery'), remember('Expects a parcel.'), 'It is free [1].');
  await ui.ask('Is this free?');
  await ui.button('Approve').click();
  await ui.page.getByRole('link', { name: 'Source 1: Delivery' }).click();
  await expectFocus(ui.page.getByRole('list', { name: 'Sources' }).getByRole('listitem'));
  await expectAccessible(ui.page);
  await sent(ui).first().scrollIntoViewIfNeeded();
  await eventually(async () =>
    expect(await colourOf(sent(ui).locator('canvas'))).toEqual([20, 140, 90, 255]),
  );
  expect(String((await download(ui, sent(ui).last())).bytes)).toBe('The text of ours.txt.');

  await ui.button('Memory').click();
  await ui.button('Delete: Expects a parcel.').click();
  await expectText(ui.page.getByRole('dialog'), 'Nothing remembered yet.');
});
