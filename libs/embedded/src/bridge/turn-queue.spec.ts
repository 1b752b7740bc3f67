import { jest } from '@jest/globals';
import { TurnQueue } from './turn-queue.js';

function setUp() {
  const onLongWait = jest.fn();
  const queue = new TurnQueue<string>(onLongWait);
  const taken: string[] = [];
  const add = (owner: string, outcome: 'keep' | 'release' = 'release') => {
    queue.add(owner, async () => {
      taken.push(owner);
      return outcome;
    });
  };
  return { queue, add, taken, onLongWait };
}

describe('TurnQueue', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  it('serves a holder until it lets go, and then the others in order of arrival', async () => {
    const { queue, add, taken } = setUp();
    add('a', 'keep');
    add('b');
    add('c');
    await queue.settled();
    expect(taken).toEqual(['a']);

    add('a');
    add('a');
    await queue.settled();
    expect(taken).toEqual(['a', 'a', 'b', 'c', 'a']);
  });

  it('drops the turns of an owner that cancels', async () => {
    const { queue, add, taken } = setUp();
    add('a');
    add('b');
    queue.cancel('a');
    await queue.settled();
    expect(taken).toEqual(['b']);
  });

  it('reports once that others wait long for a holder that does nothing', async () => {
    const { queue, add, onLongWait } = setUp();
    add('a', 'keep');
    for (const owner of ['b', 'c']) {
      add(owner);
      await queue.settled();
    }
    jest.runAllTimers();
    expect(onLongWait).toHaveBeenCalledTimes(1);
  });

  it('reports nothing when the holder lets go in time', async () => {
    const { queue, add, onLongWait } = setUp();
    add('a', 'keep');
    add('b');
    await queue.settled();
    add('a');
    await queue.settled();
    jest.runAllTimers();
    expect(onLongWait).not.toHaveBeenCalled();
  });
});
