import { inspect } from 'node:util';
import { jest } from '@jest/globals';
import { Injectable } from '@nestjs/common';
import { AuditSink, ErrorReporter, ToolError } from 'nest-assistant';
import { z } from 'zod';
import { nested } from '../support/nested.js';
import { useBench } from './fixtures/tool-bench.js';
import { mutationTool, readTool, throwing } from './fixtures/tool-stub.js';
import { withTypeOrm } from './fixtures/tool-transactions.js';

const KB = 1024;
const SECRET = 'marmalade';

describe('The size of arguments and results', () => {
  const read = readTool('test.read');
  const send = mutationTool('test.send');
  const bench = useBench({ tools: [read, send] });

  it.each([
    ['letters', 'x'.repeat(64 * KB)],
    ['characters of three bytes', '€'.repeat(22 * KB)],
  ])('refuses arguments of over 64 KB in %s', async (_name, text) => {
    const chat = await bench.call([read.with({ text }), send.with({ text })]);
    expect(bench.told).toMatchObject(Array(2).fill({ code: 'ai-tool-invalid-arguments' }));
    expect([read.runs, chat.approval]).toEqual([[], undefined]);
  });

  it('refuses arguments that are nested too deep, and says so', async () => {
    await bench.call(read.with({ text: JSON.parse(nested(64)) }));
    expect(bench.told).toMatchObject([{ message: expect.stringContaining('64 levels') }]);
  });

  it('lets arguments of just 64 KB through whole, and cuts only their previews', async () => {
    const text = 'x'.repeat(64 * KB - '{"text":""}'.length);
    const chat = await bench.call(send.with({ text }));
    await chat.approve();
    expect(chat.approval.arguments).toEqual({ text });
    expect(send.inputs).toEqual([{ text }]);
    for (const { argumentsPreview } of [chat.approval, ...chat.turn.all('tool.started')])
      expect(argumentsPreview.length).toBeLessThanOrEqual(2000);
  });

  it('gives the model a result under 64 KB whole', async () => {
    read.handle = () => 'x'.repeat(63 * KB);
    await bench.call(read.with());
    expect(bench.told).toEqual([{ success: true, data: 'x'.repeat(63 * KB) }]);
  });

  it.each([
    ['letters', 'x'],
    ['emoji', '🙂'],
    ['characters that need escaping', '"\\\u0001'],
  ])('cuts a larger result of %s, and tells the model', async (_name, piece) => {
    read.handle = () => piece.repeat(100 * KB);
    const chat = await bench.call(read.with());
    expect(bench.told).toMatchObject([{ success: true, data: { truncated: true } }]);
    const given = JSON.stringify(bench.told[0].data);
    expect(Buffer.byteLength(given)).toBeLessThanOrEqual(64 * KB);
    expect(Buffer.byteLength(given)).toBeGreaterThan(32 * KB);
    expect(given).not.toMatch(/\\ud83d|\ufffd/);
    const [{ resultPreview }] = chat.turn.all('tool.completed');
    expect(resultPreview.length).toBeLessThanOrEqual(2000);
    expect(await chat.parts('tool-call')).toMatchObject([{ resultPreview }]);
  });

  it.each(['', 'x'])('never splits a pair in a preview that starts with "%s"', async (start) => {
    const text = start + '🙂'.repeat(3000);
    read.handle = () => text;
    const [part] = await (await bench.call(read.with({ text }))).parts('tool-call');
    expect(part.argumentsPreview).toMatch(/🙂…$/u);
    expect(JSON.parse(part.resultPreview).start).toMatch(/🙂$/u);
  });
});

describe.each(['confidential', 'restricted'])('A %s tool', (classification) => {
  const pay = mutationTool('test.pay', { classification, retentionCategory: 'payroll' });
  const bench = useBench({ tools: [pay] });

  it('shows its arguments and result to the model in that turn, and nowhere else', async () => {
    pay.handle = ({ text }) => text;
    const chat = await bench.call(pay.with({ text: SECRET }));
    const waiting = await chat.reload();
    const resumed = await chat.approve({ arguments: { text: `more ${SECRET}` } });
    expect(chat.approval).toMatchObject({ arguments: null, argumentsPreview: '[redacted]' });
    expect(bench.told).toMatchObject([{ data: `more ${SECRET}` }]);
    expect(await chat.parts('tool-call')).toMatchObject([
      { argumentsPreview: '[redacted]', resultPreview: '[redacted]' },
    ]);
    await chat.send();
    const { messages } = bench.requests.at(-1);
    const shown = [chat.turn.events, waiting, resumed.events, await chat.reload(), messages];
    expect(JSON.stringify(shown)).not.toContain(SECRET);
  });

  it('is redacted when its call is invalid or refused, too', async () => {
    pay.authorize = throwing(new ToolError('closed', `No ${SECRET}.`));
    const chat = await bench.call([pay.with({ text: [SECRET] }), pay.with({ text: SECRET })]);
    expect(bench.told).toMatchObject([{ code: 'ai-tool-invalid-arguments' }, { code: 'closed' }]);
    expect(JSON.stringify([chat.turn.events, await chat.reload()])).not.toContain(SECRET);
  });

  it('labels its stored calls', async () => {
    const { id } = await bench.call(pay.with());
    const labels = await bench.database.query(
      'SELECT classification, retention_category FROM nhai.tool_calls WHERE conversation_id = $1',
      [id],
    );
    expect(labels).toEqual([{ classification, retention_category: 'payroll' }]);
  });
});

