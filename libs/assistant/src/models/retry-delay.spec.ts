import { jest } from '@jest/globals';
import { retryDelayMs } from './retry-delay.js';

describe('retryDelayMs', () => {
  afterEach(() => jest.restoreAllMocks());

  it.each([
    [0, [400, 800, undefined]],
    [1, [600, 1200, undefined]],
  ])('backs off twice, with a jitter of %d', (random, delays) => {
    jest.spyOn(Math, 'random').mockReturnValue(random);
    expect([1, 2, 3].map((failures) => retryDelayMs(failures))).toEqual(delays);
  });

  it('waits at least as long as the provider asks', () => {
    expect(retryDelayMs(1, 2000)).toBeGreaterThanOrEqual(2000);
  });

  it('gives up on a wait that nobody would sit through', () => {
    expect(retryDelayMs(1, 60_000)).toBeUndefined();
  });
});
