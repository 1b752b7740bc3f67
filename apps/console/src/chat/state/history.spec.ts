import { joinHistory } from './history';

const holding = (...messages) => ({
  messages: messages.map((message) => (message.id ? message : { id: message })),
  hasOlderMessages: messages[0] !== 1,
});

it('keeps the earlier messages that lead up to the recent ones', () => {
  expect(joinHistory(holding(1, 3, 6), holding(6, 7))).toEqual(holding(1, 3, 6, 7));
});

it('drops earlier messages rather than leave a gap', () => {
  expect(joinHistory(holding(1, 2), holding(4, 5))).toEqual(holding(4, 5));
});

it('does not bring back what an edit has replaced', () => {
  const whole = { ...holding(3, 4), hasOlderMessages: false };
  expect(joinHistory(holding(1, 2), whole)).toEqual(whole);
  const afterEdit = holding({ id: 4, isReplaced: true }, 5, 6);
  expect(joinHistory(holding(1, 2, 3, 4), afterEdit)).toEqual(afterEdit);
});
