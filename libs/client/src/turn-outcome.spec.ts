import { Readable } from 'node:stream';
import { collectTurn } from './turn-outcome.js';

const question = { questionId: 'q', question: 'Which?', choices: ['A', 'B'], expiresAt: 'soon' };
const collect = (status, ...events) =>
  collectTurn(Readable.from([...events, { type: 'turn.completed', data: { status } }]));
const snapshot = (...parts) => ({ type: 'turn.snapshot', data: { message: { parts } } });

it.each([
  ['waiting-for-answer', question],
  ['cancelled', null],
])('gives the question only if the turn waits for it: %s', async (status, expected) => {
  const outcome = await collect(status, { type: 'question.asked', data: question });
  expect(outcome.question).toEqual(expected);
});

it('counts what a snapshot brought', async () => {
  const outcome = await collect(
    'waiting-for-approval',
    snapshot({ type: 'text', text: 'So ' }, { type: 'approval', approvalId: 'p' }),
    { type: 'message.delta', data: { text: 'far' } },
  );
  expect([outcome.text, outcome.approval]).toEqual(['So far', { approvalId: 'p' }]);
});
