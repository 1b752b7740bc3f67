import { jest } from '@jest/globals';
import { openTurnStream } from './turn-stream.js';

const usage = { inputTokens: 3, outputTokens: 2, toolCalls: 1 };
const delta = (text) => ({ type: 'message.delta', data: { messageId: 'm', text } });
const end = (status) => ({ type: 'turn.completed', data: { status, usage, errorCode: null } });
const encode = (...events) =>
  new TextEncoder().encode(
    events
      .map(({ type, data }) => `: keep-alive\n\nevent: ${type}\ndata: ${JSON.stringify(data)}\n\n`)
      .join(''),
  );

async function connect(signal = undefined) {
  const server = { isDisconnected: false, controller: undefined };
  const body = new ReadableStream({
    start: (controller) => void (server.controller = controller),
    cancel: () => void (server.isDisconnected = true),
  });
  const headers = { 'Content-Type': 'text/event-stream; charset=utf-8' };
  return { server, turn: await openTurnStream(new Response(body, { headers }), signal) };
}

it('reads events that arrive a byte at a time, in the middle of a character too', async () => {
  const { server, turn } = await connect();
  const events = [delta('Één '), delta('🚀'), end('completed')];
  for (const byte of encode(...events)) server.controller.enqueue(Uint8Array.of(byte));
  expect(await turn.collect()).toEqual({
    events,
    text: 'Één 🚀',
    approval: null,
    question: null,
    status: 'completed',
    errorCode: null,
    usage,
  });
});

it.each([
  ['waiting-for-approval', { approvalId: 'a' }],
  ['cancelled', null],
])('collects the approval only if the turn waits for it: %s', async (status, approval) => {
  const { server, turn } = await connect();
  server.controller.enqueue(
    encode({ type: 'approval.required', data: { approvalId: 'a' } }, end(status)),
  );
  expect(await turn.collect()).toMatchObject({ status, approval });
});

it('collects an error event as a failed turn', async () => {
  const { server, turn } = await connect();
  server.controller.enqueue(encode({ type: 'error', data: { code: 'assistant-internal-error' } }));
  expect(await turn.collect()).toMatchObject({
    status: 'failed',
    errorCode: 'assistant-internal-error',
    usage: null,
  });
});

it('disconnects when the loop is left', async () => {
  const { server, turn } = await connect();
  server.controller.enqueue(encode(delta('Hi')));
  for await (const event of turn) if (event.type === 'message.delta') break;
  expect(server.isDisconnected).toBe(true);
});

it.each(['close', 'error'])(
  'throws when the stream meets a %s before its final event',
  async (ending) => {
    const { server, turn } = await connect();
    server.controller.enqueue(encode(delta('Hi')));
    server.controller[ending]();
    await expect(turn.collect()).rejects.toMatchObject({ code: 'assistant-stream-interrupted' });
  },
);

it('gives up on a stream that has gone silent, and not on one that is kept alive', async () => {
  jest.useFakeTimers();
  try {
    const { server, turn } = await connect();
    const outcome = turn.collect().catch((error) => error);
    await jest.advanceTimersByTimeAsync(40_000);
    server.controller.enqueue(new TextEncoder().encode(': keep-alive\n\n'));
    await jest.advanceTimersByTimeAsync(40_000);
    expect(server.isDisconnected).toBe(false);
    await jest.advanceTimersByTimeAsync(5_000);
    expect(await outcome).toMatchObject({ code: 'assistant-stream-interrupted' });
    expect(server.isDisconnected).toBe(true);
  } finally {
    jest.useRealTimers();
  }
});

it("throws the signal's reason after an abort", async () => {
  const reason = new Error('Left the page');
  const { server, turn } = await connect(AbortSignal.abort(reason));
  server.controller.error(reason);
  await expect(turn.collect()).rejects.toBe(reason);
});

it('can be read only once', async () => {
  const { server, turn } = await connect();
  server.controller.enqueue(encode(end('completed')));
  await turn.collect();
  await expect(turn.collect()).rejects.toThrow('already been read');
});
