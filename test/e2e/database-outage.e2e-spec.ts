import { Clock } from '../../libs/assistant/src/platform/clock.service.js';
import { Maintenance } from '../../libs/assistant/src/platform/queue/maintenance.service.js';
import { type Host, startHost } from '../support/host.js';
import { createHostDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';
import { startDatabaseProxy } from './fixtures/chat-database-proxy.js';
import { refusal, startHeldTurn, textOf } from './fixtures/chat-turns.js';

const UNAVAILABLE = refusal(503, 'assistant-storage-unavailable');

describe('when PostgreSQL goes away', () => {
  let host: Host, database, proxy, person;

  beforeAll(async () => {
    database = await createHostDatabase();
    proxy = await startDatabaseProxy(database.url);
    host = await startHost({ database: { ...database, url: proxy.url } });
    person = host.person();
  });
  afterEach(() => proxy.comeBack());
  afterAll(async () => {
    await host.close();
    await proxy.close();
    await database.drop();
  });

  it('requests are answered with 503, and work again once it is back', async () => {
    const chat = await person.newChat();
    proxy.goAway();
    expect(await person.send(chat, 'A private remark.')).toMatchObject(UNAVAILABLE);

    proxy.comeBack();
    host.model.script('Back again.');
    expect((await person.send(chat)).text).toBe('Back again.');
    expect(host.logs.join()).not.toContain('private remark');
  });

  it('a connection that ends as it is handed out does not end the process', async () => {
    const dismissed = proxy.dismiss();
    // The queue and the hub connect again too.
    await eventually(() => expect(dismissed()).toBeGreaterThan(10));
    expect(await person.get('conversations')).toMatchObject(UNAVAILABLE);
    proxy.comeBack();
    expect(await person.get('conversations')).toMatchObject({ status: 200 });
  });

  it('a turn that ends during a short outage is still recorded', async () => {
    const { chat, turn, release } = await startHeldTurn(host, person);
    proxy.goAway();
    release();
    await eventually(() => expect(turn.text).toBe('Half, the rest.'));
    proxy.comeBack();
    expect((await turn.ended()).outcome.status).toBe('completed');
    expect(textOf((await person.conversation(chat)).messages[1])).toBe(turn.text);
  });

  it('a turn whose end cannot be recorded ends in an error, and its deadline frees the chat', async () => {
    const { chat, turn, release } = await startHeldTurn(host, person, { rest: 'a private remark' });
    proxy.goAway();
    release();
    expect((await turn.ended()).events.at(-1)).toEqual({ type: 'error', data: UNAVAILABLE.body });
    expect(turn.outcome).toBeUndefined();
    expect(host.logs.join()).not.toContain('private remark');

    proxy.comeBack();
    // `clock.advance` would wait a minute for BullMQ to take back a job that an outage has cut off.
    host.app.get(Clock).offsetMs += 130_000;
    await host.app.get(Maintenance).sweep();
    expect((await person.conversation(chat)).status).toBe('idle');
  });
});
