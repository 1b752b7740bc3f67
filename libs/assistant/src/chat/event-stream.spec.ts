import { Writable } from 'node:stream';
import { jest } from '@jest/globals';
import { EventStream } from './event-stream.js';

/** A response whose reader can stall, with Node's own back-pressure. */
class Response extends Writable {
  headersSent = false;
  received = '';
  isStalled = false;
  private acknowledge?: () => void;

  constructor() {
    super({ highWaterMark: 256 });
  }

  writeHead() {
    this.headersSent = true;
  }

  override _write(chunk, _encoding, done) {
    this.received += chunk;
    if (this.isStalled) this.acknowledge = done;
    else done();
  }

  catchUp() {
    this.isStalled = false;
    this.acknowledge?.();
  }
}

const started: any = { type: 'turn.started', data: {} };
const completed: any = { type: 'turn.completed', data: {} };
const delta = (text): any => ({ type: 'message.delta', data: { messageId: 'm', text } });

describe('EventStream', () => {
  let response: Response, stream: EventStream;

  beforeEach(() => {
    jest.useFakeTimers({ doNotFake: ['nextTick'] });
    response = new Response();
    stream = new EventStream(response as any);
  });
  afterEach(() => jest.useRealTimers());

  const keepAlives = () => response.received.split(': keep-alive\n\n').length - 1;
  const events = () =>
    [...response.received.matchAll(/event: (.*)\ndata: (.*)\n\n/g)].map(
      ([, type, data]) => JSON.parse(data).text ?? type,
    );

  it('leaves the response alone until there is an event', async () => {
    await jest.advanceTimersByTimeAsync(60_000);
    expect([response.headersSent, response.received]).toEqual([false, '']);
  });

  it('sends the first delta at once, and merges those that are ready together', async () => {
    for (const event of [started, delta('a'), delta('b'), delta('c')]) stream.send(event);
    expect(events()).toEqual(['turn.started', 'a']);
    await jest.advanceTimersByTimeAsync(1);
    expect(events()).toEqual(['turn.started', 'a', 'bc']);
  });

  it('sends a comment after each 15 seconds of silence', async () => {
    stream.send(delta('a'));
    await jest.advanceTimersByTimeAsync(10_000);
    stream.send(delta('b'));
    await jest.advanceTimersByTimeAsync(14_900);
    expect(keepAlives()).toBe(0);
    await jest.advanceTimersByTimeAsync(200);
    expect(keepAlives()).toBe(1);
    await jest.advanceTimersByTimeAsync(15_000);
    expect(keepAlives()).toBe(2);
  });

  it('queues nothing more for a reader that has stalled, and loses nothing', async () => {
    response.isStalled = true;
    for (let count = 0; count < 300; count++) {
      stream.send(delta('a'));
      await jest.advanceTimersByTimeAsync(1000);
    }
    stream.send({ type: 'tool.started', data: {} } as any);
    stream.send(delta('b'));
    await jest.advanceTimersByTimeAsync(1);
    expect(response.writableLength).toBeLessThan(512);

    response.catchUp();
    await jest.advanceTimersByTimeAsync(1);
    expect(events().join('')).toBe(`${'a'.repeat(300)}tool.startedb`);
  });

  it.each(['turn.completed', 'error'])('ends after %s, which is no disconnect', async (type) => {
    for (const event of [started, { type, data: {} }, delta('late')]) stream.send(event);
    await jest.advanceTimersByTimeAsync(60_000);
    expect(events()).toEqual(['turn.started', type]);
    expect([response.writableEnded, stream.disconnected.aborted]).toEqual([true, false]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('signals a disconnect, and then writes nothing and keeps no timer', async () => {
    stream.send(delta('a'));
    response.destroy();
    await jest.advanceTimersByTimeAsync(1);
    stream.send(completed);
    expect([stream.disconnected.aborted, events(), jest.getTimerCount()]).toEqual([true, ['a'], 0]);
  });

  it('knows of a client that left before it was made', () => {
    response.destroy();
    expect(new EventStream(response as any).disconnected.aborted).toBe(true);
  });
});
