import { readFileSync } from 'node:fs';
import { newKey } from '../e2e/fixtures/mcp-remote.js';
import {
  type Application,
  ENCRYPTION_KEY,
  startApplication,
} from '../e2e/fixtures/records/application.js';
import { stepsOf, threadKey } from '../e2e/fixtures/records/steps.js';
import { emptyTables, rowsByTable } from '../e2e/fixtures/records/tables.js';
import { createDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';
import { fileOf, migrationHashes, releases } from './releases.js';

const SECRETS = `SELECT secret FROM nhai.mcp_connections
  UNION SELECT secret FROM nhai.mcp_servers WHERE secret IS NOT NULL`;

describe.each(releases())('what release %s stored', (version) => {
  const { recordedAt, migrations, answers } = JSON.parse(
    readFileSync(fileOf(version, 'json'), 'utf8'),
  );
  let database, application: Application, secrets, stored, ann;

  beforeAll(async () => {
    database = await createDatabase();
    await database.query(readFileSync(fileOf(version, 'sql'), 'utf8'));
    secrets = await database.query(SECRETS);
    stored = await rowsByTable(database);
    // It may not connect to loopback, where the dump's servers and browsers once were.
    application = await startApplication({
      database,
      // With it the first agent would be another than the one that 0.1.0 recorded.
      memory: version !== '0.1.0',
      startsAt: new Date(Date.parse(recordedAt) + 1000).toISOString(),
      options: { encryptionKeys: [newKey(), ENCRYPTION_KEY] },
    });
    ann = stepsOf(application, 'ann', 'acme');
  });
  afterAll(async () => {
    await application.close();
    await database.drop();
  });

  async function chatThatIs(wanted) {
    const { items } = await ann.person.client.listConversations();
    return ann.person.conversation(items.findLast(({ status }) => status === wanted).id);
  }

  test('was made by migrations that have not been edited since', () => {
    expect(migrationHashes()).toMatchObject(migrations);
  });

  test('has rows for every table of its own', () => {
    expect(emptyTables(stored)).toEqual([]);
  });

  test('reads as it did, apart from fields that are new', async () => {
    expect(answers).not.toEqual([]);
    for (const { actorId, tenantId, path, body } of answers) {
      const answer = await application.as(actorId, tenantId).get(path);
      // 0.1.0 did not list a rejection that had a reason and no feedback.
      if (version === '0.1.0' && path.endsWith('/feedback')) {
        const items = answer.body.items.filter(({ category }) => category !== null);
        answer.body = {
          items,
          total: answer.body.total - (answer.body.items.length - items.length),
        };
      }
      expect({ path, ...answer }).toMatchObject({ path, status: 200, body });
    }
  });

  test("has an audit in which a subject's filter finds its threads, runs and proposals", async () => {
    const { admin } = ann.person.client;
    const { subjectType, subjectId } = threadKey('ann-waits');
    const { items } = await admin.audit({ subjectType, subjectId, itemsPerPage: 100 });
    expect(items.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['ConversationCreated', 'RunStarted', 'ApprovalRequested']),
    );
    expect(new Set(items.map(({ thread }) => thread?.subjectId))).toEqual(new Set([subjectId]));
  });

  test('has answers that can be found and rated', async () => {
    const { client } = ann.person;
    const { id, messages } = await chatThatIs('idle');
    const answer = messages.findLast(({ role }) => role === 'assistant');
    const { text } = answer.parts.findLast(({ type }) => type === 'text');
    const { items } = await client.listConversations({ search: text.toUpperCase() });
    expect(items.find((chat) => chat.id === id).match.snippet).toContain(text);
    expect(await client.rate(id, answer.id, { value: 'up' })).toEqual({ value: 'up', text: null });
  });

  test('has proposals that tell their story', async () => {
    const { items } = await ann.person.client.approvals.inbox({
      status: 'decided',
      itemsPerPage: 100,
    });
    const storyOf = (text) => items.findLast((each) => each.argumentsPreview.includes(text))!;
    const typesOf = (text) => storyOf(text).history.map(({ type }) => type);
    expect(typesOf('markerEdit')).toEqual(['proposed', 'edited', 'approved', 'executed']);
    expect(typesOf('markerRejected')).toEqual(['proposed', 'rejected', 'feedback']);
    expect(storyOf('markerResolved')).toMatchObject({
      cause: { type: 'event', name: 'changed' },
      history: [
        { type: 'proposed' },
        { type: 'approved', actorId: 'ann' },
        { type: 'unknown', actorId: null },
        { type: 'resolved', actorName: 'ann', reason: expect.stringMatching(/^markerResolution/) },
      ],
    });
  });

  test('has secrets that open, so that start-up has moved them to a new key', async () => {
    const now = await database.query(SECRETS);
    expect(now).toHaveLength(secrets.length);
    for (const secret of secrets) expect(now).not.toContainEqual(secret);
  });

  test('has a proposal and a question that a chat goes on from', async () => {
    const proposing = await chatThatIs('waiting-for-approval');
    const decided = await ann.person.decide(proposing.id, proposing.pendingApproval, 'approve');
    expect(decided.outcome.status).toBe('completed');
    expect(application.seen.writes.at(-1)).toMatch(/^markerOpen/);

    const asking = await chatThatIs('waiting-for-answer');
    const answered = await ann.person.answer(asking.id, asking.messages.at(-1).parts.at(-1), 'Yes');
    expect(answered.outcome.status).toBe('completed');
  });

  test('has a run that goes on after its approval, and one in line behind it', async () => {
    const { threads } = ann.person.client;
    const { thread } = await threads.find(threadKey('ann-waits'));
    await ann.decide((await threads.proposals(thread.id)).items[0], 'approve', 'executed');
    await eventually(async () => {
      const { items } = await threads.runs(thread.id);
      expect(items.map(({ status }) => status)).toEqual(['completed', 'cancelled', 'completed']);
    });
  });

  test('has situations that can be replayed', async () => {
    const { feedback } = ann.person.client.admin;
    const { id } = await feedback.startReplay('clerk');
    await application.drain();
    expect((await feedback.getReplay('clerk', id)).counts.avoided).toBeGreaterThan(0);
  });
});
