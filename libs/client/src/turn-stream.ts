import { createParser } from 'eventsource-parser';
import { clientError } from './assistant-client-error.js';
import { readJson } from './transport.js';
import { collectTurn, outcomeOf, type TurnOutcome } from './turn-outcome.js';
import type { Receipt, TurnEvent } from './wire/index.js';

/**
 * The events of a turn, to be read once. Leaving the loop early disconnects. The last event is
 * `turn.completed` or `error`; a stream that ends without one throws `assistant-stream-interrupted`.
 */
export interface TurnStream extends AsyncIterable<TurnEvent> {
  /** Set when a busy thread has kept the message for its next run. There are no events then. */
  readonly receipt: Receipt | null;
  /** Reads to the end, for a caller that has no use for the events as they come. */
  collect(): Promise<TurnOutcome>;
}

export const EVENT_STREAM = 'text/event-stream';

/** Three of the server's keep-alives. A connection that a sleeping laptop lost never closes by itself. */
const MAX_SILENCE_MS = 45_000;

export async function openTurnStream(
  response: Response,
  signal: AbortSignal | undefined,
): Promise<TurnStream> {
  const { body, headers, status } = response;
  if (status === 202) return withoutTurn(await readJson<Receipt>(response, signal));
  if (!body || !headers.get('Content-Type')?.startsWith(EVENT_STREAM)) {
    await body?.cancel();
    throw clientError('assistant-unexpected-response', status);
  }
  const events = readTurn(body, status, signal);
  return {
    receipt: null,
    [Symbol.asyncIterator]: () => events,
    collect: () => collectTurn(events),
  };
}

function withoutTurn(receipt: Receipt): TurnStream {
  return {
    receipt,
    [Symbol.asyncIterator]: () => ({
      next: () => Promise.resolve({ done: true, value: undefined }),
    }),
    collect: () => Promise.resolve(outcomeOf(receipt)),
  };
}

async function* readTurn(
  body: ReadableStream<Uint8Array>,
  status: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<TurnEvent, void> {
  const ready: TurnEvent[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => {
      ready.push({ type: event, data: JSON.parse(data) as unknown } as TurnEvent);
    },
  });
  const decoder = new TextDecoder();
  // A reader rather than `for await`: Safari cannot iterate over a stream.
  const reader = body.getReader();
  const read = () => {
    const silence = setTimeout(() => void close(), MAX_SILENCE_MS);
    return reader.read().finally(() => clearTimeout(silence));
  };
  // Cancelling a broken stream rejects with the error that is already on its way to the caller.
  const close = () => reader.cancel().catch(() => undefined);
  try {
    for (let chunk = await read(); !chunk.done; chunk = await read()) {
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      for (const event of ready.splice(0)) {
        yield event;
        if (event.type === 'turn.completed' || event.type === 'error') return;
      }
    }
  } catch (cause) {
    signal?.throwIfAborted();
    throw clientError('assistant-stream-interrupted', status, cause);
  } finally {
    await close();
  }
  throw clientError('assistant-stream-interrupted', status);
}
