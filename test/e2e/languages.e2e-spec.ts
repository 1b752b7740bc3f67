import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { defineTool, Presents, textFile, Tool, TurnContextProvider } from 'nest-assistant';
import { z } from 'zod';
import { ENGLISH, isText, placeholdersIn, readable } from '../../libs/assistant/src/texts.js';
import { type Host, startHost, testAgent } from '../support/host.js';

const shipped = (tag) => JSON.parse(readFileSync(`libs/languages/${tag}.json`, 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'languages-'));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return textFile(join(folder, name));
}

/** By key, the placeholders of each text. */
function placeholdersBelow(english, group, prefix = '') {
  return Object.entries<any>(group).flatMap(([key, text]) =>
    isText(english[key])
      ? [[prefix + key, placeholdersIn(text.other ?? text).sort()]]
      : placeholdersBelow(english[key], text, `${prefix}${key}.`),
  );
}

const POLISH = {
  changes: { rows: { one: 'Jeden wiersz', few: '{count} wiersze', other: '{count} wierszy' } },
  plan: { step: '{name}, krok {place}' },
  common: {
    save: '',
    cancel: 'Anuluj',
    gone: 'Nie ma',
    close: 'Zamknij {what}',
    copy: { other: 'x' },
  },
  display: { rows: { one: '{count} wiersz' }, columns: { several: 'x', other: 'x' }, yes: 1 },
  shell: 'Asystent',
  server: { tools: { 'assistant.person.remember': 'Zapamiętaj' } },
};

const water = defineTool({
  id: 'test.water',
  description: 'Water.',
  input: z.object({}),
  effect: 'mutation',
});

@Injectable()
@TurnContextProvider()
class Garden {
  readonly locales = [];

  facts({ locale }) {
    this.locales.push(locale);
    return [];
  }

  @Presents(water)
  present(_input, { locale }) {
    this.locales.push(locale);
    return { toolDisplayName: 'Water', summary: 'x'.repeat(5000), fields: [] };
  }

  @Tool(water)
  water(_input, { locale }) {
    this.locales.push(locale);
    return {};
  }
}

let host: Host;
let isLocked = false;

beforeAll(async () => {
  host = await startHost({
    // The tests in the browser serve dictionaries from Express.
    adapter: 'fastify',
    providers: [Garden],
    configure: (app) => app.useGlobalGuards({ canActivate: () => !isLocked }),
    options: {
      agents: [{ ...testAgent, memory: true }],
      dictionaries: {
        pl: file('pl.json', `\ufeff${JSON.stringify(POLISH)}`),
        en: { shell: { product: 'Ada' } },
        de: { common: { save: 'Sichern' } },
        de_at: { chat: { greeting: 'Servus' } },
        fr: { language: { isModelTranslated: false } },
        'pt-BR': { language: { name: 'Brasileiro' } },
        'zh-Hant': {},
        he: {},
      },
    },
  });
});
afterAll(async () => {
  await host?.close();
  rmSync(folder, { recursive: true });
});

const ask = (languages, scope = 'chat', headers?) =>
  host.person(null).get(`dictionary?${new URLSearchParams({ languages, scope })}`, headers);
const textsIn = async (languages) => readable(ENGLISH, (await ask(languages)).body);

describe('the shipped dictionaries', () => {
  const tags = readdirSync('libs/languages').map((name) => name.replace('.json', ''));

  it('include the English of the source, which `npm run languages` writes', () => {
    expect(shipped('en')).toEqual(ENGLISH);
  });

  it.each(tags)('have every text with its placeholders, in %s', async (tag) => {
    const { language, server, ...texts } = shipped(tag);
    expect(placeholdersBelow(ENGLISH, { ...texts, server })).toEqual(
      placeholdersBelow(ENGLISH, ENGLISH),
    );
    expect(language?.isModelTranslated ?? false).toBe(['de', 'es', 'fr'].includes(tag));
    // The server leaves out a text that it finds fault with.
    const { layers } = (await ask(tag, 'console')).body;
    expect(tag === 'en' ? ENGLISH : { ...layers.at(-2).texts, server }).toEqual({
      ...texts,
      server,
    });
  });
});

it.each([
  ['de-CH,en', 'de', 'de-CH'],
  ['DE_at', 'de-AT', 'de-AT'],
  ['de,de-LU', 'de', 'de-LU'],
  ['pt', 'pt-BR', 'pt-BR'],
  ['pt-PT', 'pt-BR', 'pt-BR'],
  ['zh-TW', 'zh-Hant', 'zh-TW'],
  ['zh-CN,es-419', 'es', 'es-419'],
  ['en-GB,nl', 'en', 'en-GB'],
  ['iw', 'he', 'he'],
  ['ja,../nl,__proto__,*,,und', 'en', 'en'],
])('gives %s the dictionary %s, and the numbers of %s', async (wanted, language, locale) => {
  const direction = language === 'he' ? 'rtl' : 'ltr';
  expect((await ask(wanted)).body).toMatchObject({ language, locale, direction });
});

it("takes a text from the region, the host's language, the shipped one, and then English", async () => {
  const { chat, common } = await textsIn('de-AT');
  expect([chat.greeting, common.save, common.cancel]).toEqual(['Servus', 'Sichern', 'Abbrechen']);
  expect((await textsIn('de')).chat.greeting).toBe('Wie kann ich helfen?');
  const { shell } = await textsIn('he');
  expect([shell.product, shell.menu]).toEqual(['Ada', 'Menu']);
});

