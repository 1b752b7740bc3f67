import { jest } from '@jest/globals';
import { AgentRuns, AssistantPrivacy } from 'nest-assistant';
import { PostMessage } from '../../libs/assistant/src/chat/store/post-message.transition.js';
import { BeginConsultation } from '../../libs/assistant/src/consultations/store/begin-consultation.transition.js';
import { ProposalRoutes } from '../../libs/assistant/src/consultations/proposal-routes.service.js';
import { Database } from '../../libs/assistant/src/platform/database/database.service.js';
import { Eraser } from '../../libs/assistant/src/governance/privacy/eraser.service.js';
import { RunIntake } from '../../libs/assistant/src/runs/run-intake.service.js';
import { ConversationAccess } from '../../libs/assistant/src/conversations/threads/conversation-access.service.js';
import { ActiveTurns } from '../../libs/assistant/src/engine/active-turns.service.js';
import { TurnRecorder } from '../../libs/assistant/src/engine/turn-recorder.service.js';
import { TurnsRepository } from '../../libs/assistant/src/engine/store/turns.repository.js';
import { eventually, gate } from '../support/wait.js';
import { decide, held } from './fixtures/office.js';
import { AWAY, changed } from './fixtures/records/application.js';
import { makeEveryRecord, MARKER, SHARED } from './fixtures/records/every-record.js';
import { call, calling, consulting, stepsOf, threadKey } from './fixtures/records/steps.js';
import { emptyTables, rowsByTable } from './fixtures/records/tables.js';

const ACME = { tenantId: 'acme' };

let application: Awaited<ReturnType<typeof makeEveryRecord>>, privacy: AssistantPrivacy;
beforeAll(async () => {
  application = await makeEveryRecord();
  privacy = application.app.get(AssistantPrivacy);
}, 180_000);
afterAll(() => application.closeAll());

const stored = () => rowsByTable(application.database);
const markersIn = (value) => [...new Set(JSON.stringify(value).toLowerCase().match(MARKER))].sort();
/** Those that are left after these people and cases of `acme` were erased. */
const markersWithout = (...erased) =>
  application.markers
    .filter(({ tenantId, of }) => tenantId !== 'acme' || !of.some((id) => erased.includes(id)))
    .map(({ text }) => text.toLowerCase())
    .sort();
const inAcme = (id) => stepsOf(application, id, 'acme');
const auditOf = async (type) =>
  (await application.as('root', 'acme').client.admin.audit({ type })).items;
const textsOf = ({ messages }) => messages.map(({ parts }) => parts[0]?.text);
/** Of the tables that know the tenant, apart from those that retries change. */
const outsideAcme = ({
  tool_calls,
  pending_triggers,
  waiting_jobs,
  ...tables
}: Record<string, string[]>) =>
  Object.values(tables).flatMap((rows) => rows.filter((row) => row.includes('"tenant_id": ""')));

async function exportOf(actorId, request) {
  const records: any[] = [];
  for await (const record of privacy.exportActor(actorId, request)) records.push(record);
  return records;
}

test('every table has rows, and every marker is found in them', async () => {
  const tables = await stored();
  expect(emptyTables(tables)).toEqual([]);
  expect(markersIn(tables)).toEqual(markersWithout());
});

test.each([
  ['actorId', () => privacy.eraseActor('', ACME)],
  ['request.tenantId', () => privacy.eraseActor('ann', {} as any)],
  ['request.tenantId', () => privacy.eraseActor('ann', { tenantId: '' })],
  ['request', () => privacy.eraseActor('ann', { ...ACME, tenant: 'acme' } as any)],
  ['request', () => exportOf('ann', undefined)],
  ['subject.id', () => privacy.eraseSubject({ type: 'case' } as any, ACME)],
])('a wrong %s is refused', async (field, attempt) => {
  await expect(attempt()).rejects.toMatchObject({
    code: 'assistant-validation',
    errors: { [field]: [expect.any(String)] },
  });
});

