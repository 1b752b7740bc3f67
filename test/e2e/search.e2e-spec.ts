import { jest } from '@jest/globals';
import { ConversationMessages } from 'nest-assistant';
import { embeddedStorage } from 'nest-assistant/embedded';
import { Database } from '../../libs/assistant/src/platform/index.js';
import { type Host, startHost } from '../support/host.js';
import { createDatabase } from '../support/postgres.js';

let host: Host, database, person;

beforeAll(async () => {
  // With this collation PostgreSQL knows the case of no letter beyond ASCII.
  database = await createDatabase(`template0 LOCALE 'C'`);
  host = await startHost({ database });
});
afterAll(async () => {
  await host.close();
  await database.drop();
});
beforeEach(() => {
  person = host.person();
});

const search = (words, query = {}, by = person) =>
  by.client.listConversations({ search: words, ...query });
const idsFor = async (words, by?) => (await search(words, {}, by)).items.map(({ id }) => id);
const markedIn = ({ snippet, highlights }) =>
  highlights.map(({ start, end }) => snippet.slice(start, end));

async function chatWith(answer, question = 'Hello.', by = person, on = host) {
  const { id } = await by.client.createConversation({ agentId: 'helper', title: '-' });
  on.model.script(answer);
  return { id, ...(await by.send(id, question)).events[0].data };
}

/** What was written, what is searched for, and what is marked if that is not all of it. */
const SPELLINGS = [
  ['来週の会議は東京で行います', '東京', '東京'],
  ['退款将在十天内到账', '十天', '十天'],
  ['ﾃﾞｰﾀ', 'データ'],
  ['한국어'.normalize('NFD'), '한국어'],
  ['회의록', '회의록'.normalize('NFD')],
  ['ПРИВЕТ', 'привет'],
  ['ΟΔΌΣ', 'οδος'],
  ['𐐀𐐁', '𐐨𐐩'],
  ['Cafe\u0301', 'CAFÉ'],
  ['Việt', 'viet'],
  ['Tromsø', 'tromso'],
  ['İSTANBUL', 'istanbul'],
  ['ılık', 'ILIK'],
  ['Maßstab', 'MASSSTAB'],
  ['Strasse', 'straße'],
  ['ofﬁce', 'office'],
  ['Ｗｉｄｅ', 'wide'],
  ['مُحَمَّد', 'محمد'],
  ['احمد', 'أَحمد'],
  ['שָׁלוֹם', 'שלום'],
  ['हिन्दी', 'हिन्दी'],
  ['don’t', "don't"],
  ['👩‍💻', '👩‍💻'],
  ['𝐁𝐨𝐥𝐝', '𝐁𝐨𝐥𝐝'],
  ['ﷺ', 'ﷺ'],
  ...['100%', 'a_b', 'C:\\new', '"so"', '(x+y)*[z]?', '^$', '{2}|', '(?i)', '$1'].map((text) => [
    text,
    text,
  ]),
];

async function expectEverySpelling(by, on) {
  await chatWith(SPELLINGS.map(([written]) => written).join('\n'), 'Hello.', by, on);
  for (const [written, words, marked = written] of SPELLINGS) {
    const { items } = await search(words, {}, by);
    const found = items.map(({ match }) => markedIn(match));
    expect({ words, found }).toEqual({ words, found: [[marked]] });
  }
}

it('finds a word however it was spelled, and marks it as it was written', () =>
  expectEverySpelling(person, host));

it('does the same on the embedded database', async () => {
  const embedded = await startHost({ database: {}, options: { storage: embeddedStorage() } });
  await expectEverySpelling(embedded.person(), embedded).finally(() => embedded.close());
});

it('takes signs as they are, and finds nothing but what was written', async () => {
  host.model.script({ calls: [{ tool: 'test.missing', input: { note: 'argument' } }] });
  await chatWith('One\nice がっこう 한글');
  const absent = '% _ \\ " .* o.e [o] text parts type version argument nice かっこう 하 \u0301';
  for (const words of absent.split(' ')) expect([words, await idsFor(words)]).toEqual([words, []]);
  expect(await idsFor('ice')).toHaveLength(1);
});

it('wants all the words in one message, in any order, and gives the newest such message', async () => {
  const { id, userMessageId } = await chatWith('The budget is fine.', 'How is Apollo doing?');
  expect((await search('doing  APOLLO')).items).toMatchObject([
    { id, match: { messageId: userMessageId, sequence: 1, snippet: 'How is Apollo doing?' } },
  ]);
  expect(await idsFor('apollo budget')).toEqual([]);

  const posted = await host.app.get(ConversationMessages).post(id, {
    title: 'Export',
    text: '**Apollo** is [ready](/exports/1).',
    withoutPersonCheck: true,
  });
  const [{ match }] = (await search('apollo export poll')).items;
  expect(match).toMatchObject({ messageId: posted.id, snippet: 'Export Apollo is ready.' });
  expect(markedIn(match)).toEqual(['Export', 'Apollo']);
});

