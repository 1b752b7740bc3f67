import { periodOf } from './period';

it.each([
  ['2026-03-02T00:00', 'today'],
  ['2026-03-01T23:59', 'yesterday'],
  ['2026-02-23T00:00', 'week'],
  ['2026-02-22T23:59', 'earlier'],
])('puts %s under %s, just after midnight on 2 March', (time, period) => {
  expect(periodOf(new Date(time), new Date('2026-03-02T00:05'))).toBe(period);
});
