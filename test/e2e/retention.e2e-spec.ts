import { createHostDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';
import { adminOf } from './fixtures/admin-person.js';
import { decide, held } from './fixtures/office.js';
import { type Application, startApplication } from './fixtures/records/application.js';
import { call, calling, consulting, stepsOf, threadKey } from './fixtures/records/steps.js';
import { rowsByTable } from './fixtures/records/tables.js';

const DAY = 86_400_000;
const HOUR = 3_600_000;
const limits = { approvalLifetimeMs: 20 * DAY, turnTimeoutMs: 20 * DAY };
const EVENTS_BEFORE = 'SELECT id FROM nhai.audit_events WHERE occurred_at < now() + $1';
const UNKNOWN = { error: 'ai-tool-outcome-unknown' };

test('start-up names each age that is wrong', async () => {
  const retention = { conversationDays: 30 * DAY, audit: 7, categoryDays: { lookups: 0.5 } };
  const { message } = await startApplication({ options: { retention } }).catch((error) => error);
  expect(message.split('\n  - ').slice(1).sort()).toEqual([
    'retention.audit: is not an option',
    'retention.categoryDays.lookups: must be a whole number of days, from 1 to 36500',
    'retention.conversationDays: must be a whole number of days, from 1 to 36500',
  ]);
});

describe('with things that are old, and things that are live', () => {
  let database, first: Application, ann, kept, running, nodes: Application[];
  const stored = async () => JSON.stringify(await rowsByTable(database));
  const advance = (ms) => Promise.all([first, ...nodes].map(({ clock }) => clock.advance(ms)));

  beforeAll(async () => {
    database = await createHostDatabase();
    first = await startApplication({ database, options: { limits } });
    nodes = [];
    ann = stepsOf(first, 'ann');
    await stepsOf(first, 'bob', undefined, 'Bob').chat('Hello.');
    expect((await rowsByTable(database)).people).toHaveLength(1);
    const write = (caseId, text, more?) => calling(call('write', caseId, text, more));

    // More than one batch.
    await Promise.all(Array.from({ length: 45 }, () => ann.person.newChat()));
    await ann.chat('old message', consulting('unseen', 'old question'), 'old advice');
    await ann.overMcp(call('secret', 'any', 'old call over MCP'));
    await ann.publish('old', 'old event', { idempotencyKey: 'once' });
    await first.drain();
    const [rejected] = (await ann.start(threadKey('old'), 'old run', write('old', 'old proposal')))
      .proposals;
    await ann.decide(rejected, 'reject', 'rejected', { reason: 'old reason' });
    await ann.person.client.approvals.giveFeedback(rejected.approvalId, {
      category: 'other',
      text: 'undelivered feedback',
    });
    await ann.person.client.admin.feedback.startReplay('clerk', { instructions: 'old draft' });
    await first.drain();

    const unknown = await ann.start(threadKey('a'), 'Go.', write('a', 'live unknown', UNKNOWN));
    await ann.decide(unknown.proposals[0], 'approve', 'execution-unknown');
    const failing = [calling(call('read', 'b', 'old checkpoint')), { status: 400 }];
    await ann.start(threadKey('b'), 'Go.', ...failing);
    kept = {
      unknown: unknown.proposals[0],
      open: await ann.start(threadKey('b'), 'live thread', write('b', 'live proposal')),
      waiting: await ann.chat(
        'Go.',
        calling(call('read', 'c', 'live read')),
        write('c', 'live card'),
      ),
      active: (await ann.chat('live history', calling(call('read', 'd', 'old lookup')))).chat,
    };
    await adminOf(first).setState('sleeper', 'paused');
    await ann.person.client.threads.start({ ...threadKey('e', 'sleeper'), message: 'live run' });
    const model = held('live answer');
    running = { ...model, chat: ann.chat('live turn', model.reply) };
    await model.asked;

    await first.clock.advance(DAY + 12 * HOUR);
    await ann.send(kept.active, 'Again.', calling(call('read', 'd', 'live lookup')));
    await first.clock.advance(18 * HOUR);
  });

  afterAll(async () => {
    for (const node of [first, ...nodes]) await node.close();
    await database.drop();
  });

  const wordsIn = (text, kind) => [...new Set(text.match(RegExp(`${kind} [a-z]+`, 'g')))].sort();
  let live, events;

  test('nothing is deleted by default', async () => {
    expect(wordsIn(await stored(), 'old')).toHaveLength(11);
    live = wordsIn(await stored(), 'live');
    expect(live).toHaveLength(9);
  });

  test('nodes that sweep together delete all that is old, and nothing that is live', async () => {
    // As after a crash between an event's commit and its relay.
    events = await database.query(`
      UPDATE nhai.audit_events SET relay_at = occurred_at WHERE type = 'FeedbackGiven' RETURNING id`);
    const retention = {
      conversationDays: 2,
      auditDays: 2,
      categoryDays: { lookups: 1, default: 2, misspelt: 1 },
    };
    const startsAt = first.clock.now().toISOString();
    for (let count = 0; count < 2; count++)
      nodes.push(await startApplication({ database, startsAt, options: { limits, retention } }));
    await advance(0);

    // A sweep skips the rows that the sweep of a start-up is still deleting.
    const tables = await eventually(async () => {
      const left = await rowsByTable(database);
      expect(wordsIn(JSON.stringify(left), 'old')).toEqual([]);
      expect(left.conversations).toHaveLength(6);
      expect(left).toMatchObject({ receipts: [], consultations: [], replays: [], feedback: [] });
      expect(await database.query(EVENTS_BEFORE, ['1 day'])).toHaveLength(1);
      return left;
    });
    const text = JSON.stringify(tables);
    expect(wordsIn(text, 'live')).toEqual(live);
    expect(text).toContain('undelivered feedback');
    expect(nodes[1].logs.join()).not.toMatch(/Deleting old/);
  });

  test('old audit events go, apart from one that a sink has yet to get', async () => {
    expect(await database.query(EVENTS_BEFORE, ['1 day'])).toEqual(events);
    expect((await database.query(EVENTS_BEFORE, ['2 days'])).length).toBeGreaterThan(events.length);
  });

  test('the log names a category that no tool has', () => {
    expect(nodes[1].logs.filter((line) => line.includes('no tool has'))).toEqual([
      expect.stringContaining('"misspelt"'),
    ]);
  });

  test('what was live goes on, and a conversation reads without its old calls', async () => {
    running.release();
    expect((await running.chat).turn.text).toBe('live answer');
    const { chat, turn } = kept.waiting;
    expect((await ann.person.decide(chat, turn.approval, 'approve')).text).toBe('Done.');
    expect((await decide(ann.person, kept.open.proposals[0], 'reject')).status).toBe(200);
    await ann.person.client.approvals.resolve(kept.unknown.approvalId, { action: 'mark-resolved' });

    const { messages } = await ann.person.conversation(kept.active);
    expect(messages.map(({ parts }) => parts.map(({ type }) => type).join())).toEqual([
      'text',
      'text',
      'text',
      'tool-call,text',
    ]);
    expect((await ann.send(kept.active, 'More.')).text).toBe('Done.');
  });

  test('a conversation ages from its last decision, and a key lasts as long as its thread', async () => {
    await advance(DAY);
    expect(await stored()).toContain('live thread');
    expect((await ann.publish('old', 'Again.', { idempotencyKey: 'once' })).outcome).toBe(
      'started',
    );
    await first.drain();
    await advance(DAY + HOUR);
    expect(wordsIn(await stored(), 'live')).toEqual(['live run']);
    expect((await rowsByTable(database)).people).toEqual([]);
  });
});
