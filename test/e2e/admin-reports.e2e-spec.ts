import { AssistantPrivacy } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { startHost } from '../support/host.js';
import { adminOf } from './fixtures/admin-person.js';
import { ChatTools, lookupCall } from './fixtures/chat-tools.js';
import { advanceToHour, refusal } from './fixtures/chat-turns.js';
import { clerk, decide, useOffice } from './fixtures/office.js';

const ACME = { tenant_id: 'acme' };

let host, admin, ann, firstDay, secondDay;

/** Two turns late on one day, of which one is Ann's at Acme, and one early on the next. */
beforeAll(async () => {
  const model = new ScriptedModel();
  const chatProfiles = { default: { model, price: { input: 1000, output: 5000 } } };
  host = await startHost({ model, providers: [ChatTools], options: { chatProfiles } });
  admin = adminOf(host);
  ann = host.person(ACME);
  const today = () => host.clock.now().toISOString().slice(0, 10);
  model.script({ calls: [lookupCall()] }, 'Found.', 'Hello.', 'Hello.');

  await advanceToHour(23, host);
  firstDay = today();
  const { chat } = await ann.ask();
  await ann.request('DELETE', `conversations/${chat}`);
  await host.person().ask();
  await advanceToHour(1, host);
  secondDay = today();
  await host.person().ask();
});
afterAll(() => host.close());

describe('usage', () => {
  const usage = (day, turns, toolCalls, modelCalls, cost) => ({
    day,
    agentId: 'helper',
    turns,
    toolCalls,
    inputTokens: 100 * modelCalls,
    outputTokens: 20 * modelCalls,
    cost,
  });

  it('adds up by day and agent, deleted chats included', async () => {
    expect(await admin.read('usage')).toEqual([
      usage(firstDay, 2, 1, 3, 0.6),
      usage(secondDay, 1, 0, 1, 0.2),
    ]);
  });

  it("is its own tenant's for an administrator with one", async () => {
    expect(await adminOf(host, ACME).read('usage')).toEqual([usage(firstDay, 1, 1, 2, 0.4)]);
  });

  it.each([
    ['from=FIRST&to=FIRST', [2]],
    ['from=SECOND&to=', [1]],
    ['from=FIRSTT23:30', [1]],
    ['from=FIRST 23:30:00.123456z', [1]],
    ['to=SECONDT02:30:00+02:00', [2]],
    ['to=SECONDT02:30%2B0200', [2]],
    ['to=FIRSTT21:00-05', [2, 1]],
    ['from=0000-01-01&to=9999-12-31', [2, 1]],
    ['from=SECOND&to=FIRST', []],
  ])('with %s has the turns %j', async (query, turns) => {
    const days = await admin.read(
      `usage?${query.replaceAll('FIRST', firstDay).replaceAll('SECOND', secondDay)}`,
    );
    expect(days.map((day) => day.turns)).toEqual(turns);
  });
});

describe('the audit log', () => {
  it('is paged, newest first, also within one statement', async () => {
    const { items, total } = await admin.read('audit?itemsPerPage=100');
    const stored = await host.database.query('SELECT id FROM nhai.audit_events ORDER BY position');
    expect(items.map(({ id }) => id)).toEqual(stored.map(({ id }) => id).reverse());
    const page = (number) => admin.read(`audit?itemsPerPage=2&page=${number}`);
    expect(await page(2)).toEqual({ items: items.slice(2, 4), total });
    expect(await page(2 ** 31)).toEqual({ items: [], total });
  });

  it('is filtered, and a period includes both its ends', async () => {
    const { items } = await admin.read(`audit?type=TurnStarted&agentId=helper&actorId=${ann.id}`);
    expect(items).toMatchObject([{ tenantId: 'acme', channel: 'web', turnId: expect.any(String) }]);
    const [{ at }] = items;
    expect((await admin.read(`audit?type=TurnStarted&from=${at}&to=${at}`)).items).toEqual(items);
    expect((await admin.read('audit?type=%00&agentId=%27')).total).toBe(0);
  });

  it("is its own tenant's for an administrator with one", async () => {
    const own = await adminOf(host, ACME).read('audit');
    expect(own.total).toBeGreaterThan(0);
    expect(own).toEqual(await admin.read(`audit?actorId=${ann.id}`));
  });
});

