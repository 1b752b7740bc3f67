import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from 'socket.io';
import { AssistantClient } from './index.js';

let server, hub, handshakes, refusals, watched;

beforeEach(async () => {
  [handshakes, refusals, watched] = [[], [], []];
  const http = createServer((_request, response) => {
    response.end(JSON.stringify({ enabled: true, hubPath: '/hub' }));
  });
  server = new Server(http, { path: '/hub' });
  server.use(({ handshake }, next) => {
    handshakes.push([handshake.auth.token, handshake.query.divisionId]);
    next(refusals.length > 0 ? new Error(refusals.shift()) : undefined);
  });
  server.on('connection', (socket) =>
    socket.on('WatchConversation', ({ conversationId }, acknowledge) => {
      watched.push(conversationId);
      acknowledge({ ok: conversationId !== 'foreign' });
    }),
  );
  await once(http.listen(0, '127.0.0.1'), 'listening');
  hub = new AssistantClient({
    baseUrl: `http://127.0.0.1:${(http.address() as AddressInfo).port}/api/assistant`,
    token: () => `token ${handshakes.length}`,
    activeDivisionId: () => `division ${handshakes.length}`,
  }).openHub();
});
afterEach(() => {
  hub.close();
  return server.close();
});

const next = (name) => new Promise((resolve) => hub.on(name, resolve));

it.each([
  ['closes the socket', () => server.disconnectSockets()],
  ['drops the connection', () => server.sockets.sockets.forEach(({ conn }) => conn.close())],
])('comes back with new credentials and its watches when the server %s', async (_name, drop) => {
  expect(await Promise.all([hub.watch('kept'), hub.watch('left')])).toEqual([true, true]);
  hub.unwatch('left');
  drop();
  expect(await next('disconnected')).toMatchObject({ willRetry: true });
  expect(hub.isConnected).toBe(false);

  await next('connected');
  expect(hub.isConnected).toBe(true);
  expect(watched).toEqual(['kept', 'left', 'kept']);
  expect(handshakes).toEqual([
    ['token 0', 'division 0'],
    ['token 1', 'division 1'],
  ]);
});

it('tries again after a refused token, and gives up when it is forbidden', async () => {
  refusals.push('assistant-unauthenticated', 'assistant-forbidden');
  const ends = [];
  hub.on('disconnected', ({ error, willRetry }) => ends.push([error.code, willRetry]));
  expect(await hub.watch('c')).toBe(false);
  expect(ends).toEqual([
    ['assistant-unauthenticated', true],
    ['assistant-forbidden', false],
  ]);
});

it('says when a watch is refused', async () => {
  expect(await hub.watch('foreign')).toBe(false);
});

it('passes events on until the listener is removed', async () => {
  await next('connected');
  const heard = [];
  const remove = hub.on('ConversationRemoved', (event) => heard.push(event));
  for (const conversationId of ['first', 'second']) {
    server.emit('ConversationRemoved', { conversationId });
    await next('ConversationRemoved');
    remove();
  }
  expect(heard).toEqual([{ conversationId: 'first' }]);
});

it('leaves the server when it is closed', async () => {
  const [socket] = await once(server.sockets, 'connection');
  await next('connected');
  hub.close();
  await once(socket, 'disconnect');
  expect([hub.isConnected, await hub.watch('c')]).toEqual([false, false]);
});
