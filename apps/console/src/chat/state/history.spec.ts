import { joinHistory } from './history';

const holding = (...sequences) => ({
  messages: sequences.map((sequence) => ({ sequence })),
  hasOlderMessages: sequences[0] > 1,
});

it('keeps the earlier messages that lead up to the recent ones', () => {
  expect(joinHistory(holding(1, 2, 3), holding(3, 4))).toEqual(holding(1, 2, 3, 4));
});

it('drops earlier messages rather than leave a gap', () => {
  expect(joinHistory(holding(1, 2), holding(4, 5))).toEqual(holding(4, 5));
});
