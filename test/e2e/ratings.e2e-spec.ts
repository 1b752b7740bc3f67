import { Injectable } from '@nestjs/common';
import { AssistantPrivacy, defineAgent, type Feedback, FeedbackSink } from 'nest-assistant';
import { startHost } from '../support/host.js';
import { adminOf } from './fixtures/admin-person.js';
import { clerk, refusal, useOffice } from './fixtures/office.js';

const received: any[] = [];
const latest = new Map<string, string>();

@Injectable()
@FeedbackSink()
class Sink implements FeedbackSink {
  /** It knows only of feedback on proposals, and uses the fields that those have. */
  receive(feedback: Feedback) {
    const { approvalId, actorId, toolId, category } = feedback;
    latest.set(`${approvalId.trim()} ${actorId}`, `${toolId.trim()} ${category.trim()}`);
    received.push(feedback);
  }
}

const guide = defineAgent({
  id: 'guide',
  instructions: 'Guide.',
  tools: [],
  suggestions: ['Help', { en: 'Show me', nl: 'Laat zien' }],
});
const office = useOffice('PostgreSQL', {
  providers: [Sink],
  options: { agents: [guide, clerk('clerk'), clerk('talkative', {}, { canChat: true })] },
});

let person;
beforeEach(() => {
  person = office.person({ name: 'Ann' });
});

async function answered(agentId = 'guide', by = person) {
  const { chat, turn } = await by.ask('Hello.', { agentId });
  const { assistantMessageId: messageId, userMessageId } = turn.events[0].data;
  const path = `conversations/${chat}/messages/${messageId}/rating`;
  const rate = (value, text?) => by.client.rate(chat, messageId, { value, text });
  return { chat, messageId, userMessageId, path, rate };
}
const shown = async (chat, by = person) => (await by.conversation(chat)).messages.at(-1).rating;
const countsOf = async (agentId, query = '', admin = office.admin()) =>
  (await admin.read(`agents/${agentId}/feedback/summary?${query}`)).ratings;

