import { ApiProperty } from '@nestjs/swagger';
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { jest } from '@jest/globals';
import { Body, Controller, Injectable, Param, Put } from '@nestjs/common';
import {
  ActorDirectory,
  AgentRuns,
  AssistantPrivacy,
  defineAgent,
  defineEvent,
  defineTool,
  NotificationSink,
  onEvent,
  onSchedule,
  onWebhook,
  Presents,
  RouteTool,
  SubjectType,
  Tool,
  ToolError,
  Undoes,
} from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import pg from 'pg';
import { z } from 'zod';
import { type Host, startHost } from '../support/host.js';
import { eventually } from '../support/wait.js';
import { decide } from './fixtures/office.js';

const POLICIES = {
  others: { id: 'others', fourEyes: true },
  two: { id: 'two', quorum: 2 },
  rises: { id: 'rises', quorum: 2, lifetimeMs: 60_000, escalateTo: { id: 'risen' } },
  brief: { id: 'brief', lifetimeMs: 60_000 },
};
const STATES = {
  en: { open: 'Open', 'on-hold': 'Waiting' },
  nl: { open: 'Open', 'on-hold': 'Gepauzeerd' },
};
const siteOf = ({ site }) => ({ type: 'site', id: site });
const tool = (name, settings = {}) =>
  defineTool({
    id: `sites.${name}`,
    displayName: { en: `Do ${name}`, nl: `Doe ${name}` },
    description: 'For the tests.',
    input: z.object({
      site: z.uuid(),
      state: z.enum(['open', 'on-hold']).default('open'),
      dueCount: z.number().int().max(5).default(5),
      remark: z.string().optional(),
      policy: z.string().optional(),
    }),
    effect: 'mutation',
    subject: siteOf,
    allowAgentGrant: true,
    approvalPolicy: ({ policy }) => POLICIES[policy!],
    ...settings,
  });
const [change, mark, plain] = [
  tool('change'),
  tool('mark', { execution: 'transactional' }),
  tool('plain'),
];
const secret = tool('secret', { classification: 'confidential' });
const nameless = tool('nameless', { displayName: undefined });
const guarded = tool('guarded', { policy: 'surveyors' });
const SECRET = 'what-the-gauge-signs-its-readings-with';
const flooded = defineEvent({
  id: 'flooded',
  payload: z.object({ site: z.string() }),
  subject: siteOf,
});

const roles = new Map<string, Record<string, string>>();
const faults: string[] = [];

/** It knows no names, so those that are shown come from what people did. */
@Injectable()
@ActorDirectory()
class Staff {
  find(id) {
    return { id, permissions: ['assistant'] };
  }
}

@Injectable()
@NotificationSink()
class Notices {
  all: any[] = [];
  receive(notification) {
    this.all.push(notification);
  }
}

/** It has no `members`. */
@Injectable()
@SubjectType('site')
class Sites {
  async load(ids) {
    return ids.filter((id) => roles.has(id)).map((id) => ({ id, displayName: 'North site' }));
  }
  async roles(actor, sites) {
    const held = sites.map(({ id }) => [id, roles.get(id)![actor.id]]);
    return new Map<string, any>(held.filter(([, role]) => role));
  }
  @Tool(change) change() {
    if (faults.length > 0) throw new ToolError(faults.shift()!, 'The site is closed.');
  }
  @Tool(mark) mark() {}
  @Undoes(mark) unmark() {}
  @Tool(plain) plain() {}
  @Tool(secret) secret() {}
  @Tool(guarded) guarded() {
    throw new ToolError('site-closed', 'The site is closed.');
  }
  @Tool(nameless) nameless() {}
  @Presents(nameless) presentNameless() {
    return { toolDisplayName: 'Fence it off', summary: 'All round.', fields: [] };
  }
  @Presents(change) present({ state, dueCount, remark }, { locale, target }) {
    const labels =
      locale === 'nl'
        ? ['Locatie', 'Toestand', 'Aantal', 'Noot']
        : ['Place', 'New state', 'Number', 'Note'];
    const values = [target.displayName, STATES[locale][state], `${dueCount} ×`, remark];
    const fields = labels.map((label, at) => ({ label, value: values[at] }));
    return {
      toolDisplayName: 'Other',
      summary: 'Change it.',
      fields: fields.filter(({ value }) => value),
    };
  }
  @Presents(mark) presentMark({ state }, { locale }) {
    return { toolDisplayName: 'Mark', summary: `Mark it as ${STATES[locale][state]}.`, fields: [] };
  }
}