it('counts by the rules of the language that a text is in, and inserts values as they are', async () => {
  const { changes, plan } = await textsIn('pl');
  expect([1, 22, 12_345].map((count) => changes.rows(count))).toEqual([
    'Jeden wiersz',
    '22 wiersze',
    '12\u00a0345 wierszy',
  ]);
  expect(plan.step(2, '{place} $& <b>')).toBe('{place} $& <b>, krok 2');
  // Portuguese has zero in the singular, and English has not.
  expect((await textsIn('pt')).changes.rows(0)).toBe('0 rows');
});

it('warns of the texts that it cannot use, and uses the others', async () => {
  const warnings = host.logs.filter((line) => line.includes('dictionaries.'));
  expect(warnings.map((line) => line.replace(/ Assistant$/, '').split('\n  - '))).toEqual([
    [
      expect.stringContaining('dictionaries.pl are not used'),
      'common.gone is not a key of this release',
      'common.close has the placeholder {what}, but takes none',
      'common.copy counts nothing, so it must be a plain text',
      'display.rows needs the plural form "other"',
      expect.stringContaining('display.columns has the plural form "several"'),
      'display.yes must be a text',
      'shell must be a group of texts',
    ],
  ]);
  const { common } = await textsIn('pl');
  expect([common.cancel, common.close, common.save]).toEqual(['Anuluj', 'Close', 'Save']);
});

it('does not start with a dictionary that cannot be read or has no language, and says why', async () => {
  const problemsWith = (dictionaries) =>
    startHost({ database: host.database, options: { dictionaries } }).catch(({ message }) =>
      message.split('\n  - ').slice(1),
    );
  expect(
    await problemsWith({
      it: file('comma.json', '{"chat": {},}'),
      sv: file('list.json', '[]'),
      fi: 'fi.json',
    }),
  ).toEqual([
    expect.stringMatching(/^dictionaries.it: cannot read .*comma.json as JSON/),
    expect.stringMatching(/^dictionaries.sv: .*expected object/),
    'dictionaries.fi: must be a dictionary or textFile(path)',
  ]);
  expect(await problemsWith({ Italian: {}, 'pt-BR': {}, pt_br: {} })).toEqual([
    'dictionaries.Italian: must be named by a language tag, such as it or pt-BR',
    'dictionaries.pt_br: is a second dictionary for pt-BR',
  ]);
});

it('lists each language in its own name', async () => {
  const { available } = (await ask('en')).body;
  expect(
    available.map(({ name, isModelTranslated }) => name + (isModelTranslated ? '*' : '')),
  ).toEqual([
    'English',
    'Deutsch*',
    'Español*',
    'Français',
    'Nederlands',
    'Polski',
    'Deutsch (Österreich)*',
    'Brasileiro',
    '中文（繁體）',
    'עברית',
  ]);
});

it("is open past the host's guard, compressed, and gives the widget only its own texts", async () => {
  isLocked = true;
  const [status, { headers, body }] = [await host.person().get('status'), await ask('nl')];
  isLocked = false;
  expect(status.status).toBe(403);
  expect(headers.get('content-encoding')).toBe('gzip');
  expect(Object.keys(ENGLISH).filter((area) => !(area in body.layers[0].texts))).toEqual([
    'threads',
    'connections',
    'admin',
    'server',
  ]);
  const known = { 'if-none-match': headers.get('etag') };
  expect((await ask('nl', 'chat', known)).status).toBe(304);
  expect((await ask('de', 'chat', known)).status).toBe(200);
  expect((await ask('nl', 'chat', { 'accept-encoding': 'identity' })).body).toEqual(body);
});

it.each([
  ['de-CH', 'Merken'],
  ['pl', 'Zapamiętaj'],
  ['he', 'Remember'],
])("names the library's own tool in %s", async (language, name) => {
  const person = host.person();
  const chat = await person.newChat();
  host.model.script(
    { calls: [{ tool: 'assistant.person.remember', input: { text: 'Likes tea.' } }] },
    'Noted.',
  );
  await person.send(chat);
  const { body } = await person.get(`conversations/${chat}`, { 'accept-language': language });
  expect(JSON.stringify(body)).toContain(`"displayName":"${name}"`);
});

it.each([
  ['es', 'en', 'No se muestra'],
  ['de', 'de', 'Nicht angezeigt'],
])(
  "gives the host's code, for %s, the locale %s, and words its own part of a card",
  async (language, locale, label) => {
    const person = host.person();
    const chat = await person.newChat();
    host.model.script({ calls: [{ tool: 'test.water', input: {} }] }, 'Done.');
    await person.send(chat, 'Hello.', {}, { 'accept-language': language });
    const { pendingApproval } = await person.conversation(chat);
    expect(pendingApproval.presentation.fields).toMatchObject([{ label }]);
    await person.decide(chat, pendingApproval, 'approve');
    expect(host.app.get(Garden).locales.splice(0).slice(-3)).toEqual([locale, locale, locale]);
  },
);

it('keeps the preferred language until it is removed, also when a client does not know of it', async () => {
  const person = host.person();
  const others = await person.client.getPreferences();
  const save = (fields) => person.request('PUT', 'preferences', { ...others, ...fields });
  const preferred = async () => (await person.get('status')).body.language;

  expect((await save({ language: 'pt_br' })).body.language).toBe('pt-BR');
  expect((await save({ style: 'direct' })).body).toMatchObject({
    style: 'direct',
    language: 'pt-BR',
  });
  for (const language of ['Portuguese', 5, ' '])
    expect((await save({ language })).body.errors).toEqual({ language: ['invalid'] });
  expect(await preferred()).toBe('pt-BR');
  expect((await save({ language: '' })).body).toEqual(others);
  expect(await preferred()).toBeUndefined();
});
