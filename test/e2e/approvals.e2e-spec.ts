import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { useBench } from './fixtures/tool-bench.js';
import { refusalOf } from './fixtures/tool-chat.js';
import { mutationTool, readTool } from './fixtures/tool-stub.js';

const MINUTE = 60_000;
const WRONG_HASH = { expectedProposalHash: '0'.repeat(64) };
const WAITING = {
  chat: 'waiting-for-approval',
  calls: ['awaiting-approval'],
  approvals: ['pending'],
};
const EXPIRED = { chat: 'idle', calls: ['not-executed'], approvals: ['expired'] };

const read = readTool('test.read');
const send = mutationTool('test.send');
const label = mutationTool('test.label', { input: z.record(z.string(), z.unknown()) });
const bench = useBench({ tools: [read, send, label] });

describe('A proposal', () => {
  it('ends the turn without running anything, and a reload shows it', async () => {
    const chat = await bench.call(send.with({ text: 'a' }));
    expect(chat.turn.events.map(({ type }) => type)).toEqual([
      'turn.started',
      'tool.started',
      'approval.required',
      'turn.completed',
    ]);
    expect(chat.turn.outcome.status).toBe('waiting-for-approval');
    expect(chat.approval).toMatchObject({
      toolId: 'test.send',
      proposalHash: expect.stringMatching(/^[\da-f]{64}$/),
      mode: 'inline',
      arguments: { text: 'a' },
      presentation: null,
    });
    expect((await chat.reload()).pendingApproval).toEqual(chat.approval);
    expect(await chat.statuses()).toEqual(WAITING);
    expect(refusalOf(await chat.send())).toBe('409 assistant-conversation-busy');
    expect(send.runs).toEqual([]);
  });

  it('has the same hash for the same arguments in another key order, and runs', async () => {
    const one = await bench.call(label.with({ zz: 1e21, b: { y: 1.5, x: ['é'] }, 10: null }));
    const other = await bench.call(label.with({ 10: null, b: { x: ['é'], y: 1.5 }, zz: 1e21 }));
    expect(other.approval.proposalHash).toBe(one.approval.proposalHash);
    await other.approve();
    expect(label.inputs).toEqual([one.approval.arguments]);
  });

  it('has another hash for other arguments, tool, agent, actor, tenant or instructions', async () => {
    const call = send.with({ text: 'a' });
    const sameIdElsewhere = bench.host.person({ sub: bench.person.id, tenant_id: 'north' });
    const chats = [
      await bench.call(call),
      await bench.call(send.with({ text: 'b' })),
      await bench.call(label.with({ text: 'a' })),
      await bench.call(call, { agentId: 'executor' }),
      await bench.call(call, { person: bench.host.person() }),
      await bench.call(call, { person: sameIdElsewhere }),
    ];
    const { body } = await bench.person.get('preferences');
    await bench.person.request('PUT', 'preferences', { ...body, style: 'direct' });
    chats.push(await bench.call(call));
    expect(new Set(chats.map(({ approval }) => approval.proposalHash)).size).toBe(chats.length);
  });

  it('runs as it was stored once approved, with no model call in between', async () => {
    const chat = await bench.call(send.with({ text: 'first thought' }));
    send.handle = () => ({ modelCalls: bench.requests.length });
    const resumed = await chat.approve();
    expect(resumed.events[0]).toEqual(chat.turn.events[0]);
    expect(resumed.outcome.status).toBe('completed');
    expect(bench.told).toEqual([{ success: true, data: { modelCalls: 1 } }]);
    expect(send.runs).toMatchObject([
      {
        input: { text: 'first thought' },
        context: { decisions: [{ actorId: bench.person.id, decision: 'approve' }] },
      },
    ]);
    expect(await chat.statuses()).toEqual({
      chat: 'idle',
      calls: ['succeeded'],
      approvals: ['executed'],
    });
  });

  it('outlives the node that made it', async () => {
    const node = await bench.addNode();
    const chat = await bench.call([read.with(), send.with()], { person: bench.person.on(node) });
    await bench.removeNode(node);
    await chat.as(bench.person).approve();
    expect(bench.told).toMatchObject([{ success: true }, { success: true }]);
    expect([read.runs.length, send.runs.length]).toEqual([1, 1]);
  });

  it('is withdrawn by a cancel, with the calls behind it, and the next message works', async () => {
    const chat = await bench.call([send.with(), read.with()]);
    expect((await chat.cancel()).status).toBe(202);
    expect(await chat.statuses()).toEqual({ ...EXPIRED, approvals: ['withdrawn'] });
    expect(refusalOf(await chat.approve())).toBe('409 assistant-approval-not-pending');
    expect((await chat.send()).outcome.status).toBe('completed');
    expect(bench.requests.at(-1).messages.map(({ role }) => role)).toEqual([
      'user',
      'assistant',
      'user',
    ]);
    expect([...send.runs, ...read.runs]).toEqual([]);
  });

  it('is withdrawn when its chat is deleted', async () => {
    const chat = await bench.call(send.with());
    await bench.person.request('DELETE', `conversations/${chat.id}`);
    expect((await chat.approve()).status).toBe(404);
    expect(await bench.auditTypes(chat)).toContain('ApprovalWithdrawn');
  });

  it('goes stale when the version of its tool has changed', async () => {
    const chat = await bench.call(send.with());
    const newer = mutationTool('test.send', { version: 2 });
    await chat.as(bench.person.on(await bench.addNode({ tools: [newer] }))).approve();
    expect(await chat.statuses()).toEqual({ ...EXPIRED, approvals: ['stale'] });
    expect(bench.told).toMatchObject([{ success: false }]);
    expect(newer.runs).toEqual([]);
  });

  it('frees its chat when its tool no longer exists', async () => {
    const chat = await bench.call(send.with());
    await chat.as(bench.person.on(await bench.addNode({ tools: [read] }))).approve();
    expect(await chat.statuses()).toMatchObject({ chat: 'idle', approvals: ['stale'] });
  });
});

