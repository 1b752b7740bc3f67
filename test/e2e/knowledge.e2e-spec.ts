import { Inject, Injectable } from '@nestjs/common';
import { AssistantPrivacy, Knowledge } from 'nest-assistant';
import { embeddedStorage } from 'nest-assistant/embedded';
import { DataSource } from 'typeorm';
import { asRehearsal } from '../../libs/assistant/src/platform/host/rehearsal.js';
import { startHost } from '../support/host.js';
import { eventually } from '../support/wait.js';
import { chatOf, consultStep, specialist } from './fixtures/consulting.js';
import { clerk, refusal, useOffice } from './fixtures/office.js';

const OPEN = ['help', 'words', 'ranks', 'bulk', 'shelf', 'tenants', 'cases', 'edits', 'notes'];
const collections = [
  ...OPEN.map((id) => ({ id, description: `All about ${id}.` })),
  { id: 'pay', description: 'Salaries.', policy: 'finance' },
  { id: 'ayuda', description: 'En español.', language: 'spanish' },
  { id: 'hulp', description: 'In het Nederlands.', language: 'dutch' },
];
const reads = { knowledge: ['notes', 'pay'], tools: ['invoices.*', 'assistant.consult.*'] };

@Injectable()
class Seeds {
  constructor(@Inject(Knowledge) private readonly knowledge: Knowledge) {}
  async onApplicationBootstrap() {
    const text = 'Refunds are paid within ten days.';
    await this.knowledge.put('help', { id: 'refunds', title: 'Money', text, link: '/help/1' });
  }
}

const office = useOffice('PostgreSQL', {
  providers: [Seeds],
  options: {
    knowledge: { collections },
    agents: [
      clerk('helper', {}, { ...reads, knowledge: ['help', 'notes', 'pay'] }),
      clerk('clerk', { delegateFromInitiator: true }, reads),
      clerk('payroll', { viewPolicy: 'finance' }, reads),
      clerk('overseer', { worksOn: ['nh-system'], delegateFromInitiator: true }, reads),
      specialist('adviser', {}, {}, reads),
      clerk('plain'),
    ],
  },
});

let knowledge: Knowledge, anyone, operator;
beforeAll(() => {
  knowledge = office.host.app.get(Knowledge);
  anyone = office.person();
  operator = office.person({ rights: ['admin'] });
});

const put = (collection, id, text, fields = {}) =>
  knowledge.put(collection, { id, title: 'Untitled', text, ...fields });
const ask = (collection, query, by = anyone, limit = 10) =>
  by.get(`knowledge/${collection}/search?${new URLSearchParams({ query, limit: `${limit}` })}`);
const found = async (collection, query, by?, limit?) =>
  (await ask(collection, query, by, limit)).body.map(({ documentId }) => documentId);
const on = ({ id, tenantId }) => ({ subject: { type: 'invoice', id }, tenantId });
const range = (count) => [...Array(count).keys()];
const filler = (count, prefix = 'w') =>
  range(count)
    .map((n) => `${prefix}${n}x`)
    .join(' ');
const rowsOf = (table, where = 'true') =>
  office.host.database.query(`SELECT * FROM nhai.knowledge_${table} WHERE ${where}`);

