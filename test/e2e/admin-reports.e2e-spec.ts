import { ScriptedModel } from 'nest-assistant/testing';
import { startHost } from '../support/host.js';
import { adminOf } from './fixtures/admin-person.js';
import { ChatTools, lookupCall } from './fixtures/chat-tools.js';
import { advanceToHour, refusal } from './fixtures/chat-turns.js';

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

it.each([
  'usage?from=yesterday',
  'usage?from=2026-02-31',
  'usage?to=2026-01-01T25:00',
  'usage?to=2026-01-01T10:00-99:00',
  'usage?to=2026-01-01&to=2026-01-02',
  'audit?from=99999999999999999999',
  'audit?type=a&type=b',
  'audit?page=99999999999999999999',
  'audit?itemsPerPage=101',
])('%s is refused', async (path) => {
  const errors = { [path.split(/[?=]/)[1]]: ['invalid'] };
  expect(await admin.send('GET', path)).toMatchObject(refusal(400, 'assistant-validation', errors));
});