describe('A step with several calls', () => {
  it('has one result for each when its mutation is rejected', async () => {
    const chat = await bench.call([read.with(), send.with(), read.with()]);
    expect(read.runs).toHaveLength(1);
    const resumed = await chat.reject({ reason: 'Not on a Friday.' });
    expect(resumed.all('tool.completed')).toMatchObject([
      { status: 'rejected', resultCode: 'assistant-approval-rejected' },
      { status: 'succeeded' },
    ]);
    expect(bench.requests).toHaveLength(2);
    expect(bench.told).toMatchObject([
      { success: true },
      { success: false, message: expect.stringContaining('Not on a Friday.') },
      { success: true },
    ]);
    expect([read.runs.length, send.runs.length]).toEqual([2, 0]);
  });

  it('makes a proposal for each mutation, one at a time', async () => {
    const chat = await bench.call([send.with({ text: 'a' }), send.with({ text: 'b' })]);
    expect(await chat.statuses()).toEqual(WAITING);
    const { approval: second } = await chat.reject();
    expect(second.arguments).toEqual({ text: 'b' });
    expect(refusalOf(await chat.approve())).toBe('409 assistant-approval-not-pending');
    await bench.person.decide(chat.id, second, 'approve');
    expect(send.inputs).toEqual([{ text: 'b' }]);
    expect((await chat.statuses()).approvals).toEqual(['rejected', 'executed']);
    expect(bench.requests).toHaveLength(2);
  });

  it('does not let one approval cover an identical call behind it', async () => {
    const chat = await bench.call([send.with(), send.with()]);
    expect((await chat.approve()).approval.approvalId).not.toBe(chat.approval.approvalId);
    expect(refusalOf(await chat.approve())).toBe('409 assistant-approval-not-pending');
    expect(send.runs).toHaveLength(1);
  });
});