describe('the search by words', () => {
  it('finds what the host has seeded, by a stem and without all words of the question', async () => {
    expect((await ask('help', 'how soon is my refund paid, if ever?')).body).toEqual([
      {
        documentId: 'refunds',
        title: 'Money',
        text: 'Refunds are paid within ten days.',
        link: '/help/1',
      },
    ]);
    expect(await found('help', 'money')).toEqual(['refunds']);
    await put('hulp', 'boeken', 'De boeken liggen klaar.');
    expect(await found('hulp', 'een boek')).toEqual(['boeken']);
  });

  it('puts a rare word above a common one, and counts words in different passages together', async () => {
    for (const n of range(5)) await put('ranks', `common${n}`, 'project project project members');
    await put('ranks', 'rare', 'A refund takes a while.');
    expect((await found('ranks', 'project refund'))[0]).toBe('rare');
    await put('ranks', 'both', `Otters swim.\n\n${filler(400)}\n\nBadgers dig. Badgers sleep.`);
    await put('ranks', 'one', `Badgers dig. Badgers sleep. Badgers eat.\n\n${filler(400)}`);
    const [first, second] = (await ask('ranks', 'otter badger')).body;
    expect([first.documentId, second.documentId]).toEqual(['both', 'one']);
    expect((await ask('ranks', 'sleeping')).body[0].text).toMatch(/^[^]{200,1200}$/);
    expect((await ask('ranks', 'sleeping')).body.map(({ text }) => /sleep/.test(text))).toEqual([
      true,
      true,
    ]);
  });

  it('finds codes, addresses, and words in any script', async () => {
    const cases = {
      'Error T-1042 is shown.': ['T-1042', 't1042'],
      'Error F-1042 or T-1043.': ['F-1042'],
      'Write to it@example.org.': ['it@example.org'],
      'See https://status.example.net/eu/west?x=1': ['https://status.example.net/eu/west', 'west'],
      'Our sign-in page, by e-mail.': ['signin', 'email', 'sign in'],
      'Un café à Tromsø, Straße.': ['CAFE', 'cafe\u0301', 'tromso', 'strasse'],
      '退款将在十天内到账。iPhone用户': ['退款多久', '账', 'iphone'],
      '환불은 열흘 안에': ['환불'],
      'Возврат денег': ['возврат'],
      'धनवापसी दस दिन': ['धनवापसी'],
      'The constructor and __proto__': ['constructor', '__proto__'],
    };
    for (const text of Object.keys(cases)) await put('words', text, text);
    for (const [text, queries] of Object.entries(cases))
      for (const query of queries)
        expect([query, (await found('words', query))[0]]).toEqual([query, text]);
  });

  it('stems a word with its accents, and finds it without them', async () => {
    await put('ayuda', 'aviso', 'La notificación de facturación.');
    for (const query of ['notificaciones', 'facturaciones', 'NOTIFICACION'])
      expect(await found('ayuda', query)).toEqual(['aviso']);
  });

  it('takes a document without a title, a text or both', async () => {
    await put('words', 'untitled', 'A numbat.', { title: '' });
    await put('words', 'textless', '', { title: 'Numbats' });
    await put('words', 'blank', '', { title: '' });
    const titles = async () => (await ask('words', 'numbat')).body.map(({ title }) => title).sort();
    expect(await titles()).toEqual(['Numbats', 'untitled']);
    await office.host.drain();
    expect(await titles()).toEqual(['Numbats', 'untitled']);
  });

  it('takes any text as a query', async () => {
    for (const query of [
      '',
      ' ',
      'the of and',
      `' " \\ & | ! ( :* <->`,
      '\0',
      '😀',
      'x'.repeat(10_000),
    ])
      expect(await ask('help', query)).toMatchObject({ status: 200, body: [] });
    for (const query of ['!refund & "(', '\0refund\0', `${filler(1600)} refund`])
      expect(await found('help', query)).toEqual(['refunds']);
    expect(await ask('help', 'x', anyone, 51)).toMatchObject({ status: 400 });
    expect(await ask('none', 'x')).toMatchObject(refusal(404, 'assistant-collection-not-found'));
  });

  it('gives the same order before and after documents are packed, merged and removed', async () => {
    const text = (n) => `${'heron '.repeat(1 + (n % 9))} ${filler(300 + n)}`;
    const add = (numbers) => Promise.all(numbers.map((n) => put('bulk', n, text(n))));
    await add(range(40));
    const before = await found('bulk', 'heron', anyone, 50);
    expect(before.slice(0, 4)).toEqual(['8', '17', '26', '35']);
    await office.host.drain();
    expect(await found('bulk', 'heron', anyone, 50)).toEqual(before);

    for (const n of range(8)) await put('bulk', `long${n}`, filler(21_000, 'v'));
    expect(await rowsOf('changes', `collection = 'bulk'`)).toEqual([]);
    expect((await rowsOf('segments', `collection = 'bulk'`)).length).toBeLessThan(6);
    await knowledge.remove('bulk', 8);
    await put('bulk', 17, 'Nothing of the kind.');
    expect(await found('bulk', 'heron', anyone, 2)).toEqual(['26', '35']);

    for (const n of range(8)) await knowledge.remove('bulk', `long${n}`);
    await office.host.database.query(
      `UPDATE nhai.knowledge_changes SET changed_at = now() - interval '2 hours'`,
    );
    await office.host.drain();
    expect(await rowsOf('postings', `term = 'v1x'`)).toEqual([]);
    expect(await found('bulk', 'heron', anyone, 50)).toHaveLength(38);
  });

  it('finds the document with all words of a question that has only very common ones', async () => {
    await Promise.all(range(45).map((n) => put('shelf', n, filler(n === 37 ? 1000 : 999))));
    await Promise.all(range(45).map((n) => put('shelf', `last${n}`, 'w999x')));
    await office.host.drain();
    expect((await found('shelf', filler(1000)))[0]).toBe('37');
  });
});

