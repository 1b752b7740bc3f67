import { AsyncLocalStorage } from 'node:async_hooks';
import { jest } from '@jest/globals';
import pg from 'pg';
import { type Host, startHost, testAgent } from '../support/host.js';
import { ChatTools, lookupCall, saveCall } from './fixtures/chat-tools.js';
import { startHeldTurn } from './fixtures/chat-turns.js';

/** A node asks this on a timer, once for all its turns, so it is no part of any one of them. */
const CANCEL_WATCH = /^\s*SELECT id FROM nhai\.turns WHERE id = ANY .*is_cancel_requested/;

const inRequest = new AsyncLocalStorage<boolean>();
let host: Host, person;

beforeAll(async () => {
  host = await startHost({
    providers: [ChatTools],
    options: {
      storage: { poolSize: 2 },
      agents: [testAgent, { ...testAgent, id: 'keeper', memory: true }],
    },
    configure: (app) => app.use((_request, _response, next) => inRequest.run(true, next)),
  });
});
afterAll(() => host.close());
beforeEach(() => {
  person = host.person();
});
afterEach(() => host.model.verify());

/** Counts at the driver what requests send, which leaves out the queue and maintenance. */
async function statementsOf(work) {
  const query: any = Reflect.get(pg.Client.prototype, 'query');
  let count = 0;
  const spy = jest.spyOn(pg.Client.prototype, 'query').mockImplementation(function (
    this: unknown,
    ...args: any[]
  ) {
    if (inRequest.getStore() && !CANCEL_WATCH.test(args[0].text ?? args[0])) count += 1;
    return query.apply(this, args);
  });
  try {
    expect((await work()).outcome.status).toBe('completed');
  } finally {
    spy.mockRestore();
  }
  expect(count).toBeGreaterThan(0);
  return count;
}

const deltas = (count) => ({ text: Array(count).fill('word ') });
const approving = (chat) => async () =>
  person.decide(chat, (await person.send(chat)).approval, 'approve');
const sending = (chat) => () => person.send(chat);

it.each([
  ['a chat turn', 5, [], sending],
  ['a lookup', 10, [lookupCall()], sending],
  ['an approved change', 18, [saveCall()], approving],
  [
    'an approved change in a transaction',
    18,
    [{ ...saveCall(), tool: 'test.save-once' }],
    approving,
  ],
])('%s takes at most %i statements, however many deltas', async (_kind, most, calls, exchange) => {
  const chat = await person.newChat();
  const counts: number[] = [];
  for (const count of [1, 500]) {
    if (calls.length > 0) host.model.script({ ...deltas(count), calls });
    host.model.script(deltas(count));
    counts.push(await statementsOf(exchange(chat)));
  }
  expect(counts[0]).toBeLessThanOrEqual(most);
  expect(counts[1]).toBe(counts[0]);
});

it('takes no statement more for an agent with a memory', async () => {
  const remembering = { tool: 'assistant.person.remember', input: { text: 'Likes tea.' } };
  host.model.script({ calls: [remembering] }, 'Noted.', 'Hello.', ({ system }) => system);
  await person.ask('I like tea.', { agentId: 'keeper' });
  const [plain, kept] = [await person.newChat(), await person.newChat('keeper')];
  expect(await statementsOf(sending(plain))).toBe(await statementsOf(sending(kept)));
  expect((await person.conversation(kept)).messages[1].parts[0].text).toContain('Likes tea.');
});

it('holds no connection while the model answers', async () => {
  const held: any[] = [];
  for (let turn = 0; turn < 6; turn++) held.push(await startHeldTurn(host, person));
  expect((await person.get('conversations')).body.total).toBe(6);
  for (const { turn, release } of held) {
    release();
    expect((await turn.ended()).outcome.status).toBe('completed');
  }
});

it('stores as many bytes for a late turn as for an early one', async () => {
  const [{ total }] = await host.database.query(`
    SELECT string_agg(format('(SELECT coalesce(sum(length(t::text)), 0) FROM nhai.%I t)', tablename), ' + ') AS total
    FROM pg_tables WHERE schemaname = 'nhai'`);
  const stored = async () => Number((await host.database.query(`SELECT ${total} AS n`))[0].n);
  const chat = await person.newChat();
  const growth: number[] = [];
  for (let batch = 0; batch < 3; batch++) {
    const before = await stored();
    for (let turn = 0; turn < 4; turn++) {
      host.model.script({ calls: [saveCall()] }, deltas(400));
      await approving(chat)();
    }
    growth.push((await stored()) - before);
  }
  expect(growth[0]).toBeGreaterThan(4 * 2000);
  expect(growth[2]).toBeLessThan(growth[0] * 1.05);
});
