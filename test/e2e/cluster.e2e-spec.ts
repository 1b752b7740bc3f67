import { connectToHub, joinedText, joinTurn } from '../support/hub.js';
import { JWT_SECRET, Person } from '../support/person.js';
import { createHostDatabase } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { startServerProcess } from '../support/server-process.js';
import { eventually } from '../support/wait.js';
import { startDatabaseProxy } from './fixtures/chat-database-proxy.js';

describe.each(['Redis', 'PostgreSQL'])('two processes that signal through %s', (name) => {
  let database, carrier, first, second;
  const startNode = () =>
    startServerProcess(['test/e2e/fixtures/cluster-node.js'], {
      JWT_SECRET,
      ...(name === 'Redis'
        ? { DATABASE_URL: database.url, REDIS_URL: carrier.url }
        : { DATABASE_URL: carrier.url }),
    });

  beforeAll(async () => {
    database = await createHostDatabase();
    carrier = await (name === 'Redis' ? startRedis() : startDatabaseProxy(database.url));
    [first, second] = await Promise.all([startNode(), startNode()]);
  });

  afterAll(async () => {
    await Promise.all([first?.kill(), second?.kill()]);
    await carrier?.close();
    await database.drop();
  });

  async function newChat() {
    const here = new Person(first.baseUrl, {});
    return { here, there: here.on(second), chat: await here.newChat() };
  }

  it('tells the owner of changes, and a watcher of every event in order', async () => {
    const { here, there, chat } = await newChat();
    const owner = await connectToHub(there);
    const stranger = await connectToHub(new Person(second.baseUrl, {}));
    expect(await owner.watch(chat)).toEqual({ ok: true });

    const turn = await here.send(chat, '40');
    await here.request('DELETE', `conversations/${chat}`);
    await owner.until('ConversationRemoved', { conversationId: chat });

    const sequences = owner.all('ConversationEvent').map(({ sequence }) => sequence);
    const numbered = sequences.filter((sequence) => sequence > 0);
    expect(numbered).toEqual(numbered.map((_sequence, index) => index + 1));
    expect(owner.text()).toBe(turn.text);
    expect(owner.all('ConversationChanged').slice(-2)).toMatchObject([
      { status: 'running' },
      { status: 'idle' },
    ]);
    expect(await stranger.watch(chat)).toEqual({ ok: false });
    expect(stranger.received).toEqual([]);
  });

  it('joins and cancels a turn on the other node', async () => {
    const { here, there, chat } = await newChat();
    const turn = await here.start(chat, 'hang');
    await eventually(() => expect(turn.text).toBe('Working'));
    const joined = await joinTurn(there, chat);
    await there.post(`conversations/${chat}/cancel`);

    expect((await turn.ended()).outcome.status).toBe('cancelled');
    expect((await joined.ended()).outcome).toEqual(turn.outcome);
    expect(joinedText(joined)).toBe('Working');
  });

  it('misses and repeats no text for those who join in mid-answer', async () => {
    const { here, there, chat } = await newChat();
    const turn = await here.start(chat, '1000');
    const joined: any[] = [];
    for (const person of [there, here, there]) joined.push(await joinTurn(person, chat));
    await eventually(() => expect(joined.at(-1).text).not.toBe(''));
    await here.post(`conversations/${chat}/cancel`);
    await turn.ended();
    for (const stream of joined) expect(joinedText(await stream.ended())).toBe(turn.text);
  });

  it('finds the other again after an outage, with the watches it had', async () => {
    const { here, there, chat } = await newChat();
    const watcher = await connectToHub(there);
    await watcher.watch(chat);
    await carrier.goAway();
    expect((await here.send(chat, '3')).status).toBe(name === 'Redis' ? 200 : 503);
    await carrier.comeBack();

    await eventually(async () => {
      await here.send(chat, '20');
      expect(watcher.text()).not.toBe('');
    });
    await watcher.until('EventsMissed', {});
    expect(first.output().match(/failed|away/g)?.length).toBeLessThan(15);
  });

  it('ends a joined stream whose node has died, and lets a new node reach a watcher', async () => {
    const { here, there, chat } = await newChat();
    await here.start(chat, 'hang');
    const joined = await joinTurn(there, chat);
    await first.kill();
    const restarted = startNode().then((node) => (first = node));
    await database.query(`UPDATE nhai.turns SET deadline_at = now() - interval '1 hour'
      WHERE ended_at IS NULL`);
    expect((await joined.ended()).outcome.status).toBe('failed');
    await restarted;

    const watcher = await connectToHub(there);
    await watcher.watch(chat);
    const turn = await here.on(first).send(chat, '3');
    await eventually(() => expect(watcher.text()).toBe(turn.text));
  });

  it('leaves nothing open at shutdown, also while the carrier is away', async () => {
    const { socket } = await connectToHub(new Person(first.baseUrl, {}));
    await first.terminate();
    await eventually(() => expect(socket.connected).toBe(false));
    await carrier.goAway();
    await second.terminate();
    expect(second.output()).not.toContain('Node.js v');
  });
});