it.each(['', 'a'])('cuts a snippet between characters, after "%s"', async (pad) => {
  const family = '👨‍👩‍👧';
  await chatWith(`${family.repeat(40)}${pad}needle${pad}${family.repeat(40)}`);
  const [{ match }] = (await search('needle')).items;
  expect(match.snippet).toMatch(new RegExp(`^…(${family})+a?needlea?(${family})+…$`));
  expect(markedIn(match)).toEqual(['needle']);
});

it('pages through chats, newest first, and gives no match where only the title has the words', async () => {
  const [older, newer] = [await chatWith('A walrus.'), await chatWith('Two walruses.')];
  const titled = await person.client.createConversation({ agentId: 'helper', title: 'Walrus' });
  const first = await search('walrus', { itemsPerPage: 2 });
  expect(first).toMatchObject({ total: 3, items: [{ id: titled.id }, { id: newer.id }] });
  expect(first.items[0].match).toBeUndefined();
  expect(await search('walrus', { itemsPerPage: 2, page: 2 })).toMatchObject({
    total: 3,
    items: [{ id: older.id, match: { messageId: older.assistantMessageId } }],
  });
});

it("leaves out deleted chats, other people's, and replaced messages", async () => {
  await person.client.deleteConversation((await chatWith('A narwhal.')).id);
  await chatWith('A narwhal.', 'Hello.', host.person());
  const { id, userMessageId } = await chatWith('A narwhal.');
  expect(await idsFor('narwhal')).toEqual([id]);
  expect(await idsFor('narwhal', person.withClaims({ tenant_id: 'north' }))).toEqual([]);

  host.model.script('A beluga.');
  await person.send(id, 'Another.', { replacesMessageId: userMessageId });
  expect([await idsFor('narwhal'), await idsFor('beluga')]).toEqual([[], [id]]);
});

it('takes the longest search there can be', async () => {
  const words = Array.from({ length: 100 }, (_, index) => String.fromCodePoint(0x4e00 + index));
  const { id } = await chatWith(`${'ß'.repeat(100)} ${words.join('')}`);
  expect([await idsFor('s'.repeat(200)), await idsFor(words.join(' '))]).toEqual([[id], [id]]);
  // These letters have the most spellings, or stand for the most others.
  for (const letter of ['o', 'ي', '한', '\ufdfa'])
    expect(await idsFor(letter.repeat(200))).toEqual([]);
});

it("reads no more with ten times other people's messages", async () => {
  const { id } = await chatWith('An orca.');
  const copy = async (count, owner) => {
    await database.query(`
      WITH chats AS (
        INSERT INTO nhai.conversations SELECT copy.* FROM nhai.conversations original,
          generate_series(1, ${count}) n,
          json_populate_record(original, json_build_object('id', gen_random_uuid(), 'owner_id', ${owner}, 'last_sequence', n)) copy
        WHERE original.id = '${id}' RETURNING id)
      INSERT INTO nhai.messages (id, conversation_id, sequence, role, content, created_at)
      SELECT gen_random_uuid(), id, n, 'user', '{"version":1,"parts":[{"type":"text","text":"A seal."}]}', now()
      FROM chats, generate_series(1, 10) n`);
    await database.query('ANALYZE nhai.conversations, nhai.messages');
  };
  const pagesRead = async () => {
    const storage = host.app.get(Database);
    const spy = jest.spyOn(storage, 'rows');
    expect(await idsFor('orca')).toEqual([id]);
    const statements = spy.mock.calls.map(([statement]) => storage.prepare(statement));
    spy.mockRestore();
    const { text, parameters } = statements.find((each) => each.text.includes('jsonpath'))!;
    const [explained] = await database.query(
      `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
      parameters,
    );
    const [{ Plan: plan }] = explained['QUERY PLAN'];
    return plan['Shared Hit Blocks'] + plan['Shared Read Blocks'];
  };
  await copy(10, `'${person.id}'`);
  await copy(300, `'other-' || n / 10`);
  const before = await pagesRead();
  await copy(2700, `'another-' || n / 10`);
  // An index may have grown by a level, which costs a page for each of the person's chats.
  expect(await pagesRead()).toBeLessThanOrEqual(before + 12);
});