test("an export has the actor's records as JSON, and no secret or other tenant's", async () => {
  const records = await exportOf('ann', { ...ACME, requestedBy: 'officer' });
  expect(JSON.parse(JSON.stringify(records))).toEqual(records);
  const dataOf = (type) => records.filter((each) => each.type === type).map(({ data }) => data);
  expect(new Set(records.map(({ type }) => type)).size).toBe(23);

  // What is secret, and what the agent did with its own rights.
  const withheld = /Endpoint|Return|Secret|OwnRun|Memory|Inline|RunQuestion/i;
  const hers = markersWithout().filter((text) => !markersWithout('ann').includes(text));
  expect(markersIn(records)).toEqual(hers.filter((text) => !withheld.test(text)));
  const secrets = await application.database.query(`
    SELECT secret FROM nhai.mcp_connections UNION SELECT secret FROM nhai.mcp_flows
    UNION SELECT unnest(ARRAY[p256dh, auth]) FROM nhai.push_subscriptions`);
  for (const { secret } of secrets) expect(JSON.stringify(records)).not.toContain(secret);

  const events = await application.database.query(`SELECT id FROM nhai.audit_events
    WHERE tenant_id = 'acme' AND actor_id = 'ann' ORDER BY occurred_at, position`);
  expect(events.length).toBeGreaterThan(50);
  expect(dataOf('audit-event').map(({ id }) => ({ id }))).toEqual(events);
  expect(await auditOf('ActorExported')).toMatchObject([
    { actorId: 'officer', targetActorId: 'ann' },
  ]);
});

describe('once an actor is erased', () => {
  let before, after, ann, bob, thread, revocations;
  beforeAll(async () => {
    [ann, bob] = [inAcme('ann'), inAcme('bob')];
    thread = (await bob.person.client.threads.find(threadKey(SHARED))).thread.id;
    revocations = 0;
    application.issuer.provider.on('grant.revoked', () => revocations++);
    before = await stored();
    await privacy.eraseActor('ann', { ...ACME, requestedBy: 'officer' });
    await application.drain();
    after = await stored();
  });

  test("no table has their words, and everyone else's are all there", () => {
    expect(markersIn(after)).toEqual(markersWithout('ann'));
    expect(outsideAcme(after)).toEqual(outsideAcme(before));
    expect(revocations).toBe(1);
  });

  test('their id is left only where it says who did what', () => {
    const namingAnn = Object.keys(after).filter((name) =>
      after[name].some((row) => row.includes('"acme"') && row.includes('"ann"')),
    );
    expect(namingAnn.sort()).toEqual(
      'audit_events daily_budgets pending_triggers people proposal_events proposals runs tool_calls turns'.split(
        ' ',
      ),
    );
  });

  test('the audit is whole, and has the erasure and the end of what was open', async () => {
    expect(after.audit_events).toEqual(expect.arrayContaining(before.audit_events));
    expect(await auditOf('ActorErased')).toMatchObject([
      { actorId: 'officer', targetActorId: 'ann' },
    ]);
    const unaccounted = await application.database.query(`
      SELECT details ->> 'invocationId' FROM nhai.audit_events WHERE type = 'ToolCallStarted'
      EXCEPT SELECT details ->> 'invocationId' FROM nhai.audit_events WHERE type = 'ToolCallEnded'
      EXCEPT SELECT id::text FROM nhai.tool_calls`);
    expect(unaccounted).toEqual([]);
  });

  test('erasing again changes nothing', async () => {
    await privacy.eraseActor('ann', ACME);
    const { messages, situations, turns, proposals, conversations } = after;
    expect(await stored()).toMatchObject({ messages, situations, turns, proposals, conversations });
  });

  test('they have no second vote, and no new budget', async () => {
    expect(after.daily_budgets).toEqual(before.daily_budgets);
    const { items } = await bob.person.client.threads.proposals(thread, { itemsPerPage: 100 });
    const voted = items.find(
      ({ status, decisions }) => status === 'pending' && decisions[0]?.actorId === 'ann',
    );
    expect((await decide(ann.person, voted)).body.code).toBe('assistant-approval-already-decided');
    await bob.decide(voted, 'approve', 'executed');
  });

  test('the shared thread reads in order, and goes on without their words', async () => {
    const conversation = await bob.person.conversation(thread);
    expect(conversation.messages.map(({ sequence }) => sequence)).toEqual(
      conversation.messages.map((_message, index) => index + 1),
    );
    expect(textsOf(conversation).filter((text) => text === '[erased]')).toHaveLength(8);

    expect((await bob.send(thread, 'Go on.', 'Going on.')).text).toBe('Going on.');
    const asked = markersIn(application.model.requests.at(-1));
    expect(asked).toEqual(expect.arrayContaining([expect.stringContaining('inthread')]));
    expect(markersWithout('ann')).toEqual(expect.arrayContaining(asked));
  });

  test("another's chat still says that they rejected its proposal", async () => {
    const { items } = await bob.person.client.listConversations({ search: 'markerTitle' });
    expect(textsOf(await bob.person.conversation(items[0].id))).toContainEqual(
      expect.stringMatching(/^\*\*.+\*\* was rejected\.$/),
    );
  });

  test('the threads that waited for them are free', async () => {
    for (const caseId of ['ann-waits', 'ann-asks', 'ann-decides'])
      expect((await bob.start(threadKey(caseId), 'Go.')).status).toBe('completed');
  });
});

