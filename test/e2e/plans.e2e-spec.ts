import { randomUUID } from 'node:crypto';
import { HttpAgent } from '@ag-ui/client';
import { ApproverDirectory, AssistantPrivacy } from 'nest-assistant';
import { eventually } from '../support/wait.js';
import { shownBy, useAccounts } from './fixtures/accounts.js';
import { decide, refusal } from './fixtures/office.js';

const REJECTED = 'assistant-approval-rejected';
const STALE = 'assistant-approval-stale';
const idsOf = ({ steps }) => steps.map(({ invocationId }) => invocationId);

const bank = useAccounts({ limits: { maxToolCallsPerTurn: 4, dailyToolCallBudgetPerActor: 120 } });
let some;
beforeEach(async () => {
  some = await bank.open();
});
const three = () => [some.add(0, 1), some.add(1, 2), some.add(2, 3)];

describe('in a chat', () => {
  it('is one proposal, runs in order on one approval, and gives each call its own result', async () => {
    const calls = [some.add(0, 1), some.add(0, 2), some.call('rename', 1, { name: 'New' })];
    const { chat, turn } = await some.ask(calls);
    expect(turn.all('approval.required')).toHaveLength(1);
    expect(turn.approval.steps).toMatchObject(
      calls.map(({ tool, input }) => ({
        toolId: tool,
        arguments: JSON.parse(JSON.stringify(input)),
      })),
    );
    expect(shownBy(turn.approval)).toEqual(['100>101', '101>103', 'Old>New']);
    expect(await some.balances()).toEqual([100, 100, 100]);
    expect((await some.lead.conversation(chat)).pendingApproval.steps).toEqual(turn.approval.steps);

    const decisions = await Promise.all(
      [1, 2, 3].map(() => some.lead.decide(chat, turn.approval, 'approve')),
    );
    expect(decisions.filter(({ status }) => status === 200)).toHaveLength(1);
    expect([await some.balances(), await some.names()]).toEqual([
      [103, 100, 100],
      ['Old', 'New', 'Old'],
    ]);
    expect(bank.requests.at(-1).results).toMatchObject([
      { data: { balance: 101 } },
      { data: { balance: 103 } },
      { success: true },
    ]);
    const { messages } = await some.lead.conversation(chat);
    const shown = messages.flatMap(({ parts }) => parts).filter(({ type }) => type === 'tool-call');
    expect(shown.map(({ toolId, status }) => [toolId, status])).toEqual(
      calls.map(({ tool }) => [tool, 'succeeded']),
    );

    await some.lead.send(chat, 'What did you do?');
    expect(JSON.stringify(bank.requests.at(-1))).not.toContain('assistant.plan');
  });

  it('is not made for an agent without plans, across a read, or of one change', async () => {
    for (const [calls, agentId] of [
      [three(), 'stepwise'],
      [[some.add(0, 1), some.call('read', 0), some.add(1, 1)], 'helper'],
    ] as const) {
      const { turn } = await some.ask(calls, { agentId });
      expect(turn.approval.toolId).toBe('accounts.add');
      expect(turn.approval.steps).toBeUndefined();
    }
  });

  it('changes nothing when its last step fails, or has gone stale', async () => {
    const failing = await some.ask(three());
    bank.hooks.onAdd = (cents) => {
      if (cents === 3) throw new Error('The ledger is away.');
    };
    await some.lead.decide(failing.chat, failing.turn.approval, 'approve');
    expect(bank.codes()).toEqual(Array(3).fill('ai-tool-failed'));
    await some.becomes(failing.turn.approval, 'execution-failed');
    delete bank.hooks.onAdd;

    const { chat, turn } = await some.ask(three());
    await some.set(2, 7);
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(bank.codes()).toEqual(Array(3).fill(STALE));
    await some.becomes(turn.approval, 'stale');
    expect(await some.balances()).toEqual([100, 100, 7]);
  });

  it('shows no value that a step without a rehearsal may change, and runs', async () => {
    const { chat, turn } = await some.ask([some.call('reset', 0), some.add(0, 1)]);
    expect(turn.approval.steps[1]).toMatchObject({
      dependsOnEarlierStep: true,
      changes: [{ fields: [{ before: '?', after: '?' }] }],
    });
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(bank.codes()).toEqual(['ok', 'ok']);
    expect(await some.balances()).toEqual([1, 100, 100]);
  });

  it('shows no number that was worked out without an earlier step', async () => {
    const fund = (at, cents, to?) => some.call('fund', at, { cents, to });
    await some.set(2, 0);
    for (const [calls, shown] of [
      [
        [fund(0, 10), fund(0, 20)],
        ['100>110', '110>?'],
      ],
      [
        [fund(0, 10, some.ids[1]), fund(1, 20)],
        ['100>110', '?>?'],
      ],
      [
        [fund(2, 50), some.add(2, 7)],
        ['0>50', '?>?'],
      ],
    ]) {
      const { chat, turn } = await some.ask(calls);
      expect(shownBy(turn.approval)).toEqual(shown);
      expect(turn.approval.steps[1].dependsOnEarlierStep).toBe(true);
      await some.lead.decide(chat, turn.approval, 'approve');
    }
    expect(await some.balances()).toEqual([130, 130, 57]);
  });

  it('is stale if steps that seemed to be apart change the same value', async () => {
    bank.hooks.poolId = some.ids[2];
    const { chat, turn } = await some.ask([0, 1].map((at) => some.call('fund', at, { cents: 5 })));
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(bank.codes()).toEqual([STALE, STALE]);
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('is not proposed if one step is refused or fails its rehearsal, and the model learns which', async () => {
    const invalid = await some.ask([some.add(0, 1), some.add(1, 'many')]);
    expect(bank.codes()).toEqual(['ai-tool-failed', 'ai-tool-invalid-arguments']);
    const overdrawn = await some.ask([some.add(0, -60), some.add(0, -60)]);
    expect(bank.requests.at(-1).results.map(({ message }) => message)).toEqual([
      expect.stringContaining('another step'),
      'The balance is too low.',
    ]);
    expect([invalid.turn.approval, overdrawn.turn.approval]).toEqual([undefined, undefined]);
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('tells every call of a rejection, and does not run when a right is lost meanwhile', async () => {
    const rejected = await some.ask(three());
    await some.lead.decide(rejected.chat, rejected.turn.approval, 'reject', { reason: 'Not now.' });
    expect(bank.codes()).toEqual(Array(3).fill(REJECTED));

    const { chat, turn } = await some.ask(three());
    bank.roles.get(some.ids[2])![some.lead.id] = 'reader';
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(bank.codes()).not.toContain('ok');
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('ends all its steps when the turn is stopped', async () => {
    const { chat, turn } = await some.ask(three());
    await some.lead.client.cancel(chat);
    const { messages } = await some.lead.conversation(chat);
    const calls = messages.flatMap(({ parts }) => parts).filter(({ type }) => type === 'tool-call');
    expect(calls.map(({ status }) => status)).toEqual(Array(3).fill('not-executed'));
    expect((await some.lead.decide(chat, turn.approval, 'approve')).status).toBe(409);
  });

  it('counts once against the turn, by its steps against the day, and has at most 100', async () => {
    const many = (count) => Array.from({ length: count }, () => some.add(0, 1));
    expect((await some.ask(many(101))).turn.approval).toBeUndefined();
    expect(bank.requests.at(-1).results[100].message).toContain('at most 100 steps');

    const { chat, turn } = await some.ask(many(100));
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(await some.balances()).toEqual([200, 100, 100]);

    expect((await some.ask(many(21))).turn.approval).toBeUndefined();
    expect(new Set(bank.codes())).toEqual(new Set(['assistant-budget-exhausted']));
    expect((await some.ask(many(20))).turn.approval.steps).toHaveLength(20);
  });
});

describe('leaving steps out', () => {
  it('runs the others, also when what was left out has changed', async () => {
    const { chat, turn } = await some.ask(three());
    await some.set(1, 7);
    await some.lead.decide(chat, turn.approval, 'approve', { skip: [idsOf(turn.approval)[1]] });
    expect(await some.balances()).toEqual([101, 7, 103]);
    expect(bank.codes()).toEqual(['ok', REJECTED, 'ok']);
    await some.becomes(turn.approval, 'superseded');
  });

  it('runs the others when what was left out can no longer be done', async () => {
    const { chat, turn } = await some.ask([some.add(0, -50), some.add(1, 2)]);
    await some.set(0, 7);
    await some.lead.decide(chat, turn.approval, 'approve', { skip: [idsOf(turn.approval)[0]] });
    expect(await some.balances()).toEqual([7, 102, 100]);
  });

  it('is refused if another step would then do something that was not shown', async () => {
    bank.hooks.onAdd = (cents, { tx }) =>
      cents === 1 &&
      tx.query('DELETE FROM accounts WHERE id = $1 AND balance = 100', [some.ids[0]]);
    const { chat, turn } = await some.ask([some.add(0, 50), some.add(1, 1)]);
    const skip = [idsOf(turn.approval)[0]];
    expect(await some.lead.decide(chat, turn.approval, 'approve', { skip })).toMatchObject(
      refusal(400, 'assistant-validation'),
    );
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('goes by the rows that a step writes, and not by their names', async () => {
    bank.hooks.ids = some.ids;
    const { chat, turn } = await some.ask([1, 2].map((round) => some.call('levy', 0, { round })));
    const skip = [idsOf(turn.approval)[0]];
    expect((await some.lead.decide(chat, turn.approval, 'approve', { skip })).status).toBe(400);
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('is no way round a step that has gone stale', async () => {
    const { chat, turn } = await some.ask(three());
    await some.set(2, 7);
    await some.lead.decide(chat, turn.approval, 'approve', { skip: [idsOf(turn.approval)[0]] });
    expect(await some.balances()).toEqual([100, 100, 7]);
    expect(bank.codes()).toEqual([REJECTED, STALE, STALE]);
  });

  it('is refused for a stranger, for all, with a rejection, and if the rest cannot run', async () => {
    const { chat, turn } = await some.ask([some.add(0, 50), some.add(0, -150)]);
    const ids = idsOf(turn.approval);
    for (const [decision, fields] of [
      ['approve', { skip: [randomUUID()] }],
      ['approve', { skip: ids }],
      ['approve', { skip: [ids[0]] }],
      ['approve', { arguments: { steps: [] } }],
      ['reject', { skip: [ids[1]] }],
    ] as const)
      expect(await some.lead.decide(chat, turn.approval, decision, fields)).toMatchObject(
        refusal(400, 'assistant-validation'),
      );
    await some.lead.decide(chat, turn.approval, 'approve');
    expect(await some.balances()).toEqual([0, 100, 100]);
  });
});

describe('its policy', () => {
  it('splits a row where the policy changes', async () => {
    const strict = [some.add(1, 2, 'four-eyes'), some.add(1, 3, 'four-eyes')];
    const { chat, turn } = await some.ask([some.add(0, 1), some.add(2, 1), ...strict]);
    expect(turn.approval.steps).toHaveLength(2);
    const { approval } = await some.lead.decide(chat, turn.approval, 'approve');
    expect(await some.balances()).toEqual([101, 100, 101]);
    expect(bank.requests.at(-1).results.slice(2)).toMatchObject(
      Array(2).fill({ data: { status: 'awaiting-approval' } }),
    );

    expect(await decide(some.lead, approval)).toMatchObject({ status: 403 });
    await decide(some.deputy, approval);
    await some.becomes(approval, 'executed');
    expect(await some.balances()).toEqual([101, 105, 101]);
  });

  it('is chosen with the whole plan in view, and stays when steps are left out', async () => {
    bank.hooks.select = ({ plan = [] }) =>
      plan.reduce((sum, step) => sum + step.arguments.cents, 0) > 50 ? 'two' : undefined;
    const { turn } = await some.ask([some.add(0, 30), some.add(0, 30)]);
    const { body } = await decide(some.deputy, turn.approval, 'approve', {
      skip: [idsOf(turn.approval)[1]],
    });
    expect(body).toMatchObject({ status: 'pending', steps: [{ arguments: { cents: 30 } }] });
    await decide(some.lead, body);
    await some.becomes(body, 'executed');
    expect(await some.balances()).toEqual([130, 100, 100]);
  });

  it('is not weakened by editing a change that was split off', async () => {
    bank.hooks.select = ({ plan = [], arguments: { cents } }) =>
      plan.length > 1 && cents > 20 ? 'two' : undefined;
    const { turn } = await some.ask([some.add(0, 30), some.add(1, 10)]);
    expect(turn.approval.steps).toBeUndefined();
    const edit = { arguments: some.add(0, 31).input };
    expect(await decide(some.lead, turn.approval, 'approve', edit)).toMatchObject({ status: 400 });
    await some.becomes(turn.approval, 'pending');
  });

  it('does not have a step proposed again while it is open', async () => {
    const step = (cents) => some.add(0, cents, 'four-eyes');
    const OPEN = 'assistant-proposal-already-open';
    const { chat } = await some.ask([step(1), step(2)]);
    for (const [calls, codes] of [
      [[step(2)], [OPEN]],
      [
        [step(3), step(1)],
        ['ai-tool-failed', OPEN],
      ],
    ]) {
      bank.replies.push({ calls });
      expect((await some.lead.send(chat)).approval).toBeUndefined();
      expect(bank.codes()).toEqual(codes);
    }
  });

  it('shows a guard every step', async () => {
    bank.hooks.allows = (proposal) => proposal.plan.length === 3 && proposal.arguments.cents < 3;
    const { chat, turn } = await some.ask(three());
    expect((await some.lead.decide(chat, turn.approval, 'approve')).status).toBe(403);
    expect(await some.balances()).toEqual([100, 100, 100]);
  });
});

describe('over several subjects, when others decide', () => {
  const transfer = (policy = 'four-eyes') => [some.add(0, -40, policy), some.add(1, 40, policy)];
  const inboxOf = async (person, query = {}) =>
    (await person.client.approvals.inbox(query)).items.map(({ approvalId }) => approvalId);
  const withRoles = (...roles) => {
    const person = bank.person();
    for (const [at, role] of roles.entries()) bank.roles.get(some.ids[at])![person.id] = role;
    return person;
  };

  it('is one proposal, which takes the role on every subject', async () => {
    const [onFirst, onSecond] = [withRoles('approver'), withRoles(undefined, 'approver')];
    const lower = withRoles('approver', 'participant');
    const { approval } = (await some.ask(transfer())).turn;
    expect(shownBy(approval)).toEqual(['100>60', '100>140']);
    expect(await bank.host.app.get(ApproverDirectory).list(approval.approvalId)).toEqual({
      actorIds: [some.deputy.id],
      isComplete: true,
    });
    for (const person of [onFirst, onSecond, lower]) {
      expect(await decide(person, approval)).toMatchObject({ status: 404 });
      expect(await inboxOf(person)).toEqual([]);
    }

    expect(await inboxOf(some.deputy)).toEqual([approval.approvalId]);
    await decide(some.deputy, approval);
    expect(await some.becomes(approval, 'executed')).toMatchObject({ subjectId: null });
    expect(await some.balances()).toEqual([60, 140, 100]);
    expect(await inboxOf(some.deputy, { status: 'decided' })).toEqual([approval.approvalId]);
    const beyond = { status: 'decided', page: 9 } as const;
    expect((await onFirst.client.approvals.inbox(beyond)).total).toBe(0);

    await expect(onFirst.client.approvals.undo(approval.approvalId)).rejects.toMatchObject({
      status: 404,
    });
    const undo = await some.deputy.client.approvals.undo(approval.approvalId);
    expect(await decide(onSecond, undo)).toMatchObject({ status: 404 });
    await decide(some.lead, undo);
    await some.becomes(undo, 'executed');
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('tells of a step that was left out only those who may see its subject', async () => {
    const onFirst = withRoles('approver');
    const { approval } = (await some.ask(transfer())).turn;
    const { body } = await decide(some.deputy, approval, 'approve', { skip: [idsOf(approval)[1]] });
    const skippedFor = async ({ client }) =>
      (await client.approvals.get(body.approvalId)).history[1].skipped;
    expect(await Promise.all([some.lead, onFirst].map(skippedFor))).toEqual([
      ['Add 40'],
      ['Accounts: add'],
    ]);
  });

  it('is listed and counted under each of its subjects', async () => {
    const { approval } = (await some.ask(transfer())).turn;
    const under = (subjectId) => inboxOf(some.deputy, { subjectType: 'account', subjectId });
    expect(await Promise.all(some.ids.map(under))).toEqual([
      [approval.approvalId],
      [approval.approvalId],
      [],
    ]);
    const summaries = await some.deputy.client.subjects.summarize('account', some.ids);
    expect(summaries.map(({ decidable }) => decidable)).toEqual([1, 1, 0]);
  });

  it('is not for its asker alone if they approve on only one of the subjects', async () => {
    const asker = withRoles('approver', 'participant');
    const { approval } = (await some.ask(transfer('inline'), { by: asker })).turn;
    expect(approval.mode).toBe('deferred');
    expect(await decide(asker, approval)).toMatchObject({ status: 403 });
    expect(await some.balances()).toEqual([100, 100, 100]);
  });

  it('cannot be decided by someone who has lost one of the roles', async () => {
    const { approval } = (await some.ask(transfer())).turn;
    delete bank.roles.get(some.ids[1])![some.deputy.id];
    expect(await decide(some.deputy, approval)).toMatchObject({ status: 404 });
    expect(await inboxOf(some.deputy)).toEqual([]);
  });

  it('is not proposed if nobody may approve on all of them, and the model learns why', async () => {
    bank.roles.get(some.ids[1])![some.deputy.id] = 'reader';
    withRoles(undefined, 'approver');
    const { turn } = await some.ask(transfer());
    expect(turn.approval).toBeUndefined();
    expect(bank.requests.at(-1).results).toMatchObject(
      Array(2).fill({ message: expect.stringContaining('one object at a time') }),
    );
  });
});

describe('in a run', () => {
  it('waits in the inbox, and hides a step from a reader who may not see its tool', async () => {
    const plan = await some.run([some.add(0, 1), some.call('audit', 0), some.add(0, 2)], some.lead);
    expect(plan.steps).toHaveLength(3);
    const { steps } = await some.reader.client.approvals.get(plan.approvalId);
    expect(steps.map((step) => step.arguments?.cents ?? step.arguments)).toEqual([1, null, 2]);
    expect((await some.deputy.client.approvals.inbox()).items).toMatchObject([
      { approvalId: plan.approvalId },
    ]);
    await Promise.all([decide(some.deputy, plan), decide(some.lead, plan)]);
    await some.becomes(plan, 'executed');
    expect(await some.balances()).toEqual([103, 100, 100]);
  });

  it('goes on with a result for each call, if it waited for the decision', async () => {
    const plan = await some.run([1, 2, 4].map((cents) => some.add(0, cents, 'inline')));
    await decide(some.deputy, plan, 'approve', { skip: [idsOf(plan)[0]] });
    await eventually(() => expect(bank.codes()).toEqual([REJECTED, 'ok', 'ok']));
    expect(await some.balances()).toEqual([106, 100, 100]);
  });
});

it('does not let an edit overwrite what a colleague sets while it is checked', async () => {
  const { chat, turn } = await some.ask([some.add(0, 1)], { agentId: 'stepwise' });
  bank.hooks.select = async () => void (await some.set(0, 7));
  await some.lead.decide(chat, turn.approval, 'approve', { arguments: some.add(0, 2).input });
  expect(bank.codes()).toEqual([STALE]);
  expect(await some.balances()).toEqual([7, 100, 100]);
});

it('is one interrupt over AG-UI, whose answer may leave steps out', async () => {
  const headers = { authorization: `Bearer ${some.lead.token}` };
  const front = new HttpAgent({ url: `${some.lead.baseUrl}/ag-ui/helper`, headers });
  const run = async (parameters = {}) => {
    const events: any[] = [];
    await front.runAgent(parameters, { onEvent: ({ event }) => void events.push(event) });
    return events;
  };
  bank.replies.push({ calls: three() });
  front.addMessage({ id: randomUUID(), role: 'user', content: 'Change them.' });
  const { interrupts } = (await run()).at(-1).outcome;
  expect(interrupts).toHaveLength(1);
  const ids = idsOf(interrupts[0].metadata.approval);
  const payload = { approved: true, skip: [ids[0]] };
  const events = await run({
    resume: [{ interruptId: interrupts[0].id, status: 'resolved', payload }],
  });
  const results = events.filter(({ type }) => type === 'TOOL_CALL_RESULT');
  expect(results.map(({ toolCallId }) => toolCallId).sort()).toEqual(ids.toSorted());
  expect(await some.balances()).toEqual([100, 102, 103]);
});

it('goes with the subject of any of its steps, when that is erased', async () => {
  const { chat, turn } = await some.ask([some.add(0, 1), some.call('rename', 1, { name: 'Zed' })]);
  await some.lead.decide(chat, turn.approval, 'approve');
  await bank.host.app
    .get(AssistantPrivacy)
    .eraseSubject({ type: 'account', id: some.ids[1] }, { tenantId: null });
  for (const table of ['proposals', 'tool_calls'])
    expect(
      await bank.host.database.query(`SELECT FROM nhai.${table} t WHERE t::text LIKE '%Zed%'`),
    ).toEqual([]);
  expect((await some.lead.conversation(chat)).messages).toHaveLength(2);
});
