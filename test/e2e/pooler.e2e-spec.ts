import { startHost } from '../support/host.js';
import { connectToHub, joinedText, joinTurn } from '../support/hub.js';
import { freePort } from '../support/local-server.js';
import { startPgBouncer, TRANSACTION_MODE } from '../support/pgbouncer.js';
import { createDatabase } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { eventually } from '../support/wait.js';
import { startHeldTurn } from './fixtures/chat-turns.js';
import { linesOf, SHOP_ROWS, withShop } from './fixtures/stock.js';
import { mutationTool } from './fixtures/tool-stub.js';

let database, pooler, redis;
const hosts: any[] = [];

beforeAll(async () => {
  database = await createDatabase();
  [pooler, redis] = await Promise.all([
    startPgBouncer(database.url, TRANSACTION_MODE),
    startRedis(),
  ]);
});
afterEach(() => Promise.all(hosts.splice(0).map((host) => host.close())));
afterAll(async () => {
  await Promise.all([pooler?.close(), redis?.close()]);
  await database.drop();
});

async function startPooled({ storage, ...options }: any, more = {}) {
  const limits = { maintenanceIntervalMs: 100 };
  const host = await startHost({
    database,
    ...more,
    options: { ...options, limits, storage: { url: pooler.url, ...storage } },
  });
  hosts.push(host);
  return host;
}

/** Only a sweep ends a turn that is overdue while its own node still waits for the model. */
async function expectSweep(host) {
  const { chat, release } = await startHeldTurn(host, host.person());
  const where = `WHERE conversation_id = '${chat}'`;
  await database.query(`UPDATE nhai.turns SET deadline_at = now() - interval '1 hour' ${where}`);
  await eventually(async () => {
    const turns = await database.query(`SELECT status FROM nhai.turns ${where}`);
    expect(turns).toEqual([{ status: 'failed' }]);
  });
  release();
}

it.each([
  ['Redis', () => ({ redis: redis.url })],
  ['a direct URL', () => ({ storage: { directUrl: database.url } })],
])('migrates, signals and sweeps through PgBouncer, given %s', async (_name, options) => {
  const [first, second] = [await startPooled(options()), await startPooled(options())];
  const person = first.person();
  const { chat, release } = await startHeldTurn(first, person);
  const joined = await joinTurn(person.on(second), chat);
  release();
  expect(joinedText(await joined.ended())).toBe('Half, the rest.');
  await expectSweep(second);
});

it('goes on sweeping when Redis is emptied, and while it is away', async () => {
  const host = await startPooled({ redis: redis.url });
  await redis.call('FLUSHALL');
  await expectSweep(host);
  await redis.goAway();
  await expectSweep(host);
  await redis.comeBack();
  await eventually(async () => expect(await redis.call('KEYS', '*:repeat')).toHaveLength(1));
  await expectSweep(host);
  expect(host.logs.filter((line) => line.includes('Redis is away'))).toHaveLength(1);
});

it('rehearses a change through PgBouncer, and holds the call to it', async () => {
  const sell = mutationTool('test.sell', { execution: 'transactional', preview: 'rehearsal' });
  sell.handle = async (_input, { tx }) =>
    void (await tx.query(
      "UPDATE products SET status = 'sold' WHERE id = 'lamp'; DELETE FROM reviews",
    ));
  const { imports } = await withShop({ url: pooler.url, query: database.query });
  await database.query(SHOP_ROWS);
  const host = await startPooled({ redis: redis.url }, { imports, providers: sell.providers });
  const person = host.person();
  host.model.script({ calls: [sell.with()] }, { calls: [sell.with()] }, 'Done.', 'Done.');
  const asked = [await person.ask(), await person.ask()];
  const statuses: string[] = [];
  for (const { chat, turn } of asked) {
    expect(linesOf(turn.approval.changes)).toEqual([
      'update Product: Lamp [Status: listed > sold]',
      expect.stringMatching(/^delete Review: 1 /),
    ]);
    const decided = await person.decide(chat, turn.approval, 'approve');
    statuses.push(decided.all('approval.updated').at(-1).status);
  }
  expect(statuses).toEqual(['executed', 'stale']);
  expect(await database.query('SELECT FROM reviews')).toEqual([]);
});

it('shares nothing with an application in another schema', async () => {
  const ours = await startPooled({ redis: redis.url });
  const sibling = await startPooled({ redis: redis.url });
  const theirs = await startPooled({ redis: redis.url, storage: { schema: 'other' } });
  const person = ours.person();
  const namesake = await connectToHub(person.on(theirs));
  const own = await connectToHub(person.on(sibling));
  ours.model.script('Hello.');
  const { chat } = await person.ask();
  await own.until('ConversationChanged', { conversationId: chat, status: 'running' });
  expect(await namesake.watch(chat)).toEqual({ ok: false });
  expect(namesake.received).toEqual([]);
});

it('does not start without its Redis, and keeps the password to itself', async () => {
  const url = `redis://:hunter2@127.0.0.1:${await freePort()}`;
  const error = await startPooled({ redis: url }).catch((thrown) => thrown);
  expect(error.message).toContain('redis: cannot use Redis');
  expect(error.message).not.toContain('hunter2');
});
