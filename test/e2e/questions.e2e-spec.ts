import { type Host, startHost, testAgent } from '../support/host.js';
import { refusalOf } from './fixtures/tool-chat.js';
import { mutationTool } from './fixtures/tool-stub.js';

const ask = (input = { question: 'Which day?', choices: ['Monday', 'Friday'] }) => ({
  tool: 'assistant.ask',
  input,
});
const change = mutationTool('test.change');
const options = {
  agents: [
    { ...testAgent, allowQuestions: true },
    { ...testAgent, id: 'silent', tools: ['assistant.*'] },
  ],
};

let host: Host;
let other: Host;
beforeAll(async () => {
  host = await startHost({ providers: change.providers, options });
  other = await startHost({
    providers: change.providers,
    options,
    database: host.database,
    model: host.model,
  });
});
afterEach(() => host.model.verify());
afterAll(async () => {
  await other.close();
  await host.close();
});

async function asked(...more) {
  host.model.script({ text: 'One thing.', calls: [ask(), ...more] });
  const person = host.person();
  const { chat, turn } = await person.ask();
  return { person, chat, turn, question: turn.question };
}

test('a question pauses the turn, and its answer resumes it on any node', async () => {
  const { person, chat, turn, question } = await asked();
  expect(turn.events.map(({ type }) => type)).toEqual([
    'turn.started',
    'message.delta',
    'question.asked',
    'turn.completed',
  ]);
  expect(turn.outcome.status).toBe('waiting-for-answer');
  const waiting = await person.conversation(chat);
  expect(waiting.status).toBe('waiting-for-answer');
  expect(waiting.messages[1].parts[1]).toEqual({ type: 'question', ...question, choice: null });
  expect(refusalOf(await person.send(chat))).toBe('409 assistant-conversation-busy');

  host.model.script('Friday it is.');
  const resumed = await person.on(other).answer(chat, question, 'Friday');
  expect(resumed.events.slice(0, 2)).toEqual([
    turn.events[0],
    { type: 'question.answered', data: { questionId: question.questionId, choice: 'Friday' } },
  ]);
  expect(host.model.requests.at(-1)?.results).toEqual([
    { success: true, data: { choice: 'Friday' } },
  ]);
  expect((await person.conversation(chat)).messages[1].parts).toMatchObject([
    { text: 'One thing.' },
    { choice: 'Friday' },
    { text: 'Friday it is.' },
  ]);
});

test('later turns still know what was chosen', async () => {
  const { person, chat, question } = await asked();
  host.model.script('Noted.', 'Still noted.');
  await person.answer(chat, question, 'Friday');
  await person.send(chat);
  expect(host.model.requests.at(-1)?.messages[1]?.text).toContain(
    'succeeded ({"choice":"Friday"})',
  );
});

test('calls behind a question wait for the answer, which approves nothing', async () => {
  const { person, chat, turn, question } = await asked(change.with());
  expect(turn.approval).toBeUndefined();
  const resumed = await person.answer(chat, question, 'Monday');
  expect(resumed.outcome.status).toBe('waiting-for-approval');
  expect(change.runs).toEqual([]);
});

test('of simultaneous answers on two nodes one counts', async () => {
  const { person, chat, question } = await asked();
  host.model.script('Once.');
  const answers = await Promise.all(
    [host, other, host, other].map((node) => person.on(node).answer(chat, question, 'Monday')),
  );
  expect(answers.filter(({ status }) => status !== 200).map(refusalOf)).toEqual(
    Array(3).fill('409 assistant-question-not-pending'),
  );
});

test('only the owner answers, and only with one of the choices', async () => {
  const { person, chat, question } = await asked();
  const strangers = [
    host.person({ permissions: ['assistant', 'admin'] }),
    host.person({ sub: person.id, tenant_id: 'other' }),
  ];
  for (const stranger of strangers) {
    expect(refusalOf(await stranger.answer(chat, question, 'Monday'))).toBe(
      '404 assistant-conversation-not-found',
    );
  }
  expect(refusalOf(await host.person(null).answer(chat, question, 'Monday'))).toBe(
    '401 assistant-unauthenticated',
  );
  for (const questionId of ['no-id', '%ff', chat]) {
    expect(refusalOf(await person.answer(chat, { questionId }, 'Monday'))).toBe(
      '404 assistant-question-not-found',
    );
  }
  expect((await person.answer(chat, question, 'Sunday')).body.errors).toEqual({
    choice: ['invalid'],
  });
  expect((await person.answer(chat, question, undefined)).body.errors).toEqual({
    choice: ['required'],
  });
  expect((await person.conversation(chat)).status).toBe('waiting-for-answer');
});

test('a cancel withdraws the question', async () => {
  const { person, chat, question } = await asked();
  await person.post(`conversations/${chat}/cancel`);
  expect(refusalOf(await person.answer(chat, question, 'Monday'))).toBe(
    '409 assistant-question-not-pending',
  );
  host.model.script('Going on.');
  expect((await person.send(chat)).text).toBe('Going on.');
});

test('an agent without allowQuestions is not offered the tool, whatever its selectors', async () => {
  host.model.script({ calls: [ask()] }, 'Never mind.');
  const { turn } = await host.person().ask('Hello.', { agentId: 'silent' });
  expect(host.model.requests.at(-1)?.offers('assistant.ask')).toBe(false);
  expect(turn.all('tool.completed')).toMatchObject([{ resultCode: 'ai-tool-not-authorized' }]);
});

test.each([[['Only']], [['Same', 'Same']], [[...'abcdefg']]])(
  'the choices %j go back to the model',
  async (choices) => {
    host.model.script({ calls: [ask({ question: 'Which?', choices })] }, 'Never mind.');
    const { turn } = await host.person().ask();
    expect(turn.all('tool.completed')).toMatchObject([{ resultCode: 'ai-tool-invalid-arguments' }]);
  },
);

test('a question expires, before and after maintenance has closed it', async () => {
  const [first, second] = [await asked(), await asked()];
  await host.database.query(
    "UPDATE nhai.questions SET expires_at = now() WHERE status = 'pending'",
  );
  await host.database.query(
    "UPDATE nhai.turns SET deadline_at = now() WHERE status = 'waiting-for-answer'",
  );
  const late = async ({ person, chat, question }) =>
    refusalOf(await person.answer(chat, question, 'Monday'));
  expect(await late(first)).toBe('409 assistant-question-expired');
  await host.drain();
  expect(
    await host.database.query("SELECT FROM nhai.turns WHERE status = 'waiting-for-answer'"),
  ).toEqual([]);
  expect(await late(second)).toBe('409 assistant-question-expired');
  expect((await second.person.conversation(second.chat)).messages[1]).toMatchObject({
    status: 'cancelled',
    errorCode: 'assistant-question-expired',
  });
});
