import { Injectable } from '@nestjs/common';
import {
  AssistantPrivacy,
  ConversationMessages,
  defineTool,
  Tool,
  ToolError,
} from 'nest-assistant';
import { addUserMessage, applyTurnEvent } from 'nest-assistant/client';
import { z } from 'zod';
import { Summaries } from '../../libs/assistant/src/engine/index.js';
import { connectToHub, joinTurn } from '../support/hub.js';
import { eventually } from '../support/wait.js';
import { useAccounts } from './fixtures/accounts.js';
import { textOf } from './fixtures/chat-turns.js';
import { asker, consultStep, specialist } from './fixtures/consulting.js';
import { decide, held, inboxOf, refusal, useOffice } from './fixtures/office.js';
import { uploaded } from './fixtures/uploading.js';

const DONE = 'assistant-already-done';
const BUSY = refusal(409, 'assistant-conversation-busy');
const NOTHING_TO_RETRY = refusal(409, 'assistant-nothing-to-retry');
const NOT_REPLACEABLE = refusal(409, 'assistant-message-not-replaceable');

const idsOf = (turn) => turn.all('turn.started')[0];
const failure = () => {
  throw Object.assign(new Error('Refused.'), { status: 400 });
};
const promptOf = ({ system, messages }) => [system, ...messages.map(({ text }) => text)].join('\n');
const textsOf = async (by, chat) => (await by.conversation(chat)).messages.map(textOf);

/** It names the last answer unless `body` is given, which saves the wait for a second click. */
async function retry(by, chat, body?) {
  const { messages } = await by.conversation(chat);
  const expectedMessageId = messages.findLast(({ role }) => role === 'assistant')?.id;
  return (await by.stream(`conversations/${chat}/retry`, body ?? { expectedMessageId })).ended();
}

const edit = (by, chat, turn, text, fields = {}) =>
  by.send(chat, text, { replacesMessageId: idsOf(turn).userMessageId, ...fields });

/** A client that folds `events` into `before` has what a fetch gives, but for the times that no event carries. */
async function expectSameAsFetched(by, before, events) {
  const shown = ({ messages }) =>
    JSON.parse(JSON.stringify(messages)).map((message) => ({ ...message, createdAt: undefined }));
  const folded = events.reduce(applyTurnEvent, before);
  expect(shown(folded)).toEqual(shown(await by.conversation(before.id)));
}

