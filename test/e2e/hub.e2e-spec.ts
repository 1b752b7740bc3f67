import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import pg from 'pg';
import { startHost } from '../support/host.js';
import { connectToHub } from '../support/hub.js';
import { nested } from '../support/nested.js';
import { eventually } from '../support/wait.js';

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

describe('with tokens', () => {
  let host;
  beforeAll(async () => {
    host = await startHost({ options: { limits: { maxAnswerChars: 20_000_000 } } });
  });
  afterAll(() => host.close());

  it.each([
    ['no token', () => host.person(null), {}, 'assistant-unauthenticated'],
    ['an expired token', () => host.person({ exp: 1 }), {}, 'assistant-unauthenticated'],
    ['an odd token', () => host.person(), { auth: { token: [{}] } }, 'assistant-unauthenticated'],
    ['no access', () => host.person({ permissions: [] }), {}, 'assistant-forbidden'],
    [
      'a foreign division',
      () => host.person(),
      { query: { divisionId: 'x' } },
      'assistant-forbidden',
    ],
  ])('refuses a socket with %s', async (_name, person, options, message) => {
    await expect(connectToHub(person(), options)).rejects.toMatchObject({ message });
  });

  it('closes a socket when its token expires, and no sooner', async () => {
    const lasting = await connectToHub(host.person({ exp: inSeconds(10 ** 9) }));
    const expiring = await connectToHub(host.person({ exp: inSeconds(4) }));
    await eventually(() => expect(expiring.socket.connected).toBe(false));
    expect(lasting.socket.connected).toBe(true);
  });

  it('tells nothing to a stranger, or to a namesake in another tenant', async () => {
    const person = host.person({ tenant_id: 'a' });
    const owner = await connectToHub(person);
    const others = [
      await connectToHub(host.person({ tenant_id: 'a' })),
      await connectToHub(host.person({ tenant_id: 'b', sub: person.id })),
    ];
    const chat = await person.newChat();
    for (const other of others) expect(await other.watch(chat)).toEqual({ ok: false });
    await owner.watch(chat);
    host.model.script('Private.');
    await person.send(chat);

    await eventually(() => expect(owner.text()).toBe('Private.'));
    for (const other of others) {
      await other.unwatch(chat);
      expect(other.received).toEqual([]);
    }
  });

  it('answers a malformed message with a refusal, and goes on', async () => {
    const person = host.person();
    const chat = await person.newChat();
    const { socket, watch } = await connectToHub(person);
    const ids = [undefined, 7, [chat], 'x', '\0', randomUUID()];
    const payloads = [null, chat, Buffer.from('x'), ...ids.map((id) => ({ conversationId: id }))];
    for (const payload of payloads) {
      socket.emit('WatchConversation', payload);
      expect(await socket.emitWithAck('WatchConversation', payload)).toEqual({ ok: false });
    }
    expect(await socket.emitWithAck('WatchConversation')).toEqual({ ok: false });
    for (const name of ['Unknown', 'error', '__proto__']) {
      expect(await socket.emitWithAck(name, { conversationId: chat })).toEqual({ ok: false });
    }
    expect(await watch(chat)).toEqual({ ok: true });
  });

  it.each([
    ['a second handshake', '0{}'],
    ['leaving the namespace', '1'],
  ])('closes the connection after %s', async (_name, packet) => {
    const { engine } = (await connectToHub(host.person())).socket.io;
    engine.write(packet);
    await eventually(() => expect(engine.readyState).toBe('closed'));
  });

  it('closes a socket whose watch met a fault, so that its client asks again', async () => {
    const person = host.person();
    const chat = await person.newChat();
    const hub = await connectToHub(person);
    await host.database.query('ALTER TABLE nhai.conversations RENAME TO away');
    const answer = await hub.watch(chat);
    await host.database.query('ALTER TABLE nhai.away RENAME TO conversations');
    expect(answer).toEqual({ ok: false });
    await eventually(() => expect(hub.socket.connected).toBe(false));
  });

  it('closes a socket that sends too much at once', async () => {
    const { watch } = await connectToHub(host.person());
    await expect(watch('x'.repeat(40_000))).rejects.toThrow('disconnected');
  });

  it('refuses a flood of requests without keeping them, and goes on', async () => {
    const person = host.person();
    const { socket, watch, unwatch } = await connectToHub(person);
    const [chat, other] = [await person.newChat(), randomUUID()];
    socket.io.engine.write(`2["WatchConversation",${nested(15_000)}]`);
    await unwatch(other);
    // The watch waits for the lock, and everything after it for the watch.
    const lock = new pg.Client(host.database.url);
    await lock.connect();
    await lock.query('BEGIN; LOCK nhai.conversations');
    const waiting = [watch(chat), ...Array.from({ length: 199 }, () => unwatch(other))];
    const excess = await unwatch(other).finally(() => lock.end());
    expect(excess).toEqual({ ok: false });
    expect(await Promise.all(waiting)).toEqual(Array(200).fill({ ok: true }));
  });

  it('lets a socket watch a hundred conversations', async () => {
    const person = host.person();
    const [extra, ...chats] = await Promise.all(
      Array.from({ length: 101 }, () => person.newChat()),
    );
    const { watch, unwatch } = await connectToHub(person);
    expect(await Promise.all(chats.map(watch))).toEqual(chats.map(() => ({ ok: true })));
    expect(await watch(extra)).toEqual({ ok: false });
    await unwatch(chats[0]);
    expect(await watch(extra)).toEqual({ ok: true });
  });

  it('drops a socket that does not read, and keeps one that does', async () => {
    const person = host.person();
    const chat = await person.newChat();
    const [reading, stalled] = [await connectToHub(person), await connectToHub(person)];
    await Promise.all([reading.watch(chat), stalled.watch(chat)]);
    const { ws } = stalled.socket.io.engine.transport as any;
    ws.pause();
    // More than the kernel's buffers hold.
    host.model.script(async function* () {
      for (let piece = 0; piece < 24; piece++) {
        const arrived = new Promise((resolve) => reading.socket.once('ConversationEvent', resolve));
        yield 'x'.repeat(500_000);
        await arrived;
      }
    });
    await person.send(chat);
    ws.resume();
    await eventually(() => expect(stalled.socket.connected).toBe(false));
    await eventually(() => expect(reading.text().length).toBe(12_000_000));
  });
});

