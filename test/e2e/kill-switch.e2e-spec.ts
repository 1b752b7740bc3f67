import { Injectable } from '@nestjs/common';
import { ActorDirectory } from 'nest-assistant';
import { type Host, startHost, testAgent } from '../support/host.js';
import { eventually, gate, never } from '../support/wait.js';
import { refusalOf } from './fixtures/tool-chat.js';
import { mutationTool } from './fixtures/tool-stub.js';

@Injectable()
@ActorDirectory()
class Directory {
  find = (id) => ({ id, permissions: ['assistant'] });
}

const change = mutationTool('test.change', { approval: 'required' });
const quick = mutationTool('test.quick', { approval: 'none' });
const setup = {
  providers: [...change.providers, ...quick.providers, Directory],
  options: { agents: [{ ...testAgent, autonomy: 'execute', allowQuestions: true }] },
};

let host: Host;
let other: Host;
beforeAll(async () => {
  host = await startHost(setup);
  other = await startHost({ ...setup, database: host.database, model: host.model });
});
afterEach(async () => {
  await setSwitch(false);
  await eventually(async () => expect((await host.person().get('agents')).body).toHaveLength(1));
  [change, quick].forEach((tool) => tool.reset());
});
afterAll(async () => {
  await other.close();
  await host.close();
});

/** On the node that does not run the turns. */
async function setSwitch(engaged) {
  const admin = other.person({ permissions: ['assistant', 'admin'] });
  expect((await admin.post('admin/agents/helper/kill-switch', { engaged })).status).toBe(200);
}

async function begin(reply) {
  host.model.script(reply);
  const person = host.person();
  const chat = await person.newChat();
  return { person, chat, turn: await person.start(chat) };
}

test('it cancels a turn on another node, and keeps its text', async () => {
  const { person, chat, turn } = await begin(async function* () {
    yield 'So far';
    await never();
  });
  await eventually(() => expect(turn.text).toBe('So far'));
  await setSwitch(true);
  expect((await turn.ended()).outcome).toMatchObject({
    status: 'cancelled',
    errorCode: 'assistant-agent-stopped',
  });
  expect((await person.conversation(chat)).messages[1].parts).toEqual([
    { type: 'text', text: 'So far' },
  ]);
});

test('once it has answered, no node starts, decides or resumes anything', async () => {
  const proposing = await begin({ calls: [change.with()] });
  await proposing.turn.ended();
  const asking = await begin({
    calls: [{ tool: 'assistant.ask', input: { question: 'Which?', choices: ['A', 'B'] } }],
  });
  await asking.turn.ended();
  const idle = await asking.person.newChat();
  await setSwitch(true);

  const refused = await Promise.all([
    proposing.person.decide(proposing.chat, proposing.turn.approval, 'approve'),
    asking.person.answer(asking.chat, asking.turn.question, 'A'),
    asking.person.send(idle),
  ]);
  expect(refused.map(refusalOf)).toEqual(Array(3).fill('409 assistant-agent-stopped'));
  expect((await proposing.person.conversation(proposing.chat)).pendingApproval.status).toBe(
    'pending',
  );
  expect(change.runs).toEqual([]);
});

test('a call that was already approved waits for the release', async () => {
  const { person, chat, turn } = await begin({ calls: [change.with()] });
  await turn.ended();
  const [checking, checked] = [gate(), gate()];
  change.authorize = () => (checking.open(), checked.opened.then(() => true));
  const resumed = await person.startDecision(chat, turn.approval, 'approve');
  await checking.opened;
  await setSwitch(true);
  checked.open();

  expect((await resumed.ended()).outcome).toMatchObject({
    status: 'cancelled',
    errorCode: 'assistant-agent-stopped',
  });
  await host.drain();
  const statusNow = async () => (await person.conversation(chat)).messages[1].parts[1].status;
  expect([await statusNow(), change.runs]).toEqual(['approved', []]);

  await setSwitch(false);
  await host.drain();
  await eventually(async () => expect(await statusNow()).toBe('executed'));
  expect(change.runs).toHaveLength(1);
});

test('a mutation that needs no approval does not start either', async () => {
  const [checking, checked] = [gate(), gate()];
  quick.authorize = () => (checking.open(), checked.opened.then(() => true));
  const { turn } = await begin({ calls: [quick.with()] });
  await checking.opened;
  await setSwitch(true);
  checked.open();
  expect((await turn.ended()).outcome.status).toBe('cancelled');
  expect(quick.runs).toEqual([]);
});

test('deleting an agent cancels its turns too', async () => {
  const admin = host.person({ permissions: ['assistant', 'admin'] });
  await admin.post('admin/agents', {
    id: 'brief',
    displayName: 'Brief',
    instructions: 'Help.',
    toolSelectors: [],
  });
  const asked = gate();
  host.model.script(() => (asked.open(), never()));
  const turn = await admin.start(await admin.newChat('brief'));
  await asked.opened;
  await admin.on(other).request('DELETE', 'admin/agents/brief');
  expect((await turn.ended()).outcome).toMatchObject({
    status: 'cancelled',
    errorCode: 'assistant-agent-stopped',
  });
});