describe('who finds a document', () => {
  it('is its tenant, or everyone if it has none', async () => {
    const [north, south] = ['north', 'south'].map((tenantId) => office.person({ tenantId }));
    await put('tenants', 'a', 'apple');
    await put('tenants', 'b', 'berry');
    await put('tenants', 'same', 'Northern lights', { tenantId: 'north' });
    await put('tenants', 'same', 'Southern lights', { tenantId: 'south' });
    const texts = async (by) => (await ask('tenants', 'lights', by)).body.map(({ text }) => text);
    expect([await texts(north), await texts(south), await texts(anyone)]).toEqual([
      ['Northern lights'],
      ['Southern lights'],
      [],
    ]);

    for (const n of range(5)) await put('tenants', n, 'apple', { tenantId: 'south' });
    expect(await found('tenants', 'apple berry', north)).toEqual(['a', 'b']);
    expect((await found('tenants', 'apple berry', south))[0]).toBe('b');
    expect(await knowledge.remove('tenants', 'same')).toBe(false);
    expect(await knowledge.remove('tenants', { id: 'same', tenantId: 'north' })).toBe(true);
    expect([await texts(north), await texts(south)]).toEqual([[], ['Southern lights']]);
  });

  it("passes the collection's policy", async () => {
    await put('pay', 'scales', 'Salary scales of the walrus team.');
    expect(await ask('pay', 'salary')).toMatchObject(
      refusal(404, 'assistant-collection-not-found'),
    );
    expect(await found('pay', 'salary', office.person({ rights: ['finance'] }))).toEqual([
      'scales',
    ]);
  });

  it('has a role on its subject now, however many better ones are hidden', async () => {
    const [hidden, own] = [office.invoice(), office.invoice()];
    await Promise.all(range(200).map((n) => put('cases', n, 'dispute dispute', on(hidden))));
    await put('cases', 'weak', `dispute ${filler(90)}`, on(own));
    await put('cases', 'strong', `dispute ${filler(20)}`, on(own));
    expect(await found('cases', 'dispute', own.reader, 1)).toEqual(['strong']);
    expect(await found('cases', 'dispute', own.outsider)).toEqual([]);
    own.roles[own.outsider.id] = 'reader';
    delete own.roles[own.reader.id];
    expect(await found('cases', 'dispute', own.outsider)).toEqual(['strong', 'weak']);
    expect(await found('cases', 'dispute', own.reader)).toEqual([]);
    own.fault = 'throws';
    expect(await ask('cases', 'dispute', own.lead)).toMatchObject({
      body: { code: 'assistant-subject-unavailable' },
    });
    own.fault = undefined;
  });

  it('is nobody once its subject is erased, and the index forgets its words', async () => {
    const invoice = office.invoice({ tenantId: 'north' });
    await put('cases', 'erased', 'quokka', on(invoice));
    await put('cases', 'kept', 'wombat', { tenantId: 'north' });
    await office.host.drain();
    expect(await rowsOf('postings', `term = 'quokka'`)).toHaveLength(1);
    const privacy = office.host.app.get(AssistantPrivacy);
    await privacy.eraseSubject({ type: 'invoice', id: invoice.id }, { tenantId: 'north' });
    expect(await found('cases', 'quokka wombat', invoice.lead)).toEqual(['kept']);
    expect(await rowsOf('postings', `term = 'quokka'`)).toEqual([]);
  });
});

