import { addUserMessage, applyTurnEvent } from './index.js';

const empty = {
  id: 'c',
  status: 'idle',
  updatedAt: '2026-01-01T00:00:00.000Z',
  messages: [],
  pendingApproval: null,
};

const event = (type, data) => ({ type, data });
const started = (turn = 1) =>
  event('turn.started', { userMessageId: `u${turn}`, assistantMessageId: `a${turn}` });
const delta = (text, turn = 1) => event('message.delta', { messageId: `a${turn}`, text });
const called = (invocationId) =>
  event('tool.started', { invocationId, argumentsPreview: 'proposed' });
const approval = (approvalId, status, argumentsPreview = 'proposed') => ({
  approvalId,
  invocationId: 'i1',
  status,
  argumentsPreview,
});
const ended = (status, errorCode = null) => event('turn.completed', { status, errorCode });

const fold = (conversation, ...events) => events.reduce(applyTurnEvent, conversation);
const ask = (conversation, ...events) =>
  fold(addUserMessage(conversation, { text: 'Hi' }), ...events);

const waiting = ask(
  empty,
  started(),
  called('i1'),
  called('i2'),
  event('approval.required', approval('p1', 'pending')),
  ended('waiting-for-approval'),
);

it('builds both messages of a turn, with text and calls in their order', () => {
  const result = { invocationId: 'i1', status: 'succeeded', resultCode: null, resultPreview: '{}' };
  const conversation = ask(
    empty,
    started(),
    delta('One '),
    delta('moment.'),
    called('i1'),
    event('tool.completed', result),
    delta('Done.'),
    ended('completed'),
  );
  expect(conversation).toMatchObject({
    status: 'idle',
    messages: [
      { id: 'u1', sequence: 1, role: 'user', parts: [{ type: 'text', text: 'Hi' }] },
      {
        id: 'a1',
        sequence: 2,
        status: 'completed',
        parts: [
          { type: 'text', text: 'One moment.' },
          { type: 'tool-call', ...result },
          { type: 'text', text: 'Done.' },
        ],
      },
    ],
  });
  expect(conversation.messages[1]).not.toHaveProperty('errorCode');
});

it('puts an approval straight after its call, and waits for it', () => {
  expect(waiting).toMatchObject({
    status: 'waiting-for-approval',
    pendingApproval: { approvalId: 'p1' },
  });
  expect(waiting.messages[1].parts).toMatchObject([
    { invocationId: 'i1', status: 'awaiting-approval' },
    { approvalId: 'p1' },
    { invocationId: 'i2' },
  ]);
});

it('goes on in the same message after an edit, with the edited arguments', () => {
  const resumed = fold(
    waiting,
    started(),
    event('approval.updated', approval('p1', 'superseded')),
    event('approval.updated', approval('p2', 'approved', 'edited')),
  );
  expect(resumed).toMatchObject({ status: 'running', pendingApproval: null });
  expect(resumed.messages).toHaveLength(2);
  expect(resumed.messages[1].parts).toMatchObject([
    { invocationId: 'i1', status: 'running', argumentsPreview: 'edited' },
    { approvalId: 'p1', status: 'superseded' },
    { approvalId: 'p2', status: 'approved' },
    { invocationId: 'i2' },
  ]);
});

it('does not repeat a call that starts again', () => {
  expect(fold(waiting, started(), called('i2')).messages[1].parts).toHaveLength(3);
});

it('records why a turn failed', () => {
  expect(ask(empty, started(), ended('failed', 'assistant-turn-timeout'))).toMatchObject({
    status: 'idle',
    messages: [{}, { status: 'failed', errorCode: 'assistant-turn-timeout' }],
  });
});

it('leaves its input alone, and keeps the identity of what a delta does not touch', () => {
  const before = ask(
    ask(empty, started(), ended('completed')),
    started(2),
    called('i1'),
    delta('A', 2),
  );
  const snapshot = JSON.stringify(before);
  const after = applyTurnEvent(before, delta('B', 2));
  expect(after.messages.map((message, index) => message === before.messages[index])).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(after.messages[3].parts[0]).toBe(before.messages[3].parts[0]);
  expect(JSON.stringify(before)).toBe(snapshot);
});

it('ignores an event of a later release', () => {
  expect(applyTurnEvent(waiting, event('weather.changed', {}))).toBe(waiting);
});

describe('a joined turn', () => {
  const question = { questionId: 'q1', question: 'Which?', choices: ['A', 'B'] };
  const parts = [
    { type: 'tool-call', invocationId: 'i1', status: 'succeeded', argumentsPreview: 'proposed' },
    { type: 'approval', ...approval('p1', 'approved') },
    { type: 'question', ...question, choice: 'A' },
    { type: 'text', text: 'So far' },
  ];
  const message = { id: 'a1', sequence: 2, role: 'assistant', status: 'running', parts };
  const joined = fold(waiting, event('turn.snapshot', { message }));

  it('goes on from the snapshot', () => {
    expect(joined).toMatchObject({ status: 'running', pendingApproval: null });
    const { messages } = fold(joined, delta(', so good'));
    expect(messages).toHaveLength(2);
    expect(messages[1].parts.at(-1).text).toBe('So far, so good');
  });

  it.each([
    called('i1'),
    event('tool.completed', { invocationId: 'i1', status: 'succeeded' }),
    event('approval.updated', approval('p1', 'approved')),
    event('question.asked', question),
    event('question.answered', { questionId: 'q1', choice: 'A' }),
  ])('is not changed by a $type that the snapshot holds', (repeated) => {
    expect(fold(joined, repeated)).toEqual(joined);
  });
});