describe('with cookies', () => {
  @Injectable()
  class Sessions {
    authenticate({ headers, auth, query }) {
      const isKnown =
        headers.cookie === 'session=1' || (auth?.ticket === 'one' && query?.app === 'crm');
      return isKnown ? { id: 'ann', permissions: ['assistant'] } : undefined;
    }
  }

  let host;
  beforeAll(async () => {
    const options = { auth: { authenticator: Sessions }, hubOrigins: ['https://app.example'] };
    host = await startHost({ options, providers: [Sessions] });
  });
  afterAll(() => host.close());

  const connectFrom = (origin, token?) =>
    connectToHub({ ...host, token }, { extraHeaders: { origin, cookie: 'session=1' } });

  it('admits its own origin and the listed ones', async () => {
    for (const origin of [host.origin, 'https://app.example']) {
      expect((await connectFrom(origin)).socket.connected).toBe(true);
    }
  });

  it("gives the authenticator the handshake's auth and query", async () => {
    const { socket } = await connectToHub(host, { auth: { ticket: 'one' }, query: { app: 'crm' } });
    expect(socket.connected).toBe(true);
  });

  it.each(['https://other.example', 'null'])('ignores the cookies sent from %s', async (origin) => {
    await expect(connectFrom(origin)).rejects.toThrow('assistant-forbidden');
    await expect(connectFrom(origin, 'any')).rejects.toThrow('assistant-unauthenticated');
  });
});