describe('an agent', () => {
  const search = (query) => ({ calls: [{ tool: 'assistant.knowledge.search', input: { query } }] });
  const titlesIn = (request) =>
    request.results
      .at(-1)
      .data.passages.map(({ title }) => title)
      .sort();
  let invoice, other, controller;

  beforeAll(async () => {
    [invoice, other] = [office.invoice(), office.invoice()];
    controller = invoice.join('approver', { rights: ['finance', 'admin'] });
    other.roles[controller.id] = 'reader';
    await put('notes', 'all', 'narwhal', { title: 'All' });
    await put('notes', 'own', 'narwhal', { title: 'Own', ...on(invoice) });
    await put('notes', 'other', 'narwhal', { title: 'Other', ...on(other) });
    await put('notes', 'abroad', 'narwhal', { title: 'Abroad', tenantId: 'south' });
    await put('pay', 'narwhal', 'narwhal', { title: 'Pay' });
  });

  it('cites what it has found, and is told only of the collections that the person may search', async () => {
    const { chat } = await chatOf(office, anyone, [search('refund'), 'Ten days [1].']);
    const request = office.scriptFor('chat').requests.at(-1);
    expect(request.system).toContain(
      '<collections>\n- help: All about help.\n- notes: All about notes.\n</collections>',
    );
    expect((await anyone.conversation(chat)).messages[1].parts.at(-1)).toMatchObject({
      type: 'source',
      collection: 'help',
      documentId: 'refunds',
      link: '/help/1',
    });
    await chatOf(office, anyone, [], 'plain');
    const plain = office.scriptFor('chat').requests.at(-1);
    expect([
      plain.offers('assistant.knowledge.search'),
      plain.system.includes('<collections>'),
    ]).toEqual([false, false]);
  });

  it('numbers passages through a turn and its approval, and cites only what it has retrieved', async () => {
    const answer = 'See [2], [1, 9] and [2]. Not `[3]`, [3](/elsewhere) or [0].';
    const steps = [search('refund'), search('narwhal refund'), invoice.call('credit'), answer];
    const { chat, turn } = await chatOf(office, invoice.lead, steps);
    const resumed = await invoice.lead.decide(chat, turn.approval, 'approve');
    const [first, second] = office.scriptFor('chat').requests.at(-1).results;
    const marks = ({ data }) => Object.fromEntries(data.passages.map((it) => [it.cite, it.title]));
    expect(marks(first)).toEqual({ '[1]': 'Money' });
    expect(marks(second)).toEqual({
      '[1]': 'Money',
      '[2]': expect.any(String),
      '[3]': expect.any(String),
    });

    const cited = [
      { number: 2, title: marks(second)['[2]'] },
      { number: 1, title: 'Money' },
    ];
    expect(resumed.all('source.cited')).toMatchObject(cited);
    office.scriptFor('chat').replies.push('As I said [1].');
    await invoice.lead.send(chat);
    const { messages } = await invoice.lead.conversation(chat);
    const sourcesOf = ({ parts }) => parts.filter(({ type }) => type === 'source');
    expect([messages[1], messages[3]].map(sourcesOf)).toMatchObject([cited, []]);
  });

  it('finds in a chat what the person may see', async () => {
    await chatOf(office, controller, [search('narwhal')]);
    expect(titlesIn(office.scriptFor('chat').requests.at(-1))).toEqual([
      'All',
      'Other',
      'Own',
      'Pay',
    ]);
    await chatOf(office, anyone, [search('narwhal')]);
    expect(titlesIn(office.scriptFor('chat').requests.at(-1))).toEqual(['All']);
  });

  it.each([
    ['clerk', ['All', 'Own']],
    ['payroll', ['All', 'Own', 'Pay']],
  ])('finds in the thread of %s what all its readers may see', async (agentId, titles) => {
    invoice.script(search('narwhal'));
    const { conversationId } = await invoice.start(agentId, controller);
    await office.settle();
    await eventually(async () =>
      expect((await controller.client.threads.runs(conversationId)).items[0].status).toBe(
        'completed',
      ),
    );
    expect(titlesIn(invoice.requests.at(-1))).toEqual(titles);
    expect(invoice.requests.at(-1).system.includes('Salaries')).toBe(titles.includes('Pay'));
  });

  it("passes on no mark of a consulted agent's, and reads no footnote as one", async () => {
    await put('notes', 'badgers', 'Badgers dig [1], as `a[1]` shows.', { title: 'Badgers' });
    invoice.script(search('badger'), 'They dig [1].');
    const { result } = await chatOf(office, controller, [consultStep('adviser', invoice)]);
    expect(invoice.requests.at(-1).results[0].data.passages[0].text).toBe(
      'Badgers dig (1), as `a[1]` shows.',
    );
    expect(result.data.answer).toBe('They dig (Badgers).');
  });

  it("finds when consulted what both its own and the asker's readers may see", async () => {
    invoice.script(search('narwhal'));
    await chatOf(office, controller, [consultStep('adviser', invoice)]);
    expect(titlesIn(invoice.requests.at(-1))).toEqual(['All', 'Own']);

    invoice.script(search('narwhal'));
    office.scriptFor('global').replies.push(consultStep('adviser', invoice));
    const key = { agentId: 'overseer', subjectType: 'nh-system', subjectId: 'global' };
    await controller.client.threads.start({ ...key, message: 'Look.' });
    await eventually(() => expect(titlesIn(invoice.requests.at(-1))).toEqual(['All']));
    await office.settle();
  });
});

