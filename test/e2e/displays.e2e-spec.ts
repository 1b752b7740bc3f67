import { Controller, Get, Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { type } from 'arktype';
import { Exclude, Expose, Type } from 'class-transformer';
import { AssistantPrivacy, ProposalExecutor, Proposals, RouteTool } from 'nest-assistant';
import { z } from 'zod';
import { startHost, testAgent } from '../support/host.js';
import { connectToHub } from '../support/hub.js';
import { eventually } from '../support/wait.js';
import { asker, chatOf, consultStep, specialist } from './fixtures/consulting.js';
import { invoiceOf } from './fixtures/office-invoices.js';
import { decide, useOffice } from './fixtures/office.js';
import { mutationTool, readTool } from './fixtures/tool-stub.js';

class User {
  name = 'Ada';
  @Exclude({ toPlainOnly: true }) password = 'secret';
}

class OwnerDto {
  @Expose() name!: string;
  @Exclude({ toPlainOnly: true }) @ApiProperty() password!: string;
}

class RowDto {
  @ApiProperty({ readOnly: true }) id!: number;
  @ApiProperty({ required: false }) note?: string;
  @ApiProperty() @Type(() => OwnerDto) owner!: OwnerDto;
}

const owner = z.looseObject({ name: z.string() });
const rows = z.array(z.strictObject({ id: z.number(), note: z.string().optional(), owner }));

@Controller('rows')
class RowsController {
  @Get()
  @RouteTool({ display: [RowDto] })
  list() {
    return [{ id: 1, cost: 'secret', owner: { name: 'Ada', password: 'secret' } }];
  }
}

const onInvoice = { input: z.object({ invoiceId: z.string() }), subject: invoiceOf };
const total = z.object({ total: z.number() });
const tools = {
  zod: readTool('test.zod', { display: rows }),
  dto: readTool('test.dto', { display: [RowDto] }),
  ark: readTool('test.ark', {
    display: type({ id: 'number', 'note?': 'string', owner: { name: 'string' } }).array(),
  }),
  user: readTool('test.user', {
    output: z.object({ count: z.number() }),
    display: z.object({
      user: z.object({ name: z.string(), password: z.string().optional() }),
      at: z.date(),
      day: z.string(),
      totals: z.record(z.string(), total),
    }),
  }),
  secret: readTool('test.secret', { display: total, classification: 'confidential' }),
  plain: readTool('test.plain'),
  change: mutationTool('test.change', { display: total, execution: 'transactional' }),
  margin: readTool('invoices.table', { ...onInvoice, display: total, policy: 'finance' }),
  book: mutationTool('invoices.book', {
    ...onInvoice,
    display: total,
    allowAgentGrant: true,
    executeInApplication: { reportWithinMs: 60_000 },
  }),
};

@Injectable()
@ProposalExecutor()
class Bookkeeping {
  execute() {
    // The test makes the report.
  }
}

const office = useOffice('PostgreSQL', {
  controllers: [RowsController],
  providers: [Bookkeeping, ...Object.values(tools).flatMap(({ providers }) => providers)],
  options: {
    agents: [
      asker({ tools: ['test.*', 'api.*', 'assistant.consult.*'], plans: true }),
      specialist('clerk', { routes: ['asker-decides'] }, { grants: [{ tool: 'invoices.book' }] }),
    ],
    routeTools: [RowsController],
  },
});
beforeEach(() => Object.values(tools).forEach((tool) => tool.reset()));

const callsIn = ({ messages }) =>
  messages.flatMap(({ parts }) => parts).filter((part) => part.type === 'tool-call');

/** Has the model call a tool, and expects that a reload shows what the stream did. */
async function call(tool, result?) {
  if (result) tool.handle = () => result;
  const person = office.person();
  const chat = await chatOf(office, person, [{ calls: [{ tool: tool.id, input: {} }] }]);
  const [completed] = chat.turn.all('tool.completed');
  const [part] = callsIn(await person.conversation(chat.chat));
  expect(completed.status).toBe('succeeded');
  expect(JSON.stringify(part.display)).toBe(JSON.stringify(completed.display));
  expect(part.resultPreview).toBe(completed.resultPreview);
  return { ...completed, told: chat.result, person, chat: chat.chat };
}

test.each(['zod', 'dto', 'ark'])(
  'a %s schema gives only the fields that it names',
  async (kind) => {
    const row = { owner: { name: 'Ada', password: 'secret' }, cost: 'secret', note: null, id: 1 };
    const { display, told } = await call(tools[kind], [row]);
    expect(JSON.stringify(display)).toBe('[{"id":1,"owner":{"name":"Ada"}}]');
    expect(told.data).toEqual([row]);
  },
);

test('a route has a display too', async () => {
  expect((await call({ id: 'api.rows.list' })).display).toEqual([
    { id: 1, owner: { name: 'Ada' } },
  ]);
});

test('it does not depend on `output`, and an excluded field stays out although it is named', async () => {
  const at = new Date('2026-01-02T03:04:05Z');
  const totals = { east: { total: 1, cost: 'secret' } };
  const { display, told } = await call(tools.user, {
    count: 1,
    user: new User(),
    at,
    day: at,
    totals,
  });
  expect(display).toEqual({
    user: { name: 'Ada' },
    at: at.toJSON(),
    day: at.toJSON(),
    totals: { east: { total: 1 } },
  });
  expect(told.data).toEqual({ count: 1 });
});

const many = (count) =>
  Array.from({ length: count }, (_, id) => ({
    id,
    note: '"é"'.repeat(20),
    owner: { name: 'Ada' },
  }));

test('it is whole where the model and the preview get a part', async () => {
  const { display, told, resultPreview } = await call(tools.zod, many(1000));
  expect(display).toEqual(many(1000));
  expect(told.data.truncated).toBe(true);
  expect(resultPreview.length).toBeLessThanOrEqual(2000);
  expect(JSON.parse(resultPreview)).toEqual({ truncated: true, start: expect.any(String) });
});

test.each([
  ['does not fit', tools.zod, [{ id: 'private' }], 'test.zod has no display, because its result'],
  ['is too large', tools.zod, many(4000), 'over 512 KB'],
  [
    'has a wrong value under a key of its own',
    tools.user,
    { count: 1, user: new User(), at: new Date(), day: '', totals: { private: { total: '' } } },
    'does not fit at "totals.*.total"',
  ],
  ['is confidential', tools.secret, { total: 1 }, 'confidential, so its display is never shown'],
])('a result that %s has none, and the log says why', async (_name, tool, result, cause) => {
  expect(await call(tool, result)).not.toHaveProperty('display');
  expect(office.host.logs.join('\n')).toContain(cause);
  expect(office.host.logs.join('\n')).not.toContain('private');
});

test('a tool without one has none', async () => {
  expect(await call(tools.plain)).not.toHaveProperty('display');
});

test.each([
  ['a change', [1]],
  ['each step of a plan', [1, 2]],
])('%s has its display after the approval', async (_name, totals) => {
  tools.change.handle = ({ text }) => ({ total: Number(text), cost: 'secret' });
  const calls = totals.map((each) => tools.change.with({ text: String(each) }));
  const person = office.person();
  const chat = await chatOf(office, person, [{ calls }]);
  const expected = totals.map((each) => ({ total: each }));
  const displaysOf = (ended) => ended.map(({ display }) => display);
  expect(displaysOf((await chat.decide('approve')).all('tool.completed'))).toEqual(expected);
  expect(displaysOf(callsIn(await person.conversation(chat.chat)))).toEqual(expected);
});

test('in a thread it reaches only those who may use the tool', async () => {
  const invoice = office.invoice();
  const accountant = invoice.join('participant', { rights: ['finance'] });
  await invoice.run();
  const thread = await invoice.threadOf();
  const hubs = [await connectToHub(accountant), await connectToHub(invoice.lead)];
  for (const hub of hubs) await hub.watch(thread);
  tools.margin.handle = () => ({ total: 48_250.5 });
  invoice.script(invoice.call('table'));
  await accountant.send(thread);

  const hasIt = (seen) => JSON.stringify(seen).includes('"display":{"total":48250.5}');
  for (const hub of hubs) await eventually(() => expect(hub.text()).toBe('Done.'));
  for (const hub of hubs) hub.socket.close();
  expect(hubs.map(({ received }) => hasIt(received))).toEqual([true, false]);
  expect(hasIt(await accountant.conversation(thread))).toBe(true);
  expect(hasIt(await invoice.lead.conversation(thread))).toBe(false);
});

test('what a consulted agent reads is on no screen, so it has none', async () => {
  const invoice = office.invoice();
  tools.margin.handle = () => ({ total: 1 });
  invoice.script(invoice.call('table'));
  const accountant = invoice.join('participant', { rights: ['finance'] });
  await chatOf(office, accountant, [consultStep('clerk', invoice)]);
  expect(invoice.codes()).toEqual(['ok']);
  const stored = 'SELECT FROM nhai.tool_calls WHERE actor_id = $1 AND display IS NOT NULL';
  expect(await office.host.database.query(stored, [accountant.id])).toEqual([]);
});

test('what a consulted agent proposes has one in the chat of the asker who approves it', async () => {
  const invoice = office.invoice();
  tools.book.handle = () => ({ total: 3, cost: 'secret' });
  invoice.script(invoice.call('book'));
  const chat = await chatOf(office, invoice.lead, [consultStep('clerk', invoice)]);
  const [completed] = (await chat.decide('approve')).all('tool.completed');
  expect(completed.display).toEqual({ total: 3 });
});

test("the application's report on a call gives it one", async () => {
  const invoice = office.invoice();
  const proposal: any = await invoice.propose({}, { name: 'book' });
  await decide(invoice.lead, proposal);
  await invoice.becomes(proposal, 'awaiting-application');
  const result = { total: 4, cost: 'secret' };
  const { approvalId } = proposal;
  await office.host.app
    .get(Proposals)
    .report({ approvalId, attempt: 1, outcome: 'executed', result });
  const [part] = callsIn(await invoice.lead.conversation(await invoice.threadOf()));
  expect(part.display).toEqual({ total: 4 });
});

test('it is exported and erased with its call', async () => {
  const user = { name: 'Only on the screen' };
  const result = { count: 1, user, at: new Date(), day: '', totals: {} };
  const { person, invocationId } = await call(tools.user, result);
  const privacy = office.host.app.get(AssistantPrivacy);
  const request = { tenantId: null, requestedBy: 'officer' };
  const records: unknown[] = [];
  for await (const record of privacy.exportActor(person.id, request)) records.push(record);
  expect(JSON.stringify(records)).toContain(user.name);
  await privacy.eraseActor(person.id, request);
  const stored = 'SELECT FROM nhai.tool_calls WHERE id = $1';
  expect(await office.host.database.query(stored, [invocationId])).toEqual([]);
});

test('one that is no schema stops start-up', async () => {
  const { providers } = readTool('test.broken', { display: { name: 'string' } });
  const options = { agents: [testAgent] };
  await expect(startHost({ providers, options, database: office.host.database })).rejects.toThrow(
    /display.*must be a zod 4 schema/,
  );
});