test('erasing a subject takes its threads and what was proposed about it, in one tenant', async () => {
  const bob = inAcme('bob');
  const before = await stored();
  const erased = [SHARED, 'bob-waits', AWAY.caseId];
  for (const id of [...erased, SHARED]) await privacy.eraseSubject({ type: 'case', id }, ACME);
  await application.drain();

  const after = await stored();
  expect(markersIn(after)).toEqual(markersWithout('ann', ...erased));
  expect(outsideAcme(after)).toEqual(outsideAcme(before));
  const { audit_events, ...records } = after;
  const naming = Object.values(records)
    .flat()
    .filter((row) => row.includes('"acme"') && /"(subject_?)?id": "shared"/i.test(row));
  expect(naming).toEqual([]);
  expect((await auditOf('SubjectErased'))[0]).toMatchObject({ subjectId: SHARED, actorId: null });

  const { items } = await bob.person.client.listConversations();
  expect(
    items
      .map(({ status }) => status)
      .sort()
      .join(),
  ).toBe('idle,idle,idle,idle,idle,idle,idle,idle,waiting-for-answer');
  expect((await bob.start(threadKey(SHARED), 'Anew.')).status).toBe('completed');
});

test('a run that they started without a message goes with them', async () => {
  const WORDS = 'markerwordless0x';
  const run = await inAcme('eve').start(
    threadKey('wordless'),
    '',
    calling(call('write', 'wordless', WORDS)),
    WORDS,
  );
  expect(run.proposals).toMatchObject([{ status: 'pending' }]);
  await privacy.eraseActor('eve', ACME);
  expect(markersIn(await stored())).not.toContain(WORDS);
});