describe("the host's code", () => {
  it('puts and removes in its own transaction, without holding up another', async () => {
    const source = await new DataSource({
      type: 'postgres',
      url: office.host.database.url,
    }).initialize();
    const document = (id) => ({ id, title: 'Ibis', text: 'An ibis wades.' });
    try {
      await source.transaction(async (tx) => {
        await knowledge.put('edits', document('first'), { tx });
        await source.transaction((inner) =>
          knowledge.put('edits', document('second'), { tx: inner }),
        );
        await office.host.drain();
        expect(await found('edits', 'ibis')).toEqual(['second']);
      });
      const undone = source.transaction(async (tx) => {
        await knowledge.put('edits', document('third'), { tx });
        expect(await knowledge.remove('edits', 'first', { tx })).toBe(true);
        throw new Error('Undone.');
      });
      await expect(undone).rejects.toThrow('Undone.');
      await asRehearsal(() => knowledge.put('edits', document('rehearsed')));
      expect(await found('edits', 'ibis')).toEqual(['first', 'second']);
      await expect(knowledge.put('edits', document('x'), { tx: source.manager })).rejects.toThrow(
        /open transaction/,
      );
    } finally {
      await source.destroy();
    }
  });

  it('leaves one whole document after puts at once, and the same row after a repeat', async () => {
    const versions = range(8).map((n) => ({
      id: 'raced',
      title: `t${n}x`,
      text: filler(400, `r${n}y`),
    }));
    await Promise.all(versions.map((version) => knowledge.put('edits', version)));
    const { title, text } = await operator.client.admin.knowledge.get('edits', 'raced');
    const won = versions.find((version) => version.title === title)!;
    expect(text).toBe(won.text);
    for (const version of versions)
      expect(await found('edits', version.text.slice(0, 5))).toEqual(
        version === won ? ['raced'] : [],
      );
    const before = await rowsOf('documents', `id = 'raced'`);
    await knowledge.put('edits', won);
    expect(await rowsOf('documents', `id = 'raced'`)).toEqual(before);
  });

  it('puts a file', async () => {
    const file = { name: 'birds.csv', content: Buffer.from('\ufeffcode;bird\r\n007;puffin\r\n') };
    await knowledge.put('edits', { id: 'file', title: 'Birds', file });
    expect((await ask('edits', 'puffins')).body[0].text).toBe('code;bird\n007;puffin');
  });

  it.each([
    [{ text: undefined }, /either text or file/],
    [{ text: 'x'.repeat(1_000_001) }, /at most 1000000 characters/],
    [{ id: '..' }, /document\.id/],
    [{ link: 'javascript:alert(1)' }, /must be a path/],
    [{ link: '//example.org' }, /must be a path/],
    [{ tenant: 'north' }, /tenant/],
    [{ subject: { type: 'ship', id: 1 } }, /no subject type "ship"/],
  ])('is told what is wrong with a document (%#)', async (fields, message) => {
    await expect(put('edits', 'bad', 'Text.', fields)).rejects.toThrow(message);
  });

  it("must name the tenant of a tenant's subject", async () => {
    const { subject } = on(office.invoice({ tenantId: 'north' }));
    await put('edits', 'northern', 'Text.', { subject, tenantId: 'north' });
    for (const tenantId of [undefined, null])
      await expect(put('edits', 'bad', 'Text.', { subject, tenantId })).rejects.toThrow(
        /Give tenantId/,
      );
  });
});