describe("the audit's filters", () => {
  const office = useOffice('PostgreSQL', {
    options: { agents: [clerk('clerk', {}, { displayName: 'Book Keeper' })] },
  });
  let invoice, other, proposal, all, foreigner;

  const find = async (filters, tenant = 'north') => {
    const query = new URLSearchParams({ ...filters, itemsPerPage: 100 });
    const reader = adminOf(office.host, { tenant_id: tenant });
    const { items, total } = await reader.read(`audit?${query}`);
    expect(total).toBe(items.length);
    return items;
  };
  const idsOf = (events) => events.map(({ id }) => id);
  const pasted = (id) => ` ${id.slice(0, 13).toUpperCase()}\t`;

  beforeAll(async () => {
    invoice = office.invoice({ tenantId: 'north' });
    proposal = await invoice.propose({ cents: 1 });
    const judge = invoice.join('approver', { name: 'Sam 100% Sure' });
    await decide(judge, proposal, 'reject');
    await judge.client.approvals.giveFeedback(proposal.approvalId, { category: 'not-now' });
    await office.settle();
    all = await find({});

    await office.invoice({ tenantId: 'north' }).propose({ cents: 2 });
    other = office.invoice({ tenantId: 'south' });
    foreigner = other.join('participant', { sub: judge.id, name: 'Southerner' });
    await other.propose({ cents: 3 }, { by: foreigner });
    await office.settle();
  });

  it.each(['runId', 'approvalId', 'turnId', 'conversationId'])('%s is exact', async (name) => {
    const id = all.find((event) => event[name])[name];
    expect(await find({ [name]: id })).toEqual(all.filter((event) => event[name] === id));
    expect(await find({ [name]: id.slice(0, 13) })).toEqual([]);
  });

  it('find all that happened on a subject, also where an event does not name it', async () => {
    expect(all.filter(({ subjectId }) => !subjectId).map(({ type }) => type)).toEqual(
      expect.arrayContaining(['ConversationCreated', 'RunStarted', 'FeedbackGiven']),
    );
    expect(all.at(-1).thread).toEqual(invoice.key('clerk'));
    expect(await find({ subjectType: 'invoice', subjectId: invoice.id })).toEqual(all);
    expect(await find({ subjectType: 'order', subjectId: invoice.id })).toEqual([]);
    expect(await find({ subjectType: 'invoice' })).toEqual(await find({}));
  });

  it('take the start of an id as it is pasted', async () => {
    const { runId, approvalId } = proposal;
    for (const [name, exact] of [
      ['run', { runId }],
      ['approval', { approvalId }],
      ['subject', { subjectId: invoice.id }],
    ] as const) {
      const [typed, events] = [pasted(Object.values(exact)[0]), await find(exact)];
      expect(events).not.toEqual([]);
      expect(await find({ [name]: typed })).toEqual(events);
      expect(await find({ search: typed })).toEqual(events);
    }
    expect(await find({ search: pasted(all[0].id) })).toEqual([all[0]]);
  });

  it("take a person's or an agent's name, but not in the exact filters", async () => {
    const bySam = await find({ actorId: foreigner.id });
    expect(bySam).not.toEqual([]);
    expect(await find({ actor: ' 100% SURE' })).toEqual(bySam);
    expect(await find({ search: 'sam ' })).toEqual(bySam);
    expect(await find({ search: 'keeper' })).toEqual(await find({ agentId: 'clerk' }));
    expect(await find({ actorId: 'Sam' })).toEqual([]);
    expect(await find({ agentId: 'CLERK' })).toEqual([]);
  });

  it.each(['%%', '_', '\\', "'", '.*', 's_m'])('take %s as plain text', async (search) => {
    expect(await find({ search })).toEqual([]);
  });

  it('tell nothing of another tenant, even where a person there has the same id', async () => {
    for (const search of ['Southerner', other.id, await other.threadOf()]) {
      expect(await find({ search }, 'south')).not.toEqual([]);
      expect(await find({ search })).toEqual([]);
    }
  });

  it("still find a subject's events once it is erased", async () => {
    const subject = { type: 'invoice', id: invoice.id };
    await office.host.app.get(AssistantPrivacy).eraseSubject(subject, { tenantId: 'north' });
    const [erasure, ...earlier] = await find({ subjectType: 'invoice', subjectId: invoice.id });
    expect(erasure.type).toBe('SubjectErased');
    expect(idsOf(earlier)).toEqual(idsOf(all));
    expect(earlier.filter(({ thread }) => thread)).toEqual([]);
  });
});

it.each([
  'usage?from=yesterday',
  'usage?from=2026-02-31',
  'usage?to=2026-01-01T25:00',
  'usage?to=2026-01-01T10:00-99:00',
  'usage?to=2026-01-01&to=2026-01-02',
  'audit?from=99999999999999999999',
  'audit?type=a&type=b',
  'audit?search=a&search=b',
  'audit?page=99999999999999999999',
  'audit?itemsPerPage=101',
])('%s is refused', async (path) => {
  const errors = { [path.split(/[?=]/)[1]]: ['invalid'] };
  expect(await admin.send('GET', path)).toMatchObject(refusal(400, 'assistant-validation', errors));
});