describe('in an office', () => {
  const tags: string[] = [];
  const tag = (name, settings = {}) =>
    defineTool({
      id: `invoices.${name}`,
      description: 'For the tests.',
      input: z.object({ text: z.string() }),
      effect: 'mutation',
      approval: 'none',
      ...settings,
    });

  @Injectable()
  class Tags {
    @Tool(tag('tag')) tag({ text }: any) {
      tags.push(text);
      if (text === 'lost') throw new ToolError('ai-tool-outcome-unknown', 'The line is dead.');
    }
    @Tool(tag('book', { policy: 'finance' })) book({ text }: any) {
      tags.push(text);
    }
    @Tool(tag('seal', { classification: 'confidential' })) seal({ text }: any) {
      tags.push(text);
    }
  }

  const office = useOffice('PostgreSQL', {
    providers: [Tags],
    options: {
      limits: { maxHistoryMessages: 8 },
      approvalPolicies: [{ id: 'four-eyes', fourEyes: true }],
      agents: [
        asker({ allowQuestions: true }),
        asker({ id: 'doer', autonomy: 'execute' }),
        specialist('clerk', { routes: ['asker-decides'], allowRequests: true }),
        specialist('lender', { routes: ['subject-asker-rights'] }),
      ],
    },
  });
  const { replies, requests } = office.scriptFor('chat');
  const script = (...more) => replies.push(...more);
  const prompt = () => promptOf(requests.at(-1));
  const codes = () => requests.at(-1).results.map(({ code }) => code ?? 'ok');
  const tagging = (text, name = 'tag') => ({
    calls: [{ tool: `invoices.${name}`, input: { text } }],
  });
  const post = (chat, text) =>
    office.host.app.get(ConversationMessages).post(chat, { text, withoutPersonCheck: true });
  const summarized = () => office.host.app.get(Summaries).untilIdle();
  let second, invoice, person;

  beforeAll(async () => {
    second = await office.startNode();
  });
  afterAll(() => second.close());
  beforeEach(() => {
    invoice = office.invoice();
    person = invoice.lead;
    replies.length = tags.length = 0;
  });

  describe('a retry', () => {
    it('replaces the answer, keeps what the application has posted, and repeats no question', async () => {
      script('Poor.', 'Better.');
      const { chat, turn } = await person.ask('Why?');
      await post(chat, 'The export is ready.');
      const before = await person.conversation(chat);
      const retried = await retry(person, chat, {});

      expect(idsOf(retried)).toMatchObject({
        userMessageId: idsOf(turn).userMessageId,
        replaced: { messageIds: [idsOf(turn).assistantMessageId], kept: [] },
      });
      expect(await textsOf(person, chat)).toEqual(['Why?', 'The export is ready.', 'Better.']);
      expect(prompt().match(/Why\?|Poor|export is ready/g)).toEqual(['export is ready', 'Why?']);
      await expectSameAsFetched(person, before, retried.events);
    });

    it('can pause and go on, however much was posted after its question', async () => {
      script(failure, invoice.call('credit'));
      const { chat } = await person.ask('Credit it.');
      for (let count = 0; count < 10; count++) await post(chat, 'News.');
      const { approval } = await retry(person, chat);
      const paused = requests.at(-1);
      expect((await person.decide(chat, approval, 'approve')).outcome.status).toBe('completed');
      expect(requests.at(-1).system).toBe(paused.system);
      expect(requests.at(-1).messages[0]).toEqual(paused.messages[0]);
      expect(paused.messages[0].text).toBe('Credit it.');
    });

    it('starts one turn for several at once, on two nodes', async () => {
      const { chat } = await person.ask();
      const asked = requests.length;
      const all = await Promise.all(
        [person, person.on(second), person].map((by) => retry(by, chat, {})),
      );
      expect(all.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
      expect(requests).toHaveLength(asked + 1);
    });

    it("is refused without an answer, for an earlier one, during a turn, and in another's chat", async () => {
      expect(await retry(person, await person.newChat())).toMatchObject(NOTHING_TO_RETRY);
      const { chat, turn } = await person.ask();
      script(invoice.call('credit'));
      const waiting = await person.send(chat);
      expect(await retry(person, chat)).toMatchObject(BUSY);
      await person.decide(chat, waiting.approval, 'reject');
      const expectedMessageId = idsOf(turn).assistantMessageId;
      expect(await retry(person, chat, { expectedMessageId })).toMatchObject(NOTHING_TO_RETRY);
      expect((await invoice.deputy.post(`conversations/${chat}/retry`, {})).status).toBe(404);
    });
  });

  describe('a change that was made', () => {
    it('stays in view, is told to the model, and is not proposed again in any later retry', async () => {
      const credit = invoice.call('credit', { cents: 451 });
      script(invoice.call('get'), credit, 'Poor.');
      const { chat, turn } = await person.ask('Credit it.');
      const edited = { invoiceId: invoice.id, cents: 450 };
      await person.decide(chat, turn.approval, 'approve', { arguments: edited });

      for (const repeated of [credit, invoice.call('credit', edited)]) {
        script(repeated, 'Better.');
        const before = await person.conversation(chat);
        const retried = await retry(person, chat);
        expect([retried.approval, codes()]).toEqual([undefined, [DONE]]);
        expect(prompt()).toMatch(/<changes-made>[^<]*invoices\.credit .*"cents":450.*: succeeded/);
        expect(prompt()).not.toMatch(/Poor|Better|invoices\.get \{/);
        await expectSameAsFetched(person, before, retried.events);
      }
      expect((await person.conversation(chat)).messages).toMatchObject([
        { role: 'user' },
        {
          isReplaced: true,
          parts: [
            { toolId: 'invoices.credit', status: 'succeeded' },
            { type: 'approval', status: 'superseded' },
            { type: 'approval', status: 'executed' },
          ],
        },
        { role: 'assistant', status: 'completed' },
      ]);
      expect(invoice.called()).toEqual(['get', 'credit']);

      script(credit);
      expect((await person.send(chat, 'Once more.')).approval).toBeDefined();
      expect(prompt()).toContain('"cents":450');
    });

    it('is not made again by an agent that acts alone, also after an edit or with an unknown outcome', async () => {
      const long = `${'x'.repeat(900)} the end`;
      const calls = [tagging(long), tagging('lost'), tagging('pin-1234', 'seal')];
      script(...calls, 'Tagged.');
      const { chat, turn } = await person.ask('Tag it.', { agentId: 'doer' });
      const before = addUserMessage(await person.conversation(chat), {
        text: 'Tag it well.',
        authorActorId: person.id,
      });
      script(...calls, 'Tagged.');
      const edited = await edit(person, chat, turn, 'Tag it well.');
      await expectSameAsFetched(person, before, edited.events);
      expect(JSON.stringify(idsOf(edited))).not.toContain('pin-1234');
      script(...calls, tagging('new'));
      await retry(person, chat);

      expect(codes()).toEqual([DONE, 'ai-tool-outcome-unknown', DONE, 'ok']);
      expect(tags).toEqual([long, 'lost', 'pin-1234', 'new']);
      expect(prompt()).toMatch(
        /the end"\}: succeeded\n.*: unknown.*\ninvoices.seal \[redacted\]: succeeded/,
      );
    });

    it('is told to the model once, also when the window has moved past it, and after a pause', async () => {
      const chat = await person.newChat('doer');
      const texts = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((count) => `tag-${count}`);
      const turns: any[] = [];
      for (const text of texts) {
        script(tagging(text));
        turns.push(await person.send(chat));
      }
      const told = () =>
        prompt()
          .match(/tag-\d/g)
          ?.sort();
      await edit(person, chat, turns[0], 'Anew.');
      expect(told()).toEqual(texts);
      await summarized();
      script(invoice.call('credit'));
      await person.decide(chat, (await retry(person, chat)).approval, 'reject');
      expect(told()).toEqual(texts);
    });

    it('by a consulted agent is not proposed again, whoever has decided it', async () => {
      for (const agentId of ['clerk', 'lender']) {
        const credit = invoice.call('credit', { cents: agentId.length });
        invoice.script(credit, 'Proposed.', credit);
        script(consultStep(agentId, invoice), 'Asked.', consultStep(agentId, invoice, 'Well?'));
        const { chat, turn } = await person.ask();
        if (turn.approval) await person.decide(chat, turn.approval, 'approve');
        else await decide(invoice.deputy, (await invoice.proposals(agentId))[0]);
        await office.settle();
        const retried = await retry(person, chat);
        expect([retried.approval, invoice.codes()]).toEqual([undefined, [DONE]]);
        expect(idsOf(retried).replaced.kept).toHaveLength(1);
      }
      expect(invoice.called()).toEqual(['credit', 'credit']);
    });

    it('by starting a run starts no second one', async () => {
      const input = { subjectId: invoice.id, message: 'Check it.' };
      const request = { calls: [{ tool: 'assistant.request.clerk.invoice', input }] };
      script(request, 'Asked.', request);
      const { chat } = await person.ask();
      await retry(person, chat);
      expect(codes()).toEqual([DONE]);
      await invoice.runsAre(['completed']);
    });
  });

  describe('what a replaced turn waits for', () => {
    it('is withdrawn by an edit, but not by one that is refused', async () => {
      script(invoice.call('credit'));
      const { chat, turn } = await person.ask();
      const refused = await edit(person, chat, turn, 'No.', { fileIds: ['none'] });
      expect(refused).toMatchObject(refusal(404, 'assistant-file-not-found'));
      await invoice.becomes(turn.approval, 'pending');

      const input = { question: 'Which?', choices: ['This', 'That'] };
      script({ calls: [{ tool: 'assistant.ask', input }] });
      const asking = await edit(person, chat, turn, 'No.');
      await invoice.becomes(turn.approval, 'withdrawn');
      await edit(person, chat, asking, 'Never mind.');
      expect((await person.answer(chat, asking.question, 'This')).status).toBe(409);
      expect(await textsOf(person, chat)).toEqual(['Never mind.', 'Done.']);
    });

    it("leaves the approvers' inboxes", async () => {
      invoice.script(invoice.call('remind'));
      script(invoice.call('credit', { policy: 'four-eyes' }), consultStep('lender', invoice));
      const { chat } = await person.ask();
      expect(await inboxOf(invoice.deputy)).toHaveLength(2);
      expect(idsOf(await retry(person, chat)).replaced.kept).toEqual([]);
      expect(await inboxOf(invoice.deputy)).toEqual([]);
    });
  });

  describe('an edit', () => {
    it('replaces a message and what followed, for every tab, and renames the chat', async () => {
      const chat = await person.newChat();
      const turn = await person.send(chat, 'Frist.', { clientMessageId: 'first' });
      await post(chat, 'News.');
      await person.send(chat, 'A follow-up.');
      const before = await person.conversation(chat);
      const tab = await connectToHub(person.on(second));
      await tab.watch(chat);
      await edit(person, chat, turn, 'First.', { clientMessageId: 'second' });

      expect(prompt()).not.toMatch(/Frist|follow-up/);
      expect(await textsOf(person, chat)).toEqual(['News.', 'First.', 'Done.']);
      expect(await person.conversation(chat)).toMatchObject({
        title: 'First.',
        hasOlderMessages: false,
      });
      await tab.until('ConversationEvent', { type: 'turn.completed' });
      await expectSameAsFetched(person, before, tab.all('ConversationEvent'));
      tab.socket.close();

      const duplicate = refusal(409, 'assistant-message-duplicate');
      expect(await person.send(chat, 'Frist.', { clientMessageId: 'first' })).toMatchObject(
        duplicate,
      );
      expect(await edit(person, chat, turn, 'First.', { clientMessageId: 'second' })).toMatchObject(
        duplicate,
      );
      expect(await edit(person, chat, turn, 'Again.')).toMatchObject(NOT_REPLACEABLE);
    });

    it("keeps a title that was chosen, and takes only one's own message of this chat", async () => {
      const [{ chat, turn }, other] = [await person.ask(), await person.ask()];
      await person.client.renameConversation(chat, 'Mine');
      const replacing = (replacesMessageId) => person.send(chat, 'New.', { replacesMessageId });
      for (const id of [idsOf(other.turn).userMessageId, 'no-id', ''])
        expect(await replacing(id)).toMatchObject(refusal(404, 'assistant-message-not-found'));
      expect(await replacing(idsOf(turn).assistantMessageId)).toMatchObject(NOT_REPLACEABLE);
      await edit(person, chat, turn, 'New.');
      expect((await person.conversation(chat)).title).toBe('Mine');
    });

    it('takes from the model the files that it leaves out, and stays marked as having read them', async () => {
      const chat = await person.newChat('doer');
      const files: any[] = [];
      for (const name of ['earlier', 'kept', 'dropped'])
        files.push(await uploaded(person, chat, `${name}.txt`, `The ${name} text.`));
      const fileIds = files.map(({ id }) => id);
      const reading = {
        calls: fileIds.map((fileId) => ({ tool: 'assistant.files.read', input: { fileId } })),
      };
      const first = await person.send(chat, 'One.', { fileIds: [fileIds[0]] });
      const turn = await person.send(chat, 'All.', { fileIds });
      script(reading);
      await edit(person, chat, turn, 'Fewer.', { fileIds: [fileIds[1]] });
      expect(codes().map((code) => code === 'ok')).toEqual([true, true, false]);
      expect(prompt()).not.toContain('dropped text');

      script(tagging('after'));
      expect((await edit(person, chat, first, 'None.')).approval).toBeDefined();
    });

    it.each(['stored', 'being written'])(
      'leaks nothing through a summary that is %s',
      async (when) => {
        const { model } = office.host;
        const facts = (request) =>
          `Facts: ${promptOf(request)
            .match(/fact-\d/g)
            ?.join(' ')}`;
        const writing = held();
        model.summaryReply = async (request) => {
          if (when !== 'stored') await writing.reply();
          return facts(request);
        };
        const chat = await person.newChat();
        const turns: any[] = [];
        for (const count of [1, 2, 3, 4]) turns.push(await person.send(chat, `fact-${count}`));
        await (when === 'stored' ? summarized() : writing.asked);
        await edit(person, chat, turns[1], 'fact-5');
        expect(prompt().match(/fact-\d/g)).toEqual(['fact-1', 'fact-5']);
        writing.release();
        await summarized();
        await person.send(chat, 'fact-6');
        expect(prompt().match(/fact-\d/g)).toEqual(['fact-1', 'fact-5', 'fact-6']);
      },
    );

    it('is in the audit, and what it replaced is exported and erased with the person', async () => {
      const { chat, turn } = await person.ask('Withdrawn words.');
      await edit(person, chat, turn, 'Others.');
      await retry(person, chat);
      const rows = (text) => office.host.database.query(text, [chat]);
      expect(
        await rows(`SELECT type FROM nhai.audit_events
          WHERE details ->> 'conversationId' = $1 AND details ->> 'messageId' IS NOT NULL ORDER BY position`),
      ).toEqual([{ type: 'MessageEdited' }, { type: 'AnswerRetried' }]);

      const privacy = office.host.app.get(AssistantPrivacy);
      const by = { tenantId: null };
      const exported: any[] = [];
      for await (const record of privacy.exportActor(person.id, by)) exported.push(record);
      expect(exported.find(({ type }) => type === 'message').data).toMatchObject({
        parts: [{ text: 'Withdrawn words.' }],
        replacedAt: expect.anything(),
      });
      await privacy.eraseActor(person.id, by);
      expect(await rows('SELECT FROM nhai.messages WHERE conversation_id = $1')).toEqual([]);
    });
  });

  describe('in a thread', () => {
    it("only one's own last turns are replaced, and others then get the new ones", async () => {
      const { member, reader } = invoice;
      await invoice.run();
      const thread = await invoice.threadOf();
      expect(await retry(member, thread)).toMatchObject(NOTHING_TO_RETRY);
      invoice.script(failure);
      const turn = await member.send(thread, 'Is it paid?');
      expect(await retry(person, thread)).toMatchObject(NOTHING_TO_RETRY);
      expect(await edit(person, thread, turn, 'Mine.')).toMatchObject(NOT_REPLACEABLE);
      expect((await retry(reader, thread)).status).toBe(403);

      invoice.script('It is paid.');
      await retry(member, thread);
      await person.send(thread, 'When?');
      expect(promptOf(invoice.requests.at(-1))).toMatch(/Is it paid\?[^]*It is paid\./);
      expect(await edit(member, thread, turn, 'Is it due?')).toMatchObject({
        ...NOT_REPLACEABLE,
        body: { message: expect.stringContaining("someone else's message") },
      });
      expect(await textsOf(reader, thread)).toContain('When?');
    });

    it("the notes are the last answer's, also if an earlier one wrote the same", async () => {
      await invoice.run();
      const thread = await invoice.threadOf();
      for (const memory of ['Paid.', 'Unpaid.', 'Paid.'])
        invoice.script(
          { calls: [{ tool: 'assistant.memory.update', input: { memory } }] },
          'Noted.',
        );
      await invoice.member.send(thread);
      await retry(invoice.member, thread);
      await retry(invoice.member, thread);
      expect(invoice.codes()).toEqual(['ok']);
    });

    it('a watcher is shown no more of a change than a fetch would give them', async () => {
      const accountant = invoice.join('approver', { rights: ['finance'] });
      await invoice.run();
      const thread = await invoice.threadOf();
      invoice.script(tagging('margin-12', 'book'));
      await accountant.decide(thread, (await accountant.send(thread)).approval, 'approve');
      const tab = await connectToHub(invoice.reader);
      await tab.watch(thread);
      expect(JSON.stringify(idsOf(await retry(accountant, thread)))).toContain('margin-12');
      await tab.until('ConversationEvent', { type: 'turn.completed' });
      const { data } = tab.all('ConversationEvent').findLast(({ type }) => type === 'turn.started');
      const { messages } = await invoice.reader.conversation(thread);
      expect(data.replaced.kept).toEqual([messages.at(-2)]);
      expect(JSON.stringify(data)).not.toContain('margin-12');
      tab.socket.close();
    });
  });

  describe('a node that has stopped renewing its lease', () => {
    const LOST = { status: 'failed', errorCode: 'assistant-server-lost' };
    const leases = (text) => office.host.database.query(text);
    const lapse = () =>
      leases("UPDATE nhai.turns SET lease_expires_at = now() WHERE status = 'running'");

    /** A turn on the second node, whose model does not answer until it is released. */
    async function startSlowTurn() {
      const slow = held('Too late.');
      script(slow.reply);
      const chat = await person.newChat();
      const turn = await person.on(second).start(chat);
      await slow.asked;
      return { chat, turn, release: slow.release };
    }

    /** As if its node had died, a turn is running again that no node runs. */
    async function orphan() {
      const { chat } = await person.ask();
      await office.host.database.query(
        `UPDATE nhai.turns SET status = 'running', ended_at = NULL,
           deadline_at = now() + interval '1 hour', lease_expires_at = now() + interval '1 hour'
         WHERE conversation_id = $1`,
        [chat],
      );
      return chat;
    }

    it('loses its turn, for one who reads, joins, sends or retries', async () => {
      const [read, joined, sent, retried] = await Promise.all([1, 2, 3, 4].map(orphan));
      const stream = await joinTurn(person, joined);
      expect((await person.conversation(read)).status).toBe('running');
      await lapse();
      const [conversation, , ...turns] = await Promise.all([
        person.conversation(read),
        stream.ended(),
        person.send(sent),
        retry(person, retried, {}),
      ]);
      expect(conversation).toMatchObject({ status: 'idle', messages: [{}, LOST] });
      expect(stream.outcome).toMatchObject(LOST);
      expect(turns.map(({ outcome }) => outcome.status)).toEqual(['completed', 'completed']);
    });

    it('loses it for one who only lists their chats', async () => {
      await orphan();
      await lapse();
      expect((await person.client.listConversations()).items).toMatchObject([{ status: 'idle' }]);
    });

    it('keeps a slow turn that it still runs, and renews its lease', async () => {
      const { chat, turn, release } = await startSlowTurn();
      await lapse();
      expect((await person.on(second).conversation(chat)).status).toBe('running');
      const [{ end }] =
        await leases(`UPDATE nhai.turns SET lease_expires_at = now() + interval '1 hour'
        WHERE status = 'running' RETURNING lease_expires_at::text AS end`);
      const renewed = `SELECT FROM nhai.turns WHERE lease_expires_at > now() AND lease_expires_at < '${end}'`;
      await eventually(async () => expect(await leases(renewed)).toHaveLength(1));
      release();
      expect((await turn.ended()).outcome.status).toBe('completed');
    });

    it('writes nothing when it wakes', async () => {
      const { chat, turn, release } = await startSlowTurn();
      // With its deadline passed too, the turn gets no last chance that its node could take.
      await leases(`UPDATE nhai.turns SET lease_expires_at = now(), deadline_at = now()
        WHERE status = 'running'`);
      await retry(person, chat);
      release();
      expect((await turn.ended()).outcome).toMatchObject(LOST);
      expect(await textsOf(person, chat)).toEqual(['Hello.', 'Done.']);
    });

    it('loses it for one who only listens', async () => {
      const chat = await orphan();
      await lapse();
      const tab = await connectToHub(person);
      await tab.watch(chat);
      await tab.until('ConversationEvent', { data: expect.objectContaining(LOST) });
      tab.socket.close();
    });
  });
});

describe('a plan that was carried out', () => {
  const bank = useAccounts();

  it('keeps its steps and its undo, and is not made again once it is undone', async () => {
    const some = await bank.open();
    const calls = [some.add(0, 1), some.add(1, 2), some.add(2, 4)];
    const { chat, turn } = await some.ask(calls);
    const skip = [turn.approval.steps[2].invocationId];
    await some.lead.decide(chat, turn.approval, 'approve', { skip });
    const before = await some.lead.conversation(chat);
    bank.replies.push({ calls });
    const retried = await retry(some.lead, chat);
    expect([retried.approval, bank.codes()[0]]).toEqual([undefined, DONE]);
    expect(promptOf(bank.requests.at(-1)).match(/"cents":\d\}: succeeded/g)).toHaveLength(2);
    await expectSameAsFetched(some.lead, before, retried.events);

    const done = idsOf(retried).replaced.kept[0].parts.at(-1);
    const { body: undo } = await some.lead.post(`approvals/${done.approvalId}/undo`, {});
    await decide(some.lead, undo);
    await some.becomes(undo, 'executed');
    bank.replies.push({ calls: [calls[0]] });
    expect((await retry(some.lead, chat)).approval).toBeUndefined();
    expect(promptOf(bank.requests.at(-1))).toContain('succeeded (undone since)');
    expect(await some.balances()).toEqual([100, 100, 100]);
  });
});