describe('Content stays out of logs, audit events and the queue', () => {
  const outside: unknown[] = [];
  const quoting = () => Object.assign(new Error(`Bad ${SECRET}\n    at ${SECRET}`), { SECRET });

  @Injectable()
  @AuditSink()
  @ErrorReporter()
  class Hooks {
    receive(event) {
      outside.push(event);
    }

    report(error) {
      throw error;
    }
  }

  const read = readTool('test.read');
  const checked = readTool('test.checked', {
    input: z.object({ text: z.string().refine(throwing(quoting())) }),
  });
  const typed = readTool('test.typed', { output: z.strictObject({}) });
  const note = mutationTool('test.note', { execution: 'transactional', presenter: {} });
  const bench = useBench({
    tools: [read, checked, typed, note],
    providers: [Hooks],
    prepare: (database) => withTypeOrm(database, { logging: 'all', logger: queryLog }),
  });

  const queries: unknown[] = [];
  const queryLog = Object.fromEntries(
    ['log', 'logQuery', 'logQueryError', 'logQuerySlow', 'logSchemaBuild', 'logMigration'].map(
      (method) => [
        method,
        (...parts) => queries.push(parts.filter((part) => !part?.connection && !part?.dataSource)),
      ],
    ),
  );

  beforeEach(() => {
    for (const record of [outside, queries, bench.host.logs]) record.length = 0;
    for (const level of ['log', 'info', 'debug', 'warn', 'error'] as const)
      jest.spyOn(console, level).mockImplementation((...parts) => void outside.push(parts));
  });
  afterEach(() => jest.restoreAllMocks());

  async function everythingOutside() {
    await bench.host.drain();
    const tables = await bench.database.query(`
      SELECT query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '')::text
      FROM pg_tables WHERE schemaname = 'nhai_queue' OR tablename = 'audit_events'`);
    expect(tables.length).toBeGreaterThan(1);
    const unbounded = { depth: null, maxArrayLength: null, maxStringLength: null };
    const lines = inspect([outside, queries, bench.host.logs, tables], unbounded).split('\n');
    return lines.filter((line) => line.includes(SECRET));
  }

  const secretly = (calls) => bench.call(calls, { text: `About ${SECRET}.` });
  const input = { text: SECRET };

  it("in turns that go well, with the host's query log on", async () => {
    read.handle = note.handle = () => SECRET;
    const chat = await secretly([read.with(input), note.with(input), note.with(input)]);
    const { approval } = await chat.approve({ arguments: { text: `more ${SECRET}` } });
    bench.steps.push(`It was ${SECRET}.`);
    await bench.person.decide(chat.id, approval, 'reject', { reason: `No ${SECRET}.` });
    expect((await chat.statuses()).calls).toEqual(['succeeded', 'succeeded', 'rejected']);
    expect(queries.flat()).toContain('COMMIT');
    expect(await everythingOutside()).toEqual([]);
  });

  it('when the model puts it in the name of a tool or of an argument', async () => {
    await secretly([{ tool: SECRET, input }, read.with({ text: { [SECRET]: 1 } })]);
    expect(bench.told).toMatchObject([{ success: false }, { success: false }]);
    expect(await everythingOutside()).toEqual([]);
  });

  it("when the host's code throws errors that quote it", async () => {
    read.authorize = note.present = note.handle = throwing(quoting());
    typed.handle = () => ({ [SECRET]: SECRET });
    const calls = [read, checked, typed, note].map((tool) => tool.with(input));
    await (await secretly(calls)).approve();
    expect(bench.told).toMatchObject(Array(4).fill({ success: false }));
    expect(bench.host.logs.join()).toContain('failed with Error');
    expect(await everythingOutside()).toEqual([]);
  });

  it.each([
    ['a message', 'messages', 'content::text'],
    ['the arguments', 'tool_calls', 'arguments'],
    ['a proposal', 'proposals', 'arguments'],
    ["a result, in the host's transaction", 'tool_calls', 'result'],
  ])('when the driver quotes it on storing %s', async (_name, table, column) => {
    note.handle = () => SECRET;
    const alter = (change) => bench.database.query(`ALTER TABLE nhai.${table} ${change}`);
    // The cast fails with a message that repeats the whole value.
    await alter(`ADD CONSTRAINT quoting
      CHECK (CASE WHEN ${column} LIKE '%${SECRET}%' THEN ${column}::int > 0 END) NOT VALID`);
    const chat = await secretly(note.with(input));
    const last = chat.approval ? await chat.approve() : chat.turn;
    await alter('DROP CONSTRAINT quoting');
    expect(bench.host.logs.join()).toContain('failed');
    expect(JSON.stringify([last.body, last.outcome, last.all('error')])).not.toContain(SECRET);
    expect(await everythingOutside()).toEqual([]);
  });
});
