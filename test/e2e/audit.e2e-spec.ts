import { Injectable } from '@nestjs/common';
import { AuditSink } from 'nest-assistant';
import { eventually, gate, never } from '../support/wait.js';
import { MAINTENANCE_INTERVAL_MS, useBench } from './fixtures/tool-bench.js';
import { mutationTool, readTool, throwing } from './fixtures/tool-stub.js';

const HASH = expect.stringMatching(/^[\da-f]{64}$/);

function recordingSink() {
  const sink = { events: [] as any[], before: (() => undefined) as (event) => unknown };

  @Injectable()
  @AuditSink()
  class Sink {
    async receive(event) {
      await sink.before(event);
      sink.events.push(event);
    }
  }
  beforeEach(() => {
    sink.before = () => undefined;
  });
  const of = ({ id }) => sink.events.filter(({ conversationId }) => conversationId === id);
  return Object.assign(sink, { Sink, of });
}

const typesOf = (events) => events.map(({ type }) => type).toSorted();

const read = readTool('test.read');
const send = mutationTool('test.send', { version: 3 });

describe('The audit trail', () => {
  const sink = recordingSink();
  const bench = useBench({ tools: [read, send], providers: [sink.Sink] });

  async function eventsOf(chat, prefix = '') {
    await bench.host.drain();
    return sink.of(chat).filter(({ type }) => type.startsWith(prefix));
  }

  it('tells who approved what, under which instructions and through which channel', async () => {
    const person = bench.host.person({ tenant_id: 'north' });
    const chat = await bench.call(send.with(), { person });
    await chat.approve();
    expect(typesOf(await eventsOf(chat))).toEqual([
      'ApprovalApproved',
      'ApprovalExecuted',
      'ApprovalRequested',
      'ConversationCreated',
      'ToolCallEnded',
      'ToolCallStarted',
      'TurnCompleted',
      'TurnStarted',
    ]);
    const { approvalId, proposalHash } = chat.approval;
    expect(await eventsOf(chat, 'Approval')).toMatchObject(
      Array(3).fill({
        id: expect.any(String),
        at: expect.stringMatching(/^\d{4}-.*Z$/),
        tenantId: 'north',
        actorId: person.id,
        agentId: 'helper',
        agentVersion: 1,
        channel: 'web',
        toolId: 'test.send',
        toolVersion: 3,
        approvalId,
        proposalHash,
        instructions: { hash: HASH },
      }),
    );
  });

  it.each([
    ['a rejection', (chat) => chat.reject(), ['Rejected']],
    ['a cancel', (chat) => chat.cancel(), ['Withdrawn']],
    ['expiry', (chat) => bench.ageProposals(chat), ['Expired']],
    [
      'an edit',
      (chat) => chat.approve({ arguments: { text: 'edited' } }),
      ['Superseded', 'Requested', 'Approved', 'Executed'],
    ],
    [
      'a failure',
      (chat) => ((send.handle = throwing(new Error('down'))), chat.approve()),
      ['Approved', 'ExecutionFailed'],
    ],
  ])('has one event for each change that follows from %s', async (_name, act, changes) => {
    const chat = await bench.call(send.with());
    await act(chat);
    expect(typesOf(await eventsOf(chat, 'Approval'))).toEqual(
      ['Requested', ...changes].map((change) => `Approval${change}`).toSorted(),
    );
    expect(typesOf(await eventsOf(chat, 'ToolCall'))).toEqual(['ToolCallEnded', 'ToolCallStarted']);
  });

  it('reaches a sink in the order in which things happened', async () => {
    const chat = await bench.call(send.with());
    await chat.approve({ arguments: { text: 'edited' } });
    expect((await eventsOf(chat, 'Approval')).map(({ type }) => type)).toEqual([
      'ApprovalRequested',
      'ApprovalSuperseded',
      'ApprovalRequested',
      'ApprovalApproved',
      'ApprovalExecuted',
    ]);
  });

  it('records a call that was refused, with its code', async () => {
    read.authorize = () => false;
    expect(await eventsOf(await bench.call(read.with()), 'ToolCall')).toMatchObject([
      { toolId: 'test.read', status: 'failed', code: 'ai-tool-not-authorized' },
    ]);
  });

  it('records the end of a read that was cancelled', async () => {
    read.handle = never;
    const chat = await bench.startCall(read.with());
    await eventually(() => expect(read.runs).toHaveLength(1));
    await chat.cancel();
    expect(await eventsOf(chat, 'ToolCallEnded')).toMatchObject([{ status: 'not-executed' }]);
  });

  it('lets no change happen whose event cannot be written', async () => {
    const chat = await bench.call(send.with());
    const alter = (change) => bench.database.query(`ALTER TABLE nhai.audit_events ${change}`);
    await alter(`ADD CONSTRAINT full_disk CHECK (type <> 'ApprovalApproved') NOT VALID`);
    const refused = await chat.approve().finally(() => alter('DROP CONSTRAINT full_disk'));
    expect(refused.status).toBeGreaterThanOrEqual(500);
    expect((await chat.statuses()).approvals).toEqual(['pending']);
    expect(send.runs).toEqual([]);
  });
});