describe('an administrator', () => {
  const adminIn = (tenantId) => office.person({ rights: ['admin'], tenantId });

  it('saves, lists, reads and removes a document with any id, on the record', async () => {
    const { knowledge: documents } = adminIn('east').client.admin;
    const id = `guides/één 退款?#%.${'x'.repeat(120)}`;
    const text = `# Gannets\n\n${filler(20_000)} 😀`;
    const saved = await documents.put('help', id, {
      title: 'Gannets',
      text,
      link: 'https://example.org/a',
    });
    expect(saved).toMatchObject({ id, tenantId: 'east', canEdit: true, subject: null });
    expect(await documents.get('help', id)).toEqual({ ...saved, text });
    expect(await documents.list('help', { search: 'gANN' })).toEqual({ items: [saved], total: 1 });
    expect((await documents.collections())[0]).toEqual({
      id: 'help',
      description: 'All about help.',
      policy: null,
      documents: 2,
    });
    await expect(adminIn('west').client.admin.knowledge.remove('help', id)).rejects.toMatchObject({
      status: 404,
    });
    await documents.remove('help', id);
    await expect(documents.get('help', id)).rejects.toMatchObject({
      code: 'assistant-document-not-found',
    });
    const events = await office.host.database.query(
      `SELECT * FROM nhai.audit_events WHERE tenant_id = 'east' AND type LIKE 'AdminDocument%'`,
    );
    expect(events.map(({ type }) => type).sort()).toEqual([
      'AdminDocumentRemoved',
      'AdminDocumentSaved',
    ]);
    expect(JSON.stringify(events)).not.toContain('Gannets');
  });

  it('of a tenant reads the shared documents, and only an operator changes them', async () => {
    const [admin, path, body] = [
      adminIn('east'),
      'admin/knowledge/hulp/gedeeld',
      { title: 'T', text: 'Tekst.' },
    ];
    expect((await operator.request('PUT', path, body)).body).toMatchObject({
      tenantId: null,
      canEdit: true,
    });
    expect((await admin.get(path)).body).toMatchObject({ text: 'Tekst.', canEdit: false });
    for (const method of ['PUT', 'DELETE'])
      expect(await admin.request(method, path, body)).toMatchObject(
        refusal(403, 'assistant-forbidden'),
      );
    expect(await operator.request('PUT', path, { text: 1, link: 'ftp://x' })).toMatchObject({
      status: 400,
      body: { errors: { title: ['required'], text: ['invalid'], link: ['invalid'] } },
    });
  });

  it('reads nothing that a policy or a role keeps from them, and an edit keeps the subject', async () => {
    const invoice = office.invoice({ tenantId: 'west' });
    const [stranger, member] = [adminIn('west'), invoice.join('reader', { rights: ['admin'] })];
    await put('help', 'private', 'Secret.', on(invoice));
    const [path, body] = ['admin/knowledge/help/private', { title: 'T', text: 'Still secret.' }];
    expect((await stranger.get('admin/knowledge/pay')).status).toBe(403);
    expect((await stranger.get('admin/knowledge/pay/scales')).status).toBe(403);
    expect((await stranger.get('admin/knowledge/help')).body.total).toBe(1);
    expect((await stranger.get(path)).status).toBe(404);
    expect((await stranger.request('DELETE', path)).status).toBe(404);
    expect((await stranger.request('PUT', path, body)).status).toBe(403);
    expect((await member.request('PUT', path, body)).body.subject).toEqual(on(invoice).subject);
    expect([
      await found('help', 'secret', member),
      await found('help', 'secret', stranger),
    ]).toEqual([['private'], []]);
  });
});