describe('A call that was rejected', () => {
  const refused = { success: false, message: expect.stringContaining('Wrong label.') };

  it('is refused with the reason when the model repeats it, in any key order', async () => {
    const chat = await bench.call(label.with({ a: 1, b: 2 }));
    bench.steps.push({ calls: [label.with({ b: 2, a: 1 })] });
    const resumed = await chat.reject({ reason: 'Wrong label.' });
    expect(resumed.outcome.status).toBe('completed');
    expect(bench.told).toMatchObject([refused, refused]);
  });

  it('stays refused after another pause in the same turn', async () => {
    const chat = await bench.call([label.with({ a: 1 }), send.with(), label.with({ a: 1 })]);
    const { approval } = await chat.reject({ reason: 'Wrong label.' });
    await bench.person.decide(chat.id, approval, 'approve');
    expect(bench.told).toMatchObject([refused, { success: true }, refused]);
  });

  it('can be proposed again in a later turn', async () => {
    const chat = await bench.call(send.with());
    await chat.reject();
    bench.steps.push({ calls: [send.with()] });
    expect((await chat.send()).approval.status).toBe('pending');
  });
});

describe('A decision', () => {
  it('is not found by anyone but the owner, whatever else is wrong with it', async () => {
    const chat = await bench.call(send.with());
    await bench.ageProposals(chat);
    for (const claims of [
      { permissions: ['assistant', 'admin'] },
      { sub: bench.person.id, tenant_id: 'north' },
    ]) {
      const refused = await chat.as(bench.host.person(claims)).approve(WRONG_HASH);
      expect(refusalOf(refused)).toBe('404 assistant-conversation-not-found');
    }
  });

  it("does not find an unknown id, a malformed one or another chat's", async () => {
    const [chat, other] = [await bench.call(send.with()), await bench.call(send.with())];
    for (const approvalId of [randomUUID(), 'nonsense', other.approval.approvalId]) {
      const refused = await chat.person.decide(
        chat.id,
        { ...chat.approval, approvalId },
        'approve',
      );
      expect(refusalOf(refused)).toBe('404 assistant-approval-not-found');
    }
    expect(send.runs).toEqual([]);
  });

  it('names expiry before a wrong hash or a wrong edit, the second time too', async () => {
    const chat = await bench.call(send.with());
    await bench.ageProposals(chat);
    const wrong = { ...WRONG_HASH, arguments: { text: 7 } };
    expect(refusalOf(await chat.approve(wrong))).toBe('409 assistant-approval-expired');
    expect(refusalOf(await chat.reject())).toBe('409 assistant-approval-expired');
    expect(await chat.statuses()).toEqual(EXPIRED);
  });

  it('names an earlier decision before a wrong hash, also once the time has passed', async () => {
    const chat = await bench.call(send.with());
    await chat.reject();
    await bench.ageProposals(chat);
    expect(refusalOf(await chat.approve(WRONG_HASH))).toBe('409 assistant-approval-not-pending');
  });

  it('needs the right hash, to reject as well, and leaves the proposal pending without', async () => {
    const chat = await bench.call(send.with());
    for (const refused of [await chat.approve(WRONG_HASH), await chat.reject(WRONG_HASH)])
      expect(refusalOf(refused)).toBe('409 assistant-proposal-hash-mismatch');
    expect(await chat.statuses()).toEqual(WAITING);
  });

  it.each([
    [{ decision: 'maybe' }, 'decision'],
    [{ expectedProposalHash: undefined }, 'expectedProposalHash'],
    [{ reason: 7 }, 'reason'],
    [{ arguments: [] }, 'arguments'],
  ])('is bad input with %j', async (fields, field) => {
    const chat = await bench.call(send.with());
    const refused = await chat.approve(fields);
    expect(refusalOf(refused)).toBe('400 assistant-validation');
    expect(Object.keys(refused.body.errors)).toEqual([field]);
    expect(await chat.statuses()).toEqual(WAITING);
  });

  it.each([[{ reason: 'a\0b\ud800' }], [{ reason: null, arguments: null }]])(
    'can reject with %j',
    async (fields) => {
      const chat = await bench.call(send.with());
      expect((await chat.reject(fields)).outcome?.status).toBe('completed');
    },
  );

  it('counts once when two nodes take it together, and the losers leave no trace', async () => {
    const there = bench.person.on(await bench.addNode());
    const chat = await bench.call(send.with());
    const answers = await Promise.all(
      [chat, chat.as(there), chat, chat.as(there)].map((seen) => seen.approve()),
    );
    expect(answers.filter(({ status }) => status !== 200).map(refusalOf)).toEqual(
      Array(3).fill('409 assistant-approval-not-pending'),
    );
    expect([send.runs.length, bench.requests.length]).toEqual([1, 2]);
    const types = await bench.auditTypes(chat);
    expect(types).toEqual([...new Set(types)]);
    expect(
      await bench.database.query('SELECT tool_calls FROM nhai.daily_budgets WHERE actor_id = $1', [
        bench.person.id,
      ]),
    ).toEqual([{ tool_calls: 1 }]);
  });

  it('that races a rejection and a cancel runs the call only if it won', async () => {
    const there = bench.person.on(await bench.addNode());
    for (let round = 0; round < 6; round++) {
      send.reset();
      const chat = await bench.call(send.with());
      const rival = round % 2 ? chat.as(there).reject : chat.as(there).cancel;
      const [approved] = await Promise.all([chat.approve(), rival()]);
      const lost = round % 2 ? 'rejected' : 'withdrawn';
      const hasWon = approved.status === 200;
      expect(await chat.statuses()).toMatchObject({
        chat: 'idle',
        approvals: [hasWon ? 'executed' : lost],
      });
      expect(send.runs).toHaveLength(hasWon ? 1 : 0);
    }
  });
});