it('adds messages once and in order, and goes on writing the answer before them', () => {
  const added = (id, sequence, role) => event('message.added', { id, sequence, role, parts: [] });
  const { messages } = ask(
    empty,
    added('u1', 1, 'user'),
    started(),
    added('n2', 4, 'application'),
    added('n1', 3, 'application'),
    added('n2', 4, 'application'),
    delta('Hello'),
  );
  expect(messages.map(({ id }) => id)).toEqual(['u1', 'a1', 'n1', 'n2']);
  expect(messages[1].parts).toEqual([{ type: 'text', text: 'Hello' }]);
});

describe('a deferred proposal', () => {
  const deferred = (status) => ({ ...approval('p1', status), mode: 'deferred' });
  const proposed = ask(
    empty,
    started(),
    called('i1'),
    event('approval.required', deferred('pending')),
  );

  it('is not what the conversation waits for', () => {
    expect(proposed).toMatchObject({ status: 'running', pendingApproval: null });
    expect(fold(proposed, delta('Proposed.'), ended('completed'))).toMatchObject({
      status: 'idle',
      messages: [
        {},
        { parts: [{ status: 'awaiting-approval' }, { status: 'pending' }, { text: 'Proposed.' }] },
      ],
    });
  });

  it('ends in its own message, while a later turn runs', () => {
    const thread = { decisions: [{ approvalId: 'p1' }, { approvalId: 'p2' }] };
    const later = ask({ ...fold(proposed, ended('completed')), thread }, started(2), delta('More'));
    const after = fold(
      later,
      event('approval.updated', deferred('executed')),
      event('tool.completed', { invocationId: 'i1', status: 'succeeded' }),
    );
    expect(after.messages[1].parts).toMatchObject([
      { status: 'succeeded' },
      { status: 'executed' },
    ]);
    expect(after.messages[3]).toBe(later.messages[3]);
    expect(after.thread.decisions).toEqual([{ approvalId: 'p2' }]);
  });

  it('of a message that is not loaded changes no other', () => {
    const other = ask(empty, started(), delta('Hello'));
    expect(fold(other, event('approval.updated', deferred('expired'))).messages).toBe(
      other.messages,
    );
  });
});

it('stays busy while a run waits for a worker, and goes on in the same message', () => {
  const queued = ask(empty, started(), called('i1'), ended('queued'));
  expect(queued).toMatchObject({ status: 'running', messages: [{}, { status: 'queued' }] });
  expect(fold(queued, started()).messages).toMatchObject([{}, { status: 'running' }]);
});

it.each([{ authorKind: 'trigger' }, { authorKind: 'person', authorActorId: 'other' }])(
  "keeps a person's unconfirmed message when that of %j arrives",
  (author) => {
    const mine = addUserMessage(empty, { text: 'Hi', authorActorId: 'me' });
    const added = event('message.added', { id: 'u0', sequence: 1, role: 'user', ...author });
    expect(fold(mine, added, started()).messages.map(({ id }) => id)).toEqual(['u0', 'u1', 'a1']);
  },
);

describe("a person's stored message", () => {
  const stored = event('message.added', { id: 'u1', sequence: 1, role: 'user' });
  const idsOf = ({ messages }) => messages.map(({ id }) => id);

  it('shows once when it arrives before their own copy is added', () => {
    expect(idsOf(ask(fold(empty, stored), started()))).toEqual(['u1', 'a1']);
  });

  it('leaves their next message alone when it arrives again', () => {
    expect(idsOf(ask(fold(empty, stored), stored, started(2)))).toEqual(['u1', 'u2', 'a2']);
  });
});

describe('an answer whose model reasons', () => {
  const thinking = ask(empty, started(), event('message.thinking', {}));

  it('is marked, also when the event is repeated or somebody writes meanwhile', () => {
    expect(thinking.messages[1]).toMatchObject({ isThinking: true, parts: [] });
    expect(fold(thinking, event('message.thinking', {}))).toBe(thinking);
    const added = event('message.added', { id: 'n', sequence: 3, role: 'application' });
    expect(fold(thinking, added).messages[1]).toBe(thinking.messages[1]);
  });

  it.each([
    delta('So.'),
    called('i1'),
    started(),
    ended('cancelled'),
    event('error', {}),
    event('turn.snapshot', { message: { id: 'a1', role: 'assistant', parts: [] } }),
  ])('keeps no trace of it after $type', (next) => {
    expect(fold(thinking, next)).toStrictEqual(ask(empty, started(), next));
  });
});

it('drops late words of an answer that a retry has replaced', () => {
  const ids = { userMessageId: 'u1', assistantMessageId: 'a2' };
  const retried = event('turn.started', { ...ids, replaced: { messageIds: ['a1'], kept: [] } });
  const lost = ask(empty, started(), ended('failed', 'assistant-server-lost'));
  expect(fold(lost, retried, delta('Old.'), delta('New.', 2), retried).messages).toMatchObject([
    { id: 'u1' },
    { id: 'a2', sequence: 3, parts: [{ text: 'New.' }] },
  ]);
});

it("has a page's action for as long as the turn waits for it", () => {
  const action = { invocationId: 'i1', name: 'navigate' };
  const asked = [started(), called('i1'), event('action.requested', action)];
  const paused = ask(empty, ...asked, ended('waiting-for-page'));
  expect(paused.pendingAction).toEqual(action);
  expect(fold(paused, started())).not.toHaveProperty('pendingAction');
  expect(fold(paused, ended('cancelled'))).not.toHaveProperty('pendingAction');
});
