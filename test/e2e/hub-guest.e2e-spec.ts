import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { Body, Controller, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { IoAdapter } from '@nestjs/platform-socket.io';
import { WsAdapter } from '@nestjs/platform-ws';
import { SubscribeMessage, WebSocketGateway } from '@nestjs/websockets';
import { AssistantModule, ConversationTurns } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { io } from 'socket.io-client';
import { WebSocket } from 'undici';
import { hostOptions, startHost } from '../support/host.js';
import { connectToHub } from '../support/hub.js';
import { eventually } from '../support/wait.js';

@WebSocketGateway()
class EchoGateway {
  @SubscribeMessage('echo')
  echo(_client, data) {
    return data;
  }
}

@Controller('echo')
class EchoController {
  @Post()
  echo(@Body() body) {
    return body;
  }
}

class OwnAdapter extends IoAdapter {
  override createIOServer(port, options) {
    return super.createIOServer(port, { ...options, path: '/hub' });
  }
}

let host;
afterEach(() => host.close());

async function expectHubToWork() {
  const person = host.person();
  const { watch } = await connectToHub(person);
  expect(await watch(await person.newChat())).toEqual({ ok: true });
}

const startWith = (Adapter) =>
  startHost({
    providers: [EchoGateway],
    configure: (app) => app.useWebSocketAdapter(new Adapter(app.getHttpServer())),
  });

it.each([
  ['the standard adapter', IoAdapter, '/socket.io'],
  ['an adapter of its own, whose path the hub’s starts with', OwnAdapter, '/hub'],
])('lives beside a Socket.IO gateway on %s', async (_name, Adapter, path) => {
  host = await startWith(Adapter);
  for (const transport of ['websocket', 'polling']) {
    const socket = io(host.origin, { path, transports: [transport], forceNew: true });
    await expectHubToWork();
    expect(await socket.emitWithAck('echo', 'ping')).toBe('ping');
    socket.close();
  }
});

it('lives beside a gateway on plain WebSockets', async () => {
  host = await startWith(WsAdapter);
  const socket = new WebSocket(host.origin.replace('http', 'ws'));
  await once(socket, 'open');
  await expectHubToWork();
  socket.send(JSON.stringify({ event: 'echo', data: 'ping' }));
  expect((await once(socket, 'message'))[0].data).toBe('"ping"');
  socket.close();
});

it('leaves a request that offers another protocol to the host’s routes', async () => {
  host = await startHost({ controllers: [EchoController] });
  const headers = { connection: 'Upgrade', upgrade: 'h2c', 'content-type': 'application/json' };
  for (const text of ['short', 'long'.repeat(20_000)]) {
    const sent = request(`${host.origin}/echo`, { method: 'POST', headers });
    const [response] = await once(sent.end(JSON.stringify({ text })), 'response');
    expect(await json(response)).toEqual({ text });
  }
  await expectHubToWork();
});

it('signals from a node that has no HTTP server', async () => {
  host = await startHost();
  const person = host.person();
  const chat = await person.newChat();
  const watcher = await connectToHub(person);
  await watcher.watch(chat);

  const model = new ScriptedModel().script('From a worker.');
  const worker = await NestFactory.createApplicationContext(
    {
      module: class Worker {},
      imports: [AssistantModule.forRoot(hostOptions(host.database.url, model))],
    },
    { logger: false, abortOnError: false },
  );
  try {
    const actor = { id: person.id, permissions: ['assistant'], claims: {} };
    await worker
      .get(ConversationTurns)
      .send({ actor, channel: 'worker', conversationId: chat, text: 'Hello.' });
    await eventually(() => expect(watcher.text()).toBe('From a worker.'));
  } finally {
    await worker.close();
  }
});