/** The subjects of the schedule. */
@Injectable()
class DueSites {
  ids: string[] = [];
  list() {
    return this.ids.map((id) => ({ type: 'site', id, tenantId: null }));
  }
}

class Gate {
  @ApiProperty({ enum: ['left-open', 'locked'], title: 'Position' }) state: string;
  @ApiProperty({ type: () => Gate, required: false }) inner?: object;
}
class Layout {
  @ApiProperty({ type: Gate }) mainGate: Gate;
  @ApiProperty({ type: [Gate] }) sideGates: Gate[];
}

@Controller('layouts')
class LayoutsController {
  @Put(':id')
  @RouteTool({ subject: ({ params }) => ({ type: 'site', id: params.id }) })
  save(@Param('id') _id: string, @Body() _layout: Layout) {}
}

const inRequest = new AsyncLocalStorage<boolean>();
const replies: any[] = [];
let host: Host;

function nextReply(request) {
  const reply = replies.shift() ?? 'Done.';
  return typeof reply === 'function' ? reply(request) : reply;
}

beforeAll(async () => {
  const agent = (id, settings = {}) =>
    defineAgent({ id, version: 1, instructions: 'Help.', tools: ['sites.*'], ...settings });
  const run = {
    worksOn: ['site'],
    grants: [change, mark, plain, secret, guarded].map((each) => ({ tool: each })),
    handOffTo: ['relief'],
    consultations: [{ subjectType: 'site', routes: ['asker-decides', 'subject-agent-rights'] }],
    triggers: [
      onEvent(flooded, { id: 'on-flood', message: () => 'It is flooded.' }),
      onWebhook({
        id: 'gauge',
        secret: SECRET,
        body: z.object({ site: z.string() }),
        subject: siteOf,
        message: 'The water rises.',
      }),
      // Half a day away, so that it comes round only when a test moves the clock.
      onSchedule({
        id: 'rounds',
        cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`,
        timeZone: 'UTC',
        subjects: DueSites,
        message: 'Do the rounds.',
      }),
    ],
  };
  host = await startHost({
    controllers: [LayoutsController],
    providers: [Sites, DueSites, Staff, Notices],
    model: new ScriptedModel().script(...Array(500).fill(nextReply)),
    options: {
      agents: [
        agent('helper', { tools: ['sites.*', 'api.*', 'assistant.consult.*'] }),
        agent('planner', { plans: true }),
        agent('keeper', { run }),
        agent('relief', { run: { worksOn: ['site'], grants: run.grants } }),
      ],
      policies: { surveyors: ({ claims }) => claims.trade === 'surveyor' },
      routeTools: [LayoutsController],
      locales: ['en', 'nl'],
    },
    configure: (app) => app.use((_request, _response, next) => inRequest.run(true, next)),
  });
});
afterAll(() => host.close());

function newSite() {
  const id = randomUUID();
  const [reader, member, lead, deputy] = ['Reader', 'Member', 'Lead', 'Deputy'].map((name) =>
    host.person({ name }),
  );
  const held = {
    [reader.id]: 'reader',
    [member.id]: 'participant',
    [lead.id]: 'approver',
    [deputy.id]: 'approver',
  };
  roles.set(id, held);
  const script = (input = {}, name = 'change') =>
    replies.push({
      text: 'It needs this.',
      calls: [{ tool: `sites.${name}`, input: { site: id, ...input } }],
    });
  const proposalOf = ({ conversationId, runId }: any) =>
    eventually(async () => {
      const { items } = await lead.client.threads.runs(conversationId);
      expect(items[0].status).toBe('completed');
      const proposals = await lead.client.threads.proposals(conversationId);
      return proposals.items.find((each) => each.runId === runId)!;
    });
  return {
    ...{ id, held, reader, member, lead, deputy, script, proposalOf },
    /** The one proposal that waits for the site's approvers. */
    waiting: () =>
      eventually(async () => {
        const { items } = await lead.client.approvals.inbox();
        expect(items).toHaveLength(1);
        return items[0];
      }),
    /** The asker's chat asks the keeper, who proposes a change. */
    consult(asker = deputy) {
      const input = { subjectId: id, question: 'What now?' };
      replies.push({ calls: [{ tool: 'assistant.consult.keeper.site', input }] });
      script();
      return asker.ask();
    },
    async propose(input?, name?) {
      script(input, name);
      const key = { agentId: 'keeper', subjectType: 'site', subjectId: id };
      return proposalOf(await member.client.threads.start({ ...key, message: 'Look at it.' }));
    },
    becomes: ({ approvalId }, status) =>
      eventually(async () => {
        const proposal = await lead.client.approvals.get(approvalId);
        expect(proposal.status).toBe(status);
        return proposal;
      }),
  };
}

const linesOf = ({ history }) =>
  history.map(({ type, actorName, reason }) => [type, actorName, reason].filter(Boolean).join(' '));
const storedReasonsOf = (...ids) =>
  host.database.query(
    'SELECT reason FROM nhai.proposal_events WHERE approval_id = ANY ($1) AND reason IS NOT NULL',
    [ids],
  );
const inDutch = async (person, path) => (await person.get(path, { 'accept-language': 'nl' })).body;
const decidedFor = async (person, query = {}) => {
  const { items, total } = await person.client.approvals.inbox({ status: 'decided', ...query });
  return [items.map(({ approvalId }) => approvalId), total];
};

test('it says who asked, who rejected it and why, and an erasure takes the name and the words', async () => {
  const { propose, member, lead, deputy, reader } = newSite();
  const proposal = await propose();
  await decide(deputy, proposal, 'reject', { reason: 'Not now.' });
  await lead.client.approvals.giveFeedback(proposal.approvalId, {
    category: 'not-now',
    text: 'Too early.',
  });

  const told = await reader.client.approvals.get(proposal.approvalId);
  expect(told).toMatchObject({
    initiators: [{ id: member.id, name: 'Member' }],
    cause: { type: 'message', name: null, text: 'Look at it.' },
    decisions: [{ actorId: deputy.id, actorName: 'Deputy' }],
    agentReason: 'It needs this.',
    editedBy: null,
  });
  expect(linesOf(told)).toEqual([
    'proposed',
    'rejected Deputy Not now.',
    'feedback Lead Too early.',
  ]);

  const admin = host.person({ permissions: ['assistant', 'admin'] });
  const { items: said } = await inDutch(admin, 'admin/agents/keeper/feedback');
  const onIt = said.filter(({ approvalId }) => approvalId === told.approvalId);
  expect(onIt.sort((a, b) => a.actorName.localeCompare(b.actorName))).toMatchObject([
    { actorName: 'Deputy', reason: 'Not now.', category: null },
    { actorName: 'Lead', displayName: 'Doe change' },
  ]);

  await host.app.get(AssistantPrivacy).eraseActor(deputy.id, { tenantId: null });
  expect(linesOf(await reader.client.approvals.get(proposal.approvalId))[1]).toBe(
    `rejected ${deputy.id}`,
  );
});

test('it names the event that set it off, and its tool in the language of the reader', async () => {
  const { id, script, proposalOf, lead } = newSite();
  script({}, 'plain');
  const [receipt] = await host.app.get(AgentRuns).publish(flooded({ site: id }));
  expect(await inDutch(lead, `approvals/${(await proposalOf(receipt)).approvalId}`)).toMatchObject({
    displayName: 'Doe plain',
    presentation: null,
    initiators: [],
    cause: { type: 'event', name: 'on-flood', text: 'It is flooded.' },
  });
});

test('it names the webhook that set it off', async () => {
  const { id, script, proposalOf, lead } = newSite();
  script();
  const receipt = await lead.client.triggers.deliver('gauge', {
    secret: SECRET,
    body: { site: id },
  });
  expect(await proposalOf(receipt)).toMatchObject({
    initiators: [],
    cause: { type: 'webhook', name: 'gauge', text: 'The water rises.' },
  });
});

test('after a hand-off it names the agent that handed over, and the person who began', async () => {
  const { id, script, waiting, member } = newSite();
  replies.push({ calls: [{ tool: 'assistant.handoff.relief', input: { message: 'Yours.' } }] });
  // The two runs go on side by side, and only the second may propose.
  script();
  const proposing = replies.pop();
  const byAgent = (request) =>
    request.offers('assistant.handoff.relief') || request.results.length > 0 ? 'Done.' : proposing;
  replies.push(byAgent, byAgent);
  await member.client.threads.start({
    agentId: 'keeper',
    subjectType: 'site',
    subjectId: id,
    message: 'Pass it on.',
  });
  expect(await waiting()).toMatchObject({
    agentId: 'relief',
    initiators: [{ name: 'Member' }],
    cause: { type: 'hand-off', name: 'keeper', text: 'Yours.' },
  });
  await host.drain();
});

test("a consulted agent's reason is for its asker, and goes when they are erased", async () => {
  const { consult, waiting, deputy, lead } = newSite();
  const { chat, turn } = await consult();
  await deputy.decide(chat, turn.approval, 'leave');
  const left = await waiting();
  expect(left).toMatchObject({ cause: { type: 'consultation' }, agentReason: null });
  for (const { approvalId } of [turn.approval, left])
    expect((await deputy.client.approvals.get(approvalId)).agentReason).toBe('It needs this.');
  expect((await lead.client.threads.consultations(left.conversationId!)).items).toMatchObject([
    { askerId: deputy.id, askerName: 'Deputy' },
  ]);

  await host.app.get(AssistantPrivacy).eraseActor(deputy.id, { tenantId: null });
  expect(await storedReasonsOf(turn.approval.approvalId, left.approvalId)).toEqual([]);
});

test('the same holds for what a consulted agent puts to the approvers straight away', async () => {
  const { consult, waiting, member } = newSite();
  await consult(member);
  const { approvalId, agentReason } = await waiting();
  expect(agentReason).toBeNull();
  expect((await member.client.approvals.get(approvalId)).agentReason).toBe('It needs this.');
  await host.app.get(AssistantPrivacy).eraseActor(member.id, { tenantId: null });
  expect(await storedReasonsOf(approvalId)).toEqual([]);
});

describe("a failure's text", () => {
  const failureFor = async (person, { approvalId }) => {
    const { type, code, reason } = (await person.client.approvals.get(approvalId)).history.at(-1);
    expect([type, code]).toEqual(['failed', 'site-closed']);
    return reason;
  };

  test('is hidden from readers of a thread who may not use the tool', async () => {
    const { propose, becomes, lead, reader } = newSite();
    const proposal = await propose({}, 'guarded');
    const [approver, surveyor] = [lead, reader].map((each) =>
      each.withClaims({ trade: 'surveyor' }),
    );
    await decide(approver, proposal);
    await becomes(proposal, 'execution-failed');
    expect(await failureFor(surveyor, proposal)).toBe('The site is closed.');
    expect(await failureFor(reader, proposal)).toBeNull();
  });

  test("is hidden from an asker if the call ran with the consulted agent's rights", async () => {
    const { consult, waiting, becomes, deputy, lead } = newSite();
    const { chat, turn } = await consult();
    await deputy.decide(chat, turn.approval, 'leave');
    const left = await waiting();
    faults.push('site-closed');
    await decide(lead, left);
    await becomes(left, 'execution-failed');
    expect(await failureFor(deputy, left)).toBeNull();
    expect(await failureFor(deputy, turn.approval)).toBeNull();
    expect(await failureFor(lead, left)).toBe('The site is closed.');
  });

  test("is hidden from the approver of someone else's chat, since the call ran as its owner", async () => {
    const { script, waiting, becomes, member, lead } = newSite();
    script({ policy: 'others' });
    await member.ask();
    const proposal = await waiting();
    faults.push('site-closed');
    await decide(lead, proposal);
    await becomes(proposal, 'execution-failed');
    expect(await failureFor(member, proposal)).toBe('The site is closed.');
    expect(await failureFor(lead, proposal)).toBeNull();
  });
});

test("a tool without a name of its own goes by its card's title, in the outcome too", async () => {
  const { script, waiting, member, lead } = newSite();
  script({ policy: 'others' }, 'nameless');
  const { chat } = await member.ask();
  const proposal = await waiting();
  expect(proposal).toMatchObject({
    displayName: 'Fence it off',
    presentation: { toolDisplayName: 'Fence it off' },
  });
  await decide(lead, proposal, 'reject');
  await eventually(async () => {
    const { messages } = (await member.get(`conversations/${chat}`)).body;
    expect(messages.flatMap(({ parts }) => parts)).toEqual(
      expect.arrayContaining([expect.objectContaining({ text: '**Fence it off** was rejected.' })]),
    );
  });
});

test('the audit has an undo as asked for by its asker, whoever made the change', async () => {
  const { propose, becomes, lead, deputy } = newSite();
  const proposal = await propose({}, 'mark');
  await decide(lead, proposal);
  await becomes(proposal, 'executed');
  const undo = await deputy.client.approvals.undo(proposal.approvalId);
  const admin = host.person({ permissions: ['assistant', 'admin'] });
  expect((await admin.client.admin.audit({ actorId: deputy.id })).items).toMatchObject([
    { type: 'ApprovalRequested', approvalId: undo.approvalId, actorName: 'Deputy' },
  ]);
});

test('someone who undoes a change of their own chat is not notified of what they did', async () => {
  const { script, lead } = newSite();
  script({}, 'mark');
  const { chat, turn } = await lead.ask();
  await lead.decide(chat, turn.approval, 'approve');
  await decide(lead, await lead.client.approvals.undo(turn.approval.approvalId));
  await eventually(async () =>
    expect(JSON.stringify((await lead.get(`conversations/${chat}`)).body)).toContain(
      'has been carried out',
    ),
  );
  await host.drain();
  const told = host.app
    .get(Notices)
    .all.filter(({ recipientIds }) => recipientIds.includes(lead.id));
  expect(told.map(({ kind }) => kind)).toEqual([]);
});

test('the administration names tools and authors', async () => {
  const admin = host.person({ name: 'Operator', permissions: ['assistant', 'admin'] });
  expect(await inDutch(admin, 'admin/tools')).toContainEqual(
    expect.objectContaining({ id: 'sites.mark', displayName: 'Doe mark' }),
  );
  await admin.client.admin.saveContext({ text: 'Building sites.', expectedVersion: 0 });
  await admin.client.admin.saveAgent('planner', { description: 'Plans.', expectedVersion: 1 });
  for (const path of ['admin/context/versions', 'admin/agents/planner/versions'])
    expect((await admin.get(path)).body[0]).toMatchObject({
      updatedBy: admin.id,
      updatedByName: 'Operator',
    });
});

test("a chat's words stay with its owner, and those around a confidential call with nobody", async () => {
  const { script, member, lead, propose } = newSite();
  script({ policy: 'others' });
  await member.ask('This is private.');
  const [{ approvalId, ...forLead }] = (await lead.client.approvals.inbox()).items;
  expect(forLead).toMatchObject({
    initiators: [{ name: 'Member' }],
    cause: { type: 'message', text: null },
  });
  expect(JSON.stringify(forLead)).not.toMatch(/private|needs this/);
  expect(await member.client.approvals.get(approvalId)).toMatchObject({
    cause: { text: 'This is private.' },
    agentReason: 'It needs this.',
  });
  expect(await propose({}, 'secret')).toMatchObject({ cause: { text: null }, agentReason: null });
});

test("an edit is told with the card's words, in both revisions", async () => {
  const { id, propose, lead, deputy, becomes } = newSite();
  const first = await propose({ policy: 'two' });
  await decide(deputy, first);
  const edit = { arguments: { site: id, state: 'on-hold', policy: 'two' } };
  const second = (await decide(lead, first, 'approve', edit)).body;
  await decide(deputy, second);

  const done = await becomes(second, 'executed');
  expect(done.editedBy).toEqual({ id: lead.id, name: 'Lead' });
  expect(linesOf(done)).toEqual([
    'proposed',
    'voted Deputy',
    'edited Lead',
    'voted Lead',
    'approved Deputy',
    'executed',
  ]);
  const replaced = await inDutch(lead, `approvals/${first.approvalId}`);
  expect(replaced).toMatchObject({
    editedBy: null,
    replacedBy: { approvalId: second.approvalId, how: 'edited' },
  });
  expect(linesOf(replaced)).toEqual(linesOf(done));
  expect(replaced.history[2].fields).toEqual([
    { label: 'Toestand', before: 'Open', after: 'Gepauzeerd' },
  ]);
});

test('it keeps each unknown outcome with its note, and says why the last attempt failed', async () => {
  const { propose, lead, deputy, becomes } = newSite();
  const proposal = await propose();
  faults.push('ai-tool-outcome-unknown', 'ai-tool-outcome-unknown', 'site-closed');
  await decide(lead, proposal);
  for (const [by, reason] of [
    [lead, 'Again.'],
    [deputy, 'Once more.'],
  ] as const) {
    await becomes(proposal, 'execution-unknown');
    await by.client.approvals.resolve(proposal.approvalId, { action: 're-execute', reason });
  }
  const failed = await becomes(proposal, 'execution-failed');
  expect(linesOf(failed).join(', ')).toBe(
    'proposed, approved Lead, unknown, re-executed Lead Again., unknown, re-executed Deputy Once more., failed The site is closed.',
  );
  expect(failed.history.at(-1)!.code).toBe('site-closed');
});

test('a plan tells which steps were left out, and who undid it', async () => {
  const { id, lead, becomes } = newSite();
  const calls = ['open', 'on-hold'].map((state) => ({
    tool: 'sites.mark',
    input: { site: id, state },
  }));
  replies.push({ calls });
  const { chat, turn } = await lead.ask('Mark it.', { agentId: 'planner' });
  const { approvalId, steps } = turn.approval;
  expect(await lead.client.approvals.input(approvalId)).toEqual({ schema: null });
  await lead.decide(chat, turn.approval, 'approve', { skip: [steps[1].invocationId] });
  const { replacedBy } = await lead.client.approvals.get(approvalId);

  const undo = await lead.client.approvals.undo(replacedBy!.approvalId);
  expect([undo.cause!.type, linesOf(undo)]).toEqual(['undo', ['proposed Lead']]);
  await decide(lead, undo);
  await becomes(undo, 'executed');
  const undone = await becomes(replacedBy!, 'executed');
  expect(linesOf(undone).join(', ')).toBe(
    'proposed, edited Lead, approved Lead, executed, undone Lead',
  );
  expect(undone.history[1].skipped).toEqual(['Mark it as Waiting.']);
});

test('a refusal in bulk says which way it was decided, and by whom', async () => {
  const { propose, lead, deputy } = newSite();
  const proposals = [
    await propose(),
    await propose({ dueCount: 1 }),
    await propose({ dueCount: 2 }),
  ];
  await decide(deputy, proposals[0], 'reject');
  await decide(deputy, proposals[1]);
  const outcomes = await lead.client.approvals.decideMany(proposals, { decision: 'reject' });
  expect(outcomes.map(({ ok, decided }) => [ok, decided?.type, decided?.actorName])).toEqual([
    [false, 'rejected', 'Deputy'],
    [false, 'approved', 'Deputy'],
    [true, undefined, undefined],
  ]);
});

describe('the decided list', () => {
  let site: ReturnType<typeof newSite>, ids: string[];
  beforeAll(async () => {
    site = newSite();
    const proposals: any[] = [];
    for (const dueCount of [1, 2, 3, 4]) proposals.push(await site.propose({ dueCount }));
    for (const at of [1, 2, 0]) await decide(site.lead, proposals[at], 'reject');
    ids = [0, 2, 1].map((at) => proposals[at].approvalId);
  });

  test('is for those who decided, asked or could have decided, the latest first and in pages', async () => {
    for (const person of [site.lead, site.member, site.deputy])
      expect(await decidedFor(person)).toEqual([ids, 3]);
    expect(await decidedFor(site.lead, { page: 2, itemsPerPage: 2 })).toEqual([[ids[2]], 3]);
    expect(await decidedFor(site.lead, { agentId: 'helper' })).toEqual([[], 0]);
    expect(await decidedFor(site.reader)).toEqual([[], 0]);
    expect(await decidedFor(site.lead.withClaims({ tenant_id: 'other' }))).toEqual([[], 0]);
  });

  test('takes as many statements for one as for several', async () => {
    const query: any = Reflect.get(pg.Client.prototype, 'query');
    const counts = [0, 0];
    for (const [at, itemsPerPage] of [1, 3].entries()) {
      const spy = jest.spyOn(pg.Client.prototype, 'query').mockImplementation(function (
        this: unknown,
        ...args: any[]
      ) {
        if (inRequest.getStore() && /nhai\.(people|proposal_events)/.test(args[0].text ?? args[0]))
          counts[at]++;
        return query.apply(this, args);
      });
      await decidedFor(site.lead, { itemsPerPage }).finally(() => spy.mockRestore());
    }
    expect(counts).toEqual([2, 2]);
  });

  test('has what was decided in a chat for its owner alone, and nothing for one who has lost their role', async () => {
    site.script();
    const { chat, turn } = await site.deputy.ask();
    await site.deputy.decide(chat, turn.approval, 'approve');
    expect(await decidedFor(site.deputy)).toEqual([[turn.approval.approvalId, ...ids], 4]);
    site.held[site.lead.id] = 'reader';
    expect(await decidedFor(site.lead)).toEqual([ids, 3]);
    roles.set(site.id, {});
    expect(await decidedFor(site.lead)).toEqual([[], 0]);
  });
});

test.each([
  ['change', ['Locatie', 'Toestand', 'Aantal', 'Noot', 'Policy'], 'Gepauzeerd'],
  ['mark', ['Site', 'State', 'Due count', 'Remark', 'Policy'], 'Gepauzeerd'],
  ['plain', ['Site', 'State', 'Due count', 'Remark', 'Policy'], 'On hold'],
])(
  "the form of %s has its card's words, and its subject is fixed",
  async (name, labels, choice) => {
    const { propose, lead } = newSite();
    const { fields } = await inDutch(
      lead,
      `approvals/${(await propose({}, name)).approvalId}/input`,
    );
    expect(fields.map(({ label }) => label)).toEqual(labels);
    expect(fields.filter(({ fixed }) => fixed)).toMatchObject([
      { name: 'site', fixed: 'North site' },
    ]);
    expect(fields[1].choices).toEqual([
      { value: 'open', label: 'Open' },
      { value: 'on-hold', label: choice },
    ]);
  },
);

test("a route's form has words for what is nested or in a list, as deep as the arguments go", async () => {
  const { id, lead } = newSite();
  const gate = (inner?) => ({ state: 'locked', inner });
  const body = { mainGate: gate(gate(gate())), sideGates: [gate()] };
  replies.push({ calls: [{ tool: 'api.layouts.save', input: { params: { id }, body } }] });
  const { turn } = await lead.ask();
  const { fields } = await lead.client.approvals.input(turn.approval.approvalId);
  const named = (name) => fields!.find((field) => field.name === name);

  expect(named('params.id')).toMatchObject({ label: 'Site', fixed: 'North site' });
  expect(named('body.sideGates')!.label).toBe('Side gates');
  for (const gate of ['mainGate', 'mainGate.inner.inner', 'sideGates'])
    expect(named(`body.${gate}.state`)).toMatchObject({
      label: 'Position',
      choices: [{ label: 'Left open' }, { label: 'Locked' }],
    });
});

test('it tells of a withdrawal, an expiry, and the votes before an escalation', async () => {
  const { propose, script, lead, deputy } = newSite();
  script();
  const { chat, turn } = await lead.ask();
  await lead.client.cancel(chat);
  const [rises, brief] = [await propose({ policy: 'rises' }), await propose({ policy: 'brief' })];
  await decide(deputy, rises);
  await host.clock.advance(61_000);

  const lines = async ({ approvalId }) => linesOf(await lead.client.approvals.get(approvalId));
  expect(await lines(turn.approval)).toEqual(['proposed', 'withdrawn Lead']);
  expect(await lines(rises)).toEqual(['proposed', 'voted Deputy', 'escalated']);
  expect(await lines(brief)).toEqual(['proposed', 'expired']);
});

test('it names the schedule that set it off', async () => {
  const { id, script, waiting } = newSite();
  host.app.get(DueSites).ids = [id];
  script();
  await host.clock.advance(13 * 3_600_000);
  expect(await waiting()).toMatchObject({
    initiators: [],
    cause: { type: 'schedule', name: 'rounds', text: 'Do the rounds.' },
  });
});
