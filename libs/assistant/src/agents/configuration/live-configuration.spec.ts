import { jest } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { LiveConfiguration } from './live-configuration.service.js';

let repository, stages, loaded, configuration;

beforeEach(() => {
  jest.useFakeTimers();
  repository = { stamp: jest.fn(async () => 1), snapshot: jest.fn(async () => ({ stamp: 1 })) };
  stages = {};
  loaded = [];
  const lifecycle: any = { on: (stage, step) => (stages[stage] = step) };
  configuration = new LiveConfiguration(repository, lifecycle);
  configuration.onChange(({ stamp }) => loaded.push(stamp));
});
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

it('reads only the stamp, once a second, until the node closes', async () => {
  await configuration.refresh();
  stages.start();
  await jest.advanceTimersByTimeAsync(5500);
  stages.close();
  await jest.advanceTimersByTimeAsync(5000);
  expect(repository.stamp).toHaveBeenCalledTimes(5);
  expect(repository.snapshot).toHaveBeenCalledTimes(1);
});

it('logs an outage once, and catches up after it', async () => {
  const logged = jest.spyOn(Logger.prototype, 'error').mockReturnValue();
  repository.stamp.mockRejectedValue(new Error());
  stages.start();
  await jest.advanceTimersByTimeAsync(5000);
  repository.stamp.mockResolvedValue(1);
  await jest.advanceTimersByTimeAsync(1000);
  expect(logged).toHaveBeenCalledTimes(1);
  expect(loaded).toEqual([1]);
});

it.each([
  [1, [2]],
  [3, [2, 3]],
])('a read with stamp %i that was overtaken counts only if it is newer', async (stamp, all) => {
  let finish;
  repository.snapshot
    .mockReturnValueOnce(new Promise((resolve) => (finish = resolve)))
    .mockResolvedValueOnce({ stamp: 2 });
  const slow = configuration.refresh();
  await configuration.refresh();
  finish({ stamp });
  expect((await slow).stamp).toBe(all.at(-1));
  expect(loaded).toEqual(all);
});

it('follows a database that was restored to an earlier stamp', async () => {
  repository.snapshot.mockResolvedValueOnce({ stamp: 9 });
  await configuration.refresh();
  await configuration.refresh();
  expect(loaded).toEqual([9, 1]);
});
