import { applyTurnEvent, AssistantClient } from 'nest-assistant/client';
import { eventually } from '../support/wait.js';
import { call, useNotesHost } from './support/notes-host.js';

const host = useNotesHost();

let hub;
afterEach(() => hub.close());
const next = (name) => new Promise<any>((resolve) => hub.on(name, resolve));

it('comes back with a fresh token when the old one expires, and still watches', async () => {
  const person = host.person();
  let conversation = await person.client.createConversation({ agentId: 'helper' });
  // Every token is short-lived until one has been accepted, however slow this machine is.
  let hasConnected = false;
  const expiring = () => host.person({ sub: person.id, exp: Math.ceil(Date.now() / 1000) + 1 });
  const token = () => (hasConnected ? person : expiring()).token;
  hub = new AssistantClient({ baseUrl: host.baseUrl, token }).openHub();
  hub.on('ConversationEvent', (event) => (conversation = applyTurnEvent(conversation, event)));
  const watching = hub.watch(conversation.id);
  await next('connected');
  hasConnected = true;
  expect(await next('disconnected')).toMatchObject({ willRetry: true });
  await next('connected');
  expect(await watching).toBe(true);

  host.model.script(call('find-notes', { query: 'Apollo' }), 'Found it.');
  await person.send(conversation.id, 'Look');
  const { messages } = await person.conversation(conversation.id);
  await eventually(() =>
    expect(conversation).toMatchObject({
      status: 'idle',
      messages: messages.map(({ id, parts }) => ({ id, parts })),
    }),
  );
});

it('gives up for someone without access', async () => {
  hub = host.person({ permissions: [] }).client.openHub();
  expect(await next('disconnected')).toMatchObject({
    error: { code: 'assistant-forbidden' },
    willRetry: false,
  });
});