describe('An audit sink', () => {
  const [shaky, steady] = [recordingSink(), recordingSink()];
  const bench = useBench({ tools: [read], providers: [shaky.Sink, steady.Sink] });
  const hasAll = async (sink, chat) =>
    expect([...new Set(typesOf(sink.of(chat)))]).toEqual((await bench.auditTypes(chat)).toSorted());

  it('gets events without waiting for maintenance', async () => {
    const chat = await bench.call(read.with());
    await eventually(() => hasAll(steady, chat));
    expect(steady.of(chat)).toHaveLength(5);
  });

  it('that is slow delays no turn and misses nothing', async () => {
    const [entered, released] = [gate(), gate()];
    shaky.before = () => (entered.open(), released.opened);
    const first = await bench.call(read.with());
    await entered.opened;
    const second = await bench.call(read.with());
    expect([second.turn.outcome.status, shaky.of(first)]).toEqual(['completed', []]);
    released.open();
    await bench.host.drain();
    await hasAll(shaky, first);
    await hasAll(shaky, second);
  });

  it('that throws gets the same events again later, and the other sink is not held back', async () => {
    shaky.before = throwing(new Error('down'));
    const chat = await bench.call(read.with());
    await bench.host.drain();
    await hasAll(steady, chat);
    expect(shaky.of(chat)).toEqual([]);
    shaky.before = () => undefined;
    await bench.host.clock.advance(MAINTENANCE_INTERVAL_MS);
    expect(new Set(shaky.of(chat))).toEqual(new Set(steady.of(chat)));
  });

  it('that refuses one event still gets the others', async () => {
    shaky.before = ({ type }) => type === 'TurnStarted' && Promise.reject(new Error('no'));
    const chat = await bench.call(read.with());
    await bench.host.drain();
    expect(typesOf(shaky.of(chat))).toEqual(
      typesOf(steady.of(chat)).filter((type) => type !== 'TurnStarted'),
    );
  });

  it('that hangs does not delay the other sink', async () => {
    const released = gate();
    shaky.before = () => released.opened;
    for (let round = 0; round < 2; round++) {
      const chat = await bench.call(read.with());
      await eventually(() => hasAll(steady, chat), 20_000);
    }
    released.open();
    await bench.host.drain();
  });

  it('that keeps throwing is asked less and less often, up to a bound', async () => {
    const chat = await bench.person.newChat();
    await bench.host.drain();
    let attempts = 0;
    shaky.before = ({ type }) => type === 'ConversationDeleted' && Promise.reject(++attempts);
    await bench.person.client.deleteConversation(chat);
    await bench.host.drain();
    const seen: number[] = [];
    for (const intervals of [1, 1, 1, 4, 8, 15, 1, 16]) {
      await bench.host.clock.advance(intervals * MAINTENANCE_INTERVAL_MS);
      seen.push(attempts);
    }
    expect(seen).toEqual([2, 2, 3, 4, 5, 5, 6, 7]);
  });
});

describe('An audit sink that hangs', () => {
  const sink = recordingSink();
  const bench = useBench({ tools: [read] });

  it('does not hold up a shutdown, and gets its events after the restart', async () => {
    const entered = gate();
    sink.before = () => (entered.open(), never());
    const node = await bench.addNode({ providers: [sink.Sink] });
    const chat = await bench.call(read.with(), { person: bench.person.on(node) });
    await entered.opened;
    await bench.removeNode(node);

    sink.before = () => undefined;
    const restarted = await bench.addNode({ providers: [sink.Sink] });
    await restarted.clock.advance(MAINTENANCE_INTERVAL_MS);
    expect(typesOf(sink.of(chat))).toEqual((await bench.auditTypes(chat)).toSorted());
  });

  it('on one event still gets the later ones', async () => {
    sink.before = ({ type }) => type === 'ConversationCreated' && never();
    const options = { limits: { toolTimeoutMs: 500 } };
    const node = await bench.addNode({ providers: [sink.Sink], options });
    const id = await bench.person.on(node).newChat();
    await bench.person.on(node).client.deleteConversation(id);
    await node.drain();
    expect(typesOf(sink.of({ id }))).toEqual(['ConversationDeleted']);
  });
});

describe('An audit sink that is renamed', () => {
  const [before, after] = [recordingSink(), recordingSink()];
  Object.defineProperty(after.Sink, 'name', { value: 'RenamedSink' });
  const bench = useBench({});

  it('gets what was still owed to its old name', async () => {
    before.before = throwing(new Error('down'));
    const node = await bench.addNode({ providers: [before.Sink] });
    const id = await bench.person.on(node).newChat();
    await node.drain();
    await bench.removeNode(node);

    const deployed = await bench.addNode({ providers: [after.Sink] });
    await deployed.clock.advance(MAINTENANCE_INTERVAL_MS);
    expect(after.of({ id })).toEqual([]);
    await deployed.clock.advance(24 * 60 * 60_000);
    expect(typesOf(after.of({ id }))).toEqual(['ConversationCreated']);
  });
});