describe('a rating', () => {
  it('is shown, replaced and taken back, and the sink hears of each once', async () => {
    const { chat, messageId, rate } = await answered();
    expect(await rate('down', ' Too\0 vague. ')).toEqual({ value: 'down', text: 'Too vague.' });
    expect(await shown(chat)).toEqual({ value: 'down', text: 'Too vague.' });
    await rate('up', null);
    expect(await shown(chat)).toEqual({ value: 'up', text: null });
    await person.client.removeRating(chat, messageId);
    await person.client.removeRating(chat, messageId);
    expect(await shown(chat)).toBeUndefined();

    await office.host.drain();
    const about = { conversationId: chat, agentId: 'guide', agentVersion: 1, actorName: 'Ann' };
    expect(received.filter((each) => each.messageId === messageId)).toMatchObject([
      { ...about, value: 'down', text: 'Too vague.', scopeKey: 'global' },
      { ...about, value: 'up', text: null },
      { ...about, value: null, text: null },
    ]);
    expect(latest.get(`${messageId} ${person.id}`)).toBe('assistant.answer other');
    const { items } = await office.admin().read(`audit?actorId=${person.id}`);
    expect(items.slice(0, 3).map(({ type }) => type)).toEqual([
      'RatingRemoved',
      'AnswerRated',
      'AnswerRated',
    ]);
    const listed = await office.admin().read('agents/guide/feedback');
    expect(JSON.stringify([items, listed, office.host.logs])).not.toMatch(/vague|"down"/);
  });

  it("is refused for anything but an answer in the caller's own chat", async () => {
    const [{ chat, userMessageId, path }, other] = [await answered(), await answered()];
    for (const [method, body] of [['PUT', { value: 'up' }], ['DELETE']]) {
      for (const stranger of [office.person(), office.person({ rights: ['admin'] })]) {
        expect(await stranger.request(method, path, body)).toMatchObject(
          refusal(404, 'assistant-conversation-not-found'),
        );
      }
      for (const id of [userMessageId, other.messageId, 'nonsense']) {
        expect(
          await person.request(method, `conversations/${chat}/messages/${id}/rating`, body),
        ).toMatchObject(refusal(404, 'assistant-message-not-found'));
      }
    }
    for (const body of [{}, { value: 'fine' }, { value: 'up', text: 'a'.repeat(1001) }])
      expect(await person.request('PUT', path, body)).toMatchObject({ status: 400 });
    expect(await shown(chat)).toBeUndefined();
  });

  it("is each reader's own in a thread", async () => {
    const invoice = office.invoice({ divisionId: 'east' });
    await invoice.run();
    const thread = await invoice.threadOf();
    const { id } = (await invoice.lead.conversation(thread)).messages.at(-1);
    await invoice.reader.client.rate(thread, id, { value: 'down', text: 'Wrong.' });
    await invoice.lead.client.rate(thread, id, { value: 'up' });
    const readers = [invoice.reader, invoice.lead, invoice.member];
    expect(await Promise.all(readers.map((by) => shown(thread, by)))).toEqual([
      { value: 'down', text: 'Wrong.' },
      { value: 'up', text: null },
      undefined,
    ]);
    await expect(invoice.outsider.client.rate(thread, id, { value: 'up' })).rejects.toMatchObject({
      status: 404,
    });
    expect(await countsOf('clerk', 'scopeKey=division:east')).toEqual([
      { agentVersion: 1, up: 1, down: 1, people: 2 },
    ]);
    expect(await countsOf('clerk', 'scopeKey=global')).toEqual([]);

    const privacy = office.host.app.get(AssistantPrivacy);
    const exported: any[] = [];
    for await (const record of privacy.exportActor(invoice.reader.id, { tenantId: null }))
      exported.push(record);
    expect(exported.filter(({ type }) => type === 'rating')).toMatchObject([
      { data: { messageId: id, value: 'down', text: 'Wrong.' } },
    ]);
    await privacy.eraseActor(invoice.reader.id, { tenantId: null });
    expect(await countsOf('clerk')).toEqual([{ agentVersion: 1, up: 1, down: 0, people: 1 }]);
  });

  it('counts for the version that answered, also after a retry, and not for a later agent with its id', async () => {
    const admin = office.admin();
    const agent = await admin.create();
    const first = await answered(agent.id);
    await admin.save(agent, { instructions: 'Be brief.' });
    await first.rate('down');
    const retried = await (await person.client.retry(first.chat)).collect();
    expect(retried.status).toBe('completed');
    expect(await shown(first.chat)).toBeUndefined();
    await expect(first.rate('up')).rejects.toMatchObject({ code: 'assistant-message-not-found' });
    const { id } = (await person.conversation(first.chat)).messages.at(-1);
    await person.client.rate(first.chat, id, { value: 'up' });

    const counts = [
      { agentVersion: 1, up: 0, down: 1, people: 1 },
      { agentVersion: 2, up: 1, down: 0, people: 1 },
    ];
    expect(await countsOf(agent.id)).toEqual(counts);
    expect(await countsOf(agent.id, 'agentVersion=2')).toEqual([counts[1]]);
    expect(await countsOf(agent.id, 'from=2020-01-01&to=2020-02-01')).toEqual([]);
    await admin.send('DELETE', `agents/${agent.id}`);
    await admin.create({ id: agent.id });
    expect(await countsOf(agent.id)).toEqual([]);
  });

  it("is counted for its own tenant's administrators only", async () => {
    await (await answered('talkative', office.person({ tenantId: 'north' }))).rate('up');
    const seenIn = (tenant) =>
      countsOf('talkative', '', adminOf(office.host, { tenant_id: tenant }));
    expect([await seenIn('north'), await seenIn('south')]).toMatchObject([[{ up: 1 }], []]);
  });
});

describe('a new chat', () => {
  const summaryOf = async (agentId, headers?) =>
    (await person.get('agents', headers)).body.find(({ id }) => id === agentId);

  it("offers no background agent unasked, and has suggestions in the reader's language", async () => {
    expect(await summaryOf('guide', { 'accept-language': 'nl-BE' })).toMatchObject({
      canChat: true,
      suggestions: ['Help', 'Laat zien'],
    });
    expect([await summaryOf('clerk'), await summaryOf('talkative')]).toMatchObject([
      { canChat: false },
      { canChat: true },
    ]);
    expect((await person.ask('Hello.', { agentId: 'clerk' })).turn.text).toBe('Done.');
  });

  it('offers a background agent where the application has no other', async () => {
    const only = { ...guide, run: { worksOn: ['nh-system'] } };
    const host = await startHost({ options: { agents: [only] } });
    const { body } = await host
      .person()
      .get('agents')
      .finally(() => host.close());
    expect(body).toMatchObject([{ id: 'guide', canChat: true }]);
  });

  it("follows an administrator for their own agent, and the code for the code's", async () => {
    const admin = office.admin();
    const settings = { canChat: false, suggestions: ['Hi'], pageActions: ['navigate'] };
    const agent = await admin.create(settings);
    expect(agent).toMatchObject(settings);
    expect(await summaryOf(agent.id)).toMatchObject({ canChat: false, suggestions: ['Hi'] });
    await admin.save(agent, { canChat: null });
    expect(await summaryOf(agent.id)).toMatchObject({ canChat: true, suggestions: ['Hi'] });

    const ofCode = await admin.agent('guide');
    expect((await admin.save(ofCode, { pageActions: ['navigate'] })).body.errors).toEqual({
      pageActions: ['not-allowed'],
    });
    expect(await admin.save(ofCode, { description: 'New.' })).toMatchObject({ status: 200 });
    expect((await summaryOf('guide')).suggestions).toEqual(['Help', 'Show me']);
  });
});
