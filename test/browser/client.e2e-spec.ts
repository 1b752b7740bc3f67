import { addUserMessage, applyTurnEvent } from 'nest-assistant/client';
import { testAgent } from '../support/host.js';
import { never } from '../support/wait.js';
import { askWhich, call, pausing, proposeNote, useNotesHost } from './support/notes-host.js';

const host = useNotesHost({ agents: [{ ...testAgent, allowQuestions: true }] });

const withoutTimes = (conversation) =>
  JSON.parse(
    JSON.stringify(conversation, (key, value) =>
      /^(created|updated)At$/.test(key) ? undefined : value,
    ),
  );

/** A chat that is only ever folded, and is compared with a reload after each stream. */
async function foldedChat() {
  const { client, id: authorActorId } = host.person();
  let conversation = await client.createConversation({ agentId: 'helper', title: 'Folded' });
  const { id } = conversation;

  async function follow(turn, onEvent = undefined) {
    for await (const event of turn) {
      conversation = applyTurnEvent(conversation, event);
      await onEvent?.(event);
    }
    expect(withoutTimes(conversation)).toEqual(withoutTimes(await client.getConversation(id)));
    return conversation.messages.at(-1).status;
  }

  return {
    cancel: () => client.cancel(id),
    async send(text, onEvent = undefined) {
      const turn = await client.send(id, { text });
      conversation = addUserMessage(conversation, { text, authorActorId });
      return follow(turn, onEvent);
    },
    answer: async (choice) =>
      follow(await client.answer(id, conversation.messages.at(-1).parts.at(-1), { choice })),
    decide: async (decision) =>
      follow(await client.decide(id, conversation.pendingApproval, decision)),
  };
}

describe('a folded conversation equals a reload', () => {
  const find = call('find-notes', { query: 'Apollo' });

  it('after text and calls, good and bad, over several turns', async () => {
    const calls = [find, call('find-notes', {}), call('unknown', {})].flatMap((one) => one.calls);
    host.model.script({ text: ['Let me ', 'look.'], calls }, { text: ['Found ', 'it 🚀'] }, 'Bye.');
    const chat = await foldedChat();
    expect(await chat.send('Look')).toBe('completed');
    expect(await chat.send('Thanks')).toBe('completed');
  });

  it.each([
    ['an approval', { decision: 'approve' }],
    ['a rejection', { decision: 'reject', reason: 'No' }],
    ['an edit', { decision: 'approve', arguments: { text: 'Other', priority: 2, pinned: true } }],
  ])('after %s, with more calls behind it', async (_name, decision) => {
    const calls = [find, proposeNote(), find, call('set-budget', { euros: 1 })].flatMap(
      (one) => one.calls,
    );
    host.model.script({ text: 'Two changes.', calls }, 'Done.');
    const chat = await foldedChat();
    expect(await chat.send('Change')).toBe('waiting-for-approval');
    expect(await chat.decide(decision)).toBe('waiting-for-approval');
    expect(await chat.decide({ decision: 'approve' })).toBe('completed');
  });

  it('after a question and its answer', async () => {
    host.model.script({ text: 'One thing.', ...askWhich() }, 'Apollo it is.');
    const chat = await foldedChat();
    expect(await chat.send('Add a note')).toBe('waiting-for-answer');
    expect(await chat.answer('Apollo')).toBe('completed');
  });

  it('after a failure', async () => {
    host.model.script(find, { status: 400 });
    expect(await (await foldedChat()).send('Look')).toBe('failed');
  });

  it('after a cancel', async () => {
    host.model.script(pausing('So far', never()));
    const chat = await foldedChat();
    const status = await chat.send('Go', ({ type }) => type === 'message.delta' && chat.cancel());
    expect(status).toBe('cancelled');
  });
});

it('cancels the turn by leaving the loop', async () => {
  host.model.script(pausing('So far', never()));
  const person = host.person();
  const chat = await person.newChat();
  for await (const { type } of await person.client.send(chat, { text: 'Go' })) {
    if (type === 'message.delta') break;
  }
  await host.drain();
  expect((await person.conversation(chat)).messages[1]).toMatchObject({
    status: 'cancelled',
    parts: [{ text: 'So far' }],
  });
});
