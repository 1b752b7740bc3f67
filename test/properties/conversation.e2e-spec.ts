import fc from 'fast-check';
import { addUserMessage, applyTurnEvent } from 'nest-assistant/client';
import { ChatTools } from '../e2e/fixtures/chat-tools.js';
import { type Host, startHost, testAgent } from '../support/host.js';
import { anthropic, chatCompletions, responses, WireServer } from '../support/providers/index.js';
import { awkwardText, check } from './check.js';

const WIRES = { chat: chatCompletions, responses, anthropic };
const QUESTION = JSON.stringify({ question: 'Which?', choices: ['This', 'That'] });

const words = fc.oneof(awkwardText, fc.constantFrom('', ' \n', 'Done.'));
const call = fc
  .tuple(
    fc.oneof(
      words.map((query) => ({ name: 'test_lookup', args: JSON.stringify({ query }) })),
      words.map((text) => ({ name: 'test_save', args: JSON.stringify({ text }) })),
      fc.constantFrom(
        { name: 'test_lookup', args: '{"query":"throw"}' },
        { name: 'test_save', args: '{"text":"throw"}' },
        { name: 'assistant_ask', args: QUESTION },
      ),
      fc.record({
        name: fc.constantFrom('test_save', 'no such/tool'),
        args: fc.constantFrom('', '{"text":"cut of', '[]'),
      }),
    ),
    fc.constantFrom(undefined, 'again'),
  )
  .map(([made, id]) => ({ ...made, id }));
const reply = fc.record({
  text: fc.array(words, { maxLength: 2 }),
  calls: fc.array(call, { maxLength: 3, size: 'max' }),
  end: fc.oneof(
    { weight: 5, arbitrary: fc.constant('stop') },
    fc.constantFrom('length', 'filter', 'cut-short'),
  ),
});

/** What the person does next, as far as the chat's state leaves a choice. */
const move = fc.record({
  text: words.map((text) => `Say ${text}`),
  choice: fc.constantFrom('approve', 'edit', 'reject', 'cancel'),
  replies: fc.array(reply, { minLength: 1, maxLength: 3 }),
});

const history = fc.record({
  agentId: fc.constantFrom(...Object.keys(WIRES)),
  moves: fc.array(move, { minLength: 2, maxLength: 7, size: 'max' }),
});

/** The stream carries no times, no title and no usage. */
const shown = ({ status, pendingApproval, messages }) => ({
  status,
  pendingApproval,
  messages: messages.map(({ id, sequence, role, status, errorCode, parts }) => ({
    id,
    sequence,
    role,
    status,
    errorCode,
    parts,
  })),
});

let host: Host;
const providers: Record<string, WireServer> = {};

beforeAll(async () => {
  for (const [id, wire] of Object.entries(WIRES))
    providers[id] = await WireServer.start(wire as any);
  const ids = Object.keys(WIRES);
  host = await startHost({
    providers: [ChatTools],
    options: {
      chatProfiles: Object.fromEntries(ids.map((id) => [id, { model: providers[id].model() }])),
      agents: ids.map((id) => ({ ...testAgent, id, chatProfile: id, allowQuestions: true })),
      limits: { maxHistoryMessages: 4, maxToolCallsPerTurn: 4 },
    },
  });
  host.app.get(ChatTools).handler = (input) => {
    if (Object.values(input).includes('throw')) throw new Error('It broke.');
    return input;
  };
});
afterAll(async () => {
  await host.close();
  await Promise.all(Object.values(providers).map((provider) => provider.stop()));
});

/** Gives the chat as a page has it after the move, from the stream alone where there is one. */
async function play(person, chat, { text, choice }) {
  const { id, status, pendingApproval, messages } = chat;
  const fold = (start, turn) => {
    expect(turn.outcome).toBeDefined();
    return turn.events.reduce(applyTurnEvent, start);
  };
  if (status === 'idle') {
    const sent = addUserMessage(chat, { text: text.replaceAll('\0', '').toWellFormed().trim() });
    return fold(sent, await person.send(id, sent.messages.at(-1)!.parts[0]['text']));
  }
  if (choice === 'cancel') {
    await person.post(`conversations/${id}/cancel`);
    return person.conversation(id);
  }
  if (status === 'waiting-for-answer') {
    const question = messages.at(-1).parts.findLast(({ type }) => type === 'question');
    return fold(chat, await person.answer(id, question, 'That'));
  }
  const edit = choice === 'edit' ? { arguments: { text } } : {};
  const decision = choice === 'reject' ? 'reject' : 'approve';
  return fold(chat, await person.decide(id, pendingApproval, decision, edit));
}

it('in any history, each provider accepts the transcript, and the reducer gives what is stored', () =>
  check(
    fc.asyncProperty(history, async ({ agentId, moves }) => {
      const [person, provider] = [host.person(), providers[agentId]];
      let chat = await person.conversation(await person.newChat(agentId));
      for (const { replies, ...rest } of moves) {
        const left: any[] = [...replies];
        provider.improvise = () => left.shift() ?? { text: 'Done.' };
        chat = await play(person, chat, rest);
        expect(provider.violations.splice(0)).toEqual([]);
        expect(shown(chat)).toEqual(shown(await person.conversation(chat.id)));
      }
    }),
    20,
  ));