describe('what is in flight', () => {
  let WORDS;
  let tests = 0;
  beforeEach(() => {
    WORDS = `markerinflight${tests++}x`;
  });
  const reading = (caseId) => ({ text: WORDS, calls: [call('read', caseId, WORDS)] });

  /** As when the node that does the work never hears of the cancel, and carries on. */
  async function eraseUnheard(erase, { asked, release }, working?) {
    await asked;
    const deafness = jest.spyOn(application.app.get(ActiveTurns), 'cancel').mockReturnValue();
    await erase();
    deafness.mockRestore();
    release();
    await working;
    await application.drain();
    expect(markersIn(await stored())).not.toContain(WORDS);
  }
  const eraseDan = () => privacy.eraseActor('dan', ACME);
  const eraseCase = (id) => () => privacy.eraseSubject({ type: 'case', id }, ACME);
  const requesting = (subjectId, message) =>
    calling({ tool: 'assistant.request.clerk.case', input: { subjectId, message } });
  const threadOf = async (caseId) =>
    (await inAcme('bob').person.client.threads.find(threadKey(caseId))).thread;

  /** Holds the next call of a service's method, between a read and the write that goes by it. */
  function heldCall(Service, method, { afterwards = false } = {}) {
    const service: any = application.app.get(Service);
    const original = service[method].bind(service);
    const [asked, released] = [gate(), gate()];
    const spy = jest.spyOn(service, method).mockImplementation(async (...args) => {
      spy.mockRestore();
      const result = afterwards && (await original(...args));
      asked.open();
      await released.opened;
      return afterwards ? result : original(...args);
    });
    return { asked: asked.opened, release: released.open };
  }

  test('a turn in a chat ends as cancelled', async () => {
    const model = held(reading('flight'));
    const chatting = inAcme('dan').chat(WORDS, model.reply);
    await eraseUnheard(eraseDan, model);
    expect((await chatting).turn.outcome.status).toBe('cancelled');
  });

  test.each(['turn', 'run', 'consultation'])(
    'their %s in a thread writes nothing',
    async (kind) => {
      const dan = inAcme('dan');
      const { id } = await dan.person.client.threads.open(threadKey(kind));
      const model = held(reading(kind));
      const working = {
        turn: () => dan.send(id, WORDS, model.reply),
        run: () => dan.start(threadKey(kind), WORDS, model.reply),
        consultation: async () => {
          const { id: asker } = await dan.person.client.threads.open(threadKey(kind, 'reviewer'));
          return dan.send(asker, WORDS, consulting(kind, WORDS), model.reply);
        },
      }[kind]!();
      await model.asked;
      expect(application.model.requests.at(-1)!.system).toContain('You are clerk.');
      await eraseUnheard(eraseDan, model);
      await working;
      expect((await inAcme('bob').send(id, 'Next.')).outcome.status).toBe('completed');
    },
  );

  test("another's run that has read their words goes on, and keeps no copy of them", async () => {
    const [dan, bob] = [inAcme('dan'), inAcme('bob')];
    await dan.start(threadKey('read'), WORDS);
    const model = held(calling(call('write', 'read', 'Proposed.')));
    const running = bob.start(threadKey('read'), 'Go.', model.reply);
    await eraseUnheard(eraseDan, model);
    expect(await running).toMatchObject({ status: 'completed', proposalCount: 1 });
  });

  test("a run that gathers their request and another's keeps the other's", async () => {
    const model = held();
    const running = inAcme('bob').start(threadKey('gathers'), 'Go.', model.reply);
    await model.asked;
    await inAcme('dan').chat('Request.', requesting('gathers', WORDS));
    await inAcme('fay').chat('Request.', requesting('gathers', 'Fay asks too.'));
    expect(JSON.stringify(await exportOf('dan', ACME))).not.toContain('Fay asks');
    await eraseUnheard(eraseDan, model);
    await running;
    expect(JSON.stringify(application.model.requests.at(-1))).toContain('Fay asks too.');
  });

  test('a run that was told their reason is cancelled, and can be retried', async () => {
    const [dan, bob] = [inAcme('dan'), inAcme('bob')];
    const model = held(reading('told'));
    const waits = calling(call('write', 'told', 'Proposed.', { policy: 'waits' }));
    const run = await bob.start(threadKey('told'), 'Go.', waits, model.reply);
    await dan.decide(run.proposals[0], 'reject', 'rejected', { reason: WORDS });
    await eraseUnheard(eraseDan, model);
    const retry = await bob.person.client.runs.retry(run.id, { mode: 'resume' });
    expect((await bob.runAtRest(retry)).status).toBe('completed');
  });

  test('a change that is being carried out is audited as unknown', async () => {
    const [dan, bob] = [inAcme('dan'), inAcme('bob')];
    const [asked, released] = [gate(), gate()];
    application.seen.onWrite = () => (asked.open(), released.opened);
    await dan.chat('Write.', calling(call('write', 'flight', WORDS, { policy: 'others' })));
    const proposal = await bob.waiting(WORDS);
    await decide(bob.person, proposal);
    await eraseUnheard(eraseDan, { asked: asked.opened, release: released.open });
    expect((await auditOf('ApprovalExecutionUnknown'))[0].approvalId).toBe(proposal.approvalId);
  });

  test("a subject's run and a consultation on it do not bring its thread back", async () => {
    const bob = inAcme('bob');
    const erase = eraseCase('gone');
    const run = held(reading('gone'));
    application.script(run.reply);
    await bob.publish('gone', WORDS);
    await eraseUnheard(erase, run);

    const consulted = held(WORDS);
    const proposing = calling(call('write', 'gone', WORDS));
    const chatting = bob.chat('Ask.', consulting('gone', 'Well?'), proposing, consulted.reply);
    await eraseUnheard(erase, consulted);
    expect((await chatting).turn.outcome.status).toBe('cancelled');
    expect(await threadOf('gone')).toBeNull();
  });

  test('an answer about a subject does not outlast it, and one about another goes on', async () => {
    const [about, other] = [held(WORDS), held('About another.')];
    const answering = inAcme('bob').chat('Read.', reading('read-now'), about.reply);
    await about.asked;
    const elsewhere = inAcme('fay').chat(
      'Read.',
      calling(call('read', 'kept', 'Kept.')),
      other.reply,
    );
    await other.asked;
    await eraseUnheard(
      eraseCase('read-now'),
      about,
      answering.then(other.release).then(() => elsewhere),
    );
    const { chat, turn } = await answering;
    expect(turn.outcome.status).toBe('cancelled');
    expect(textsOf(await inAcme('bob').person.conversation(chat))).toEqual(['Read.', '[erased]']);
    expect((await elsewhere).turn.outcome.status).toBe('completed');
  });

  test('a consultation that is erased has an end in the audit', async () => {
    const model = held(WORDS);
    const chatting = inAcme('dan').chat('Ask.', consulting('ended', 'Well?'), model.reply);
    await eraseUnheard(eraseDan, model, chatting);
    const [{ consultationId }] = await auditOf('ConsultationStarted');
    const ends = await auditOf('ConsultationEnded');
    expect(ends.filter((end) => end.consultationId === consultationId)).toMatchObject([
      { status: 'cancelled' },
    ]);
  });

  test.each([
    ['executed', undefined, 'executed'],
    ['pending', 'others', 'withdrawn'],
  ])(
    "their edit of another's proposal that is %s goes, and the agent's stays",
    async (status, policy, after) => {
      const [dan, bob] = [inAcme('dan'), inAcme('bob')];
      const caseId = `edited-${status}`;
      const run = await bob.start(
        threadKey(caseId),
        'Go.',
        calling(call('write', caseId, 'Proposed.', { policy })),
      );
      await dan.decide(run.proposals[0], 'approve', 'superseded', {
        arguments: { caseId, text: WORDS, policy },
      });
      await application.drain();
      // The next run is told what became of it, and records that.
      await bob.start(threadKey(caseId), 'Again.', calling(call('write', caseId, 'Next.')));
      expect(JSON.stringify(await exportOf('dan', ACME))).toContain(WORDS);

      await eraseDan();
      expect(markersIn(await stored())).not.toContain(WORDS);
      expect((await bob.person.client.threads.proposals(run.conversationId)).items).toMatchObject([
        { status: 'pending' },
        { status: after, arguments: {}, presentation: { summary: '[erased]' } },
        { status: 'superseded', arguments: { text: 'Proposed.' } },
      ]);
      expect((await bob.send(run.conversationId, 'Still there?')).outcome.status).toBe('completed');
    },
  );

  test('a rejection reaches the chat that proposed, without their reason', async () => {
    const [dan, bob] = [inAcme('dan'), inAcme('bob')];
    const proposing = calling(call('write', 'flight', 'Refuse this.', { policy: 'others' }));
    const { chat } = await bob.chat('Write.', proposing);
    const posting = heldCall(PostMessage, 'commit');
    const proposal = await inAcme('ann').waiting('Refuse this.');
    await dan.decide(proposal, 'reject', 'rejected', { reason: WORDS });
    const told = eventually(async () =>
      expect(textsOf(await bob.person.conversation(chat)).at(-1)).toMatch(/was rejected/),
    );
    await eraseUnheard(eraseDan, posting, told);
  });

  test('their consultation does not begin', async () => {
    const dan = inAcme('dan');
    const { id } = await dan.person.client.threads.open(threadKey('late', 'reviewer'));
    const beginning = heldCall(BeginConsultation, 'commit');
    const asking = dan.send(id, 'Ask.', consulting('late', WORDS), reading('late'));
    await eraseUnheard(eraseDan, beginning, asking);
    expect(await exportOf('dan', ACME)).not.toContainEqual(
      expect.objectContaining({ type: 'consultation' }),
    );
  });

  test('a consultation writes nothing once the call that asked has ended', async () => {
    const dan = inAcme('dan');
    const { id } = await dan.person.client.threads.open(threadKey('account', 'reviewer'));
    const model = held(reading('account'));
    const asking = dan.send(id, 'Ask.', consulting('account', WORDS), model.reply);
    await model.asked;
    // As when their run asks through its agent's account.
    await application.database.query(
      "UPDATE nhai.consultations SET asker_id = 'account' WHERE asker_id = 'dan'",
    );
    await eraseUnheard(eraseDan, model, asking);
  });

  test('their request starts no run', async () => {
    const adding = heldCall(RunIntake, 'add');
    const asking = inAcme('dan').chat('Request.', requesting('requested', WORDS));
    await eraseUnheard(eraseDan, adding, asking);
    expect(await threadOf('requested')).toBeNull();
  });

  test("another's turn that has read their words, and not yet begun, reads again", async () => {
    const { conversationId } = await inAcme('dan').start(threadKey('stale'), WORDS);
    const checking = heldCall(ConversationAccess, 'requireWorker');
    const proposing = calling(call('write', 'stale', 'Proposed.'));
    const sending = inAcme('bob').send(conversationId, 'Go.', proposing);
    await eraseUnheard(eraseDan, checking, sending);
    expect((await sending).approval).toBeDefined();
    expect(markersIn(application.model.requests.at(-1))).not.toContain(WORDS);
  });

  test('a retry does not copy their reason from the run that it resumes', async () => {
    const [dan, bob] = [inAcme('dan'), inAcme('bob')];
    const waits = calling(call('write', 'resumed', 'Proposed.', { policy: 'waits' }));
    const goesOn = calling(call('read', 'resumed', 'Read.'));
    const run = await bob.start(threadKey('resumed'), 'Go.', waits, goesOn, { status: 400 });
    await dan.decide(run.proposals[0], 'reject', 'rejected', { reason: WORDS });
    await eventually(async () =>
      expect((await bob.runAtRest({ ...run, runId: run.id })).status).toBe('failed'),
    );

    const removing = heldCall(Eraser, 'stopWork', { afterwards: true });
    const erasing = eraseDan();
    await removing.asked;
    const adding = heldCall(RunIntake, 'add');
    const retrying = bob.person.client.runs.retry(run.id, { mode: 'resume' });
    await adding.asked;
    const copying = heldCall(TurnsRepository, 'find', { afterwards: true });
    adding.release();
    await eraseUnheard(() => (removing.release(), erasing), copying, retrying.then(bob.runAtRest));
    expect(markersIn(application.model.requests.at(-1))).not.toContain(WORDS);
  });

  test("a trigger that was taken from the line does not bring a subject's thread back", async () => {
    const adding = heldCall(RunIntake, 'add');
    const event = changed({ caseId: 'taken', text: WORDS }, ACME);
    await application.app
      .get(Database)
      .dataSource.transaction((tx) => application.app.get(AgentRuns).publish(event, { tx }));
    await eraseUnheard(eraseCase('taken'), adding);
    expect(await threadOf('taken')).toBeNull();
  });

  test("a consulted agent's proposal does not bring a subject's thread back", async () => {
    const storing = heldCall(ProposalRoutes, 'store');
    const proposing = calling(call('write', 'drafted', WORDS, { policy: 'others' }));
    const chatting = inAcme('bob').chat('Ask.', consulting('drafted', 'Well?'), proposing);
    await eraseUnheard(eraseCase('drafted'), storing, chatting);
    expect(await threadOf('drafted')).toBeNull();
  });

  test("a chat does not wait for a consulted agent's proposal on an erased subject", async () => {
    const pausing = heldCall(TurnRecorder, 'waitForConsulted');
    const proposing = calling(call('write', 'paused', WORDS));
    const chatting = inAcme('bob').chat('Ask.', consulting('paused', 'Well?'), proposing);
    await eraseUnheard(eraseCase('paused'), pausing, chatting);
    expect((await chatting).turn.outcome.status).toBe('cancelled');
  });
});
