import { fileURLToPath } from 'node:url';
import { JWT_SECRET, Person } from '../support/person.js';
import { createHostDatabase } from '../support/postgres.js';
import { startServerProcess } from '../support/server-process.js';
import { eventually } from '../support/wait.js';
import { ToolChat } from './fixtures/tool-chat.js';

const HOST = fileURLToPath(new URL('./fixtures/tool-crash-host.js', import.meta.url));
const SET_UP_LIMIT_MS = 240_000;

/** The check in which `unstarted` hangs has a short time limit, so that call comes last. */
const APPROVED = ['transactional', 'idempotent', 'at-most-once', 'unstarted'];
const TOOLS = ['read', 'unapproved', ...APPROVED];

const EXECUTED = { chat: 'idle', calls: ['succeeded'], approvals: ['executed'] };
const UNKNOWN = { chat: 'idle', calls: ['unknown'], approvals: ['execution-unknown'] };

/** Kills a process that is in mid-call in one chat for each tool, and lets another take over. */
function useCrash(env) {
  const chats: Record<string, ToolChat> = {};
  const processes: any[] = [];
  let database;

  const start = async (more = {}) => {
    const all = { DATABASE_URL: database.url, JWT_SECRET, ...env, ...more };
    processes.push(await startServerProcess([HOST], all));
    return processes.at(-1);
  };

  /** The idempotency key of each run of a tool, in either process. */
  const runsOf = (name) =>
    processes.flatMap(({ output }) =>
      [...output().matchAll(new RegExp(`^ran ${name} (\\S+)\\n`, 'gm'))].map(([, key]) => key),
    );

  beforeAll(async () => {
    database = await createHostDatabase();
    await database.query('CREATE TABLE notes (text text)');
    const victim = await start({ HANG: 'yes' });
    const person = new Person(victim.baseUrl, {});
    for (const name of TOOLS) {
      const id = await person.newChat();
      chats[name] = new ToolChat(person, id, await person.start(id, `test.${name}`));
      if (APPROVED.includes(name)) await chats[name].turn.ended().then(chats[name].startApproving);
      if (name !== 'unstarted') await eventually(() => expect(runsOf(name)).toHaveLength(1));
    }
    await victim.kill();

    await database.query(`
      UPDATE nhai.proposals SET expires_at = now();
      UPDATE nhai.turns SET deadline_at = now() WHERE ended_at IS NULL;
      UPDATE nhai.tool_calls SET lease_expires_at = now() WHERE lease_expires_at IS NOT NULL`);
    const successor = person.on(await start());
    for (const name of TOOLS) {
      chats[name] = chats[name].as(successor);
      await eventually(async () => {
        const { chat, calls } = await chats[name].statuses();
        expect([chat, ...calls]).not.toContain('running');
      });
    }
  }, SET_UP_LIMIT_MS);

  afterAll(async () => {
    await Promise.all(processes.map(({ kill }) => kill()));
    await database.drop();
  });

  return { chats, runsOf, query: (text, values?) => database.query(text, values) };
}

describe('After a process was killed in mid-call, with an actor directory', () => {
  const { chats, runsOf, query } = useCrash({ DIRECTORY: 'yes' });

  it('a transactional tool runs again, and its write is there once', async () => {
    expect(await chats.transactional.statuses()).toEqual(EXECUTED);
    await eventually(() => expect(runsOf('transactional')).toHaveLength(2));
    expect(await query('SELECT text FROM notes')).toEqual([{ text: 'transactional' }]);
  });

  it('an idempotent tool runs again with the same key', async () => {
    expect(await chats.idempotent.statuses()).toEqual(EXECUTED);
    const [key] = runsOf('idempotent');
    await eventually(() => expect(runsOf('idempotent')).toEqual([key, key]));
  });

  it('an at-most-once tool is not repeated, and its outcome is unknown', async () => {
    expect(await chats['at-most-once'].statuses()).toEqual(UNKNOWN);
    expect(await chats.unapproved.statuses()).toEqual({ ...UNKNOWN, approvals: [] });
    expect([runsOf('at-most-once').length, runsOf('unapproved').length]).toEqual([1, 1]);
  });

  it('an approved call that had not started runs once, although its time has passed', async () => {
    expect(await chats.unstarted.statuses()).toEqual(EXECUTED);
    await eventually(() => expect(runsOf('unstarted')).toHaveLength(1));
  });

  it.each([
    ['read', 'not-executed'],
    ['at-most-once', 'unknown'],
    ['transactional', 'succeeded'],
  ])(
    'the next message has a valid transcript that shows the %s call as %s',
    async (name, status) => {
      const transcript = JSON.parse((await chats[name].send('What happened?')).text);
      expect(transcript).toEqual([
        { role: 'user', text: `test.${name}` },
        { role: 'assistant', text: expect.stringContaining(`test.${name} {}: ${status}`) },
        { role: 'user', text: 'What happened?' },
      ]);
    },
  );

  it('the audit trail has an end for every call that started', async () => {
    const toolsWith = (type) =>
      query(`SELECT details->>'toolId' AS tool FROM nhai.audit_events WHERE type = $1 ORDER BY 1`, [
        type,
      ]);
    expect(await toolsWith('ToolCallStarted')).toHaveLength(TOOLS.length);
    expect(await toolsWith('ToolCallEnded')).toEqual(await toolsWith('ToolCallStarted'));
  });
});

describe('After a process was killed in mid-call, without an actor directory', () => {
  const { chats, runsOf, query } = useCrash({});

  it.each([
    ['transactional', 1],
    ['unstarted', 0],
  ])("the %s call fails for want of the person's rights", async (name, runs) => {
    expect((await chats[name].statuses()).approvals).toEqual(['execution-failed']);
    expect(await chats[name].parts('tool-call')).toMatchObject([
      { resultCode: 'assistant-actor-unavailable' },
    ]);
    expect(runsOf(name)).toHaveLength(runs);
  });

  it('the idempotent call, which may have counted, is unknown', async () => {
    expect((await chats.idempotent.statuses()).approvals).toEqual(['execution-unknown']);
    expect(runsOf('idempotent')).toHaveLength(1);
  });

  it('nothing is left of the transactional write', async () => {
    expect(await query('SELECT text FROM notes')).toEqual([]);
  });

  it('an at-most-once call is unknown, and not failed', async () => {
    expect(await chats['at-most-once'].statuses()).toEqual(UNKNOWN);
  });
});