describe('at start-up', () => {
  it('names every fault in the option and in the agents', async () => {
    const faulty = [
      { id: 'a', description: 'A.', policy: 'nobody', language: 'klingon' },
      { id: 'a', description: 'A.' },
    ];
    const error = await office.startNode({ knowledge: { collections: faulty } }).catch((e) => e);
    expect(error.message).toMatch(/collections\[a\]: the policy "nobody"[^]*used twice/);
    expect(error.message).toContain(
      'agents[helper]: the collection "help" is not in knowledge.collections',
    );
    expect(error.message).toMatch(/collections\[a\]\.language: must be one of .*dutch/);
  });

  it('stems a collection again when its language has changed', async () => {
    await put('hulp', 'running', 'She was running.');
    expect(await found('hulp', 'runs')).toEqual([]);
    const english = collections.map((collection) => ({ ...collection, language: 'english' }));
    const node = await office.startNode({ knowledge: { collections: english } });
    expect(await found('hulp', 'runs', anyone.on(node)).finally(() => node.close())).toEqual([
      'running',
    ]);
  });
});

describe('before the first tenant is met', () => {
  const fresh = useOffice('PostgreSQL', {
    options: { knowledge: { collections }, agents: [clerk('plain')] },
  });

  it('keeps a document with a subject and no tenantId from tenants, until it is said to be shared', async () => {
    const { app, database } = fresh.host;
    const source = await new DataSource({ type: 'postgres', url: database.url }).initialize();
    const [plain, northern] = [fresh.invoice(), fresh.invoice({ tenantId: 'north' })];
    const putOn = ({ id }, fields = {}) =>
      source.transaction((tx) => {
        const document = { id, title: 'Terms', text: 'Secret.', subject: { type: 'invoice', id } };
        return app.get(Knowledge).put('help', { ...document, ...fields }, { tx });
      });
    await putOn(plain);
    await putOn(northern);
    expect(await found('help', 'secret', plain.reader)).toEqual([plain.id]);

    const member = northern.join('reader', { rights: ['admin'] });
    expect(await found('help', 'secret', member)).toEqual([]);
    expect((await member.get('admin/knowledge/help')).body.total).toBe(0);
    expect((await member.get(`admin/knowledge/help/${northern.id}`)).status).toBe(404);
    await expect(putOn(northern)).rejects.toMatchObject({ code: 'assistant-tenant-required' });
    await putOn(northern, { tenantId: null });
    await source.destroy();
    expect(await found('help', 'secret', member)).toEqual([northern.id]);
  });
});

describe('on PGlite', () => {
  it('searches waiting and packed documents', async () => {
    const options = { storage: embeddedStorage(), knowledge: { collections: [collections[0]] } };
    const host = await startHost({ database: {}, options, providers: [Seeds] });
    try {
      const ranking = () => found('help', 'paying a refund 退款', host.person());
      await host.app
        .get(Knowledge)
        .put('help', { id: 'zh', title: 'Refunds', text: '退款将在十天内到账。' });
      expect(await ranking()).toEqual(['zh', 'refunds']);
      await host.drain();
      expect(await ranking()).toEqual(['zh', 'refunds']);
    } finally {
      await host.close();
    }
  });
});
