import { io } from 'socket.io-client';
import { Stream } from './stream.js';
import { eventually } from './wait.js';

/** A socket on the raw wire. It rejects with the `connect_error`. */
export async function connectToHub({ baseUrl, token }: any, options = {}) {
  const socket = io(new URL(baseUrl).origin, {
    path: '/hub/assistant',
    transports: ['websocket'],
    auth: { token },
    forceNew: true,
    reconnection: false,
    ...options,
  });
  const received: { name: string; payload: any }[] = [];
  socket.onAny((name, payload) => received.push({ name, payload }));
  await new Promise<void>((resolve, reject) => {
    socket.on('connect', resolve).on('connect_error', (error) => {
      socket.close();
      reject(error);
    });
  });

  const all = (wanted) =>
    received.filter(({ name }) => name === wanted).map(({ payload }) => payload);
  return {
    socket,
    received,
    all,
    watch: (conversationId) => socket.emitWithAck('WatchConversation', { conversationId }),
    unwatch: (conversationId) => socket.emitWithAck('UnwatchConversation', { conversationId }),
    until: (name, fields) =>
      eventually(() => expect(all(name)).toContainEqual(expect.objectContaining(fields))),
    text: () =>
      all('ConversationEvent')
        .filter(({ type }) => type === 'message.delta')
        .map(({ data }) => data.text)
        .join(''),
  };
}

/** Resolves once the stream has opened, or was refused. */
export async function joinTurn({ baseUrl, token }: any, chat) {
  const controller = new AbortController();
  const response = await fetch(`${baseUrl}/conversations/${chat}/events`, {
    headers: { authorization: `Bearer ${token}` },
    signal: controller.signal,
  });
  return Stream.of(response, controller);
}

/** The text of the last snapshot and of the deltas after it. */
export function joinedText({ events }: Stream) {
  return events.reduce((text, { type, data }) => {
    if (type === 'turn.snapshot') return data.message.parts.map((part) => part.text ?? '').join('');
    return type === 'message.delta' ? text + data.text : text;
  }, '');
}