describe('Arguments that were altered in the database', () => {
  it.each([[['proposals']], [['tool_calls']], [['proposals', 'tool_calls']]])(
    'never run when they were altered in %j',
    async (tables) => {
      const chat = await bench.call(send.with({ text: 'shown' }));
      for (const table of tables) {
        await bench.database.query(
          `UPDATE nhai.${table} SET arguments = '{"text":"altered"}' WHERE conversation_id = $1`,
          [chat.id],
        );
      }
      await chat.approve();
      expect(send.inputs).not.toContainEqual({ text: 'altered' });
      expect((await chat.reload()).status).toBe('idle');
    },
  );

  it('never reach another tool', async () => {
    const chat = await bench.call(send.with({ text: 'shown' }));
    await bench.database.query(
      'UPDATE nhai.tool_calls SET tool_id = $2 WHERE conversation_id = $1',
      [chat.id, label.id],
    );
    await chat.approve();
    expect(label.runs).toEqual([]);
    expect((await chat.statuses()).approvals).toEqual(['execution-failed']);
  });
});

describe('Expiry', () => {
  it('frees the chat for the next message without maintenance', async () => {
    const chat = await bench.call(send.with());
    await bench.ageProposals(chat);
    expect((await chat.send()).outcome.status).toBe('completed');
    expect(await chat.statuses()).toEqual(EXPIRED);
  });

  it('is judged when the decision is stored, not when it arrives', async () => {
    const chat = await bench.call(send.with());
    send.authorize = () => bench.ageProposals(chat).then(() => true);
    const refused = await chat.approve({ arguments: { text: 'late' } });
    expect(refusalOf(refused)).toBe('409 assistant-approval-expired');
    expect(send.runs).toEqual([]);
  });

  // Last, because it leaves this node's clock ahead of any other's.
  it('comes after a quarter of an hour, through maintenance and with no model call', async () => {
    const chat = await bench.call(send.with());
    await bench.host.clock.advance(13 * MINUTE);
    expect(await chat.statuses()).toEqual(WAITING);
    await bench.host.clock.advance(2 * MINUTE);
    expect(await chat.statuses()).toEqual(EXPIRED);
    expect((await chat.reload()).pendingApproval).toBeNull();
    expect(refusalOf(await chat.approve())).toBe('409 assistant-approval-expired');
    expect([send.runs.length, bench.requests.length]).toEqual([0, 1]);
  });
});
