import { createParser } from 'eventsource-parser';
import { clientError } from './assistant-client-error.js';
import type { Approval, TurnEvent, TurnStatus, TurnUsage } from './wire/index.js';

export interface TurnOutcome {
  events: TurnEvent[];
  /** What the model wrote in this stream. */
  text: string;
  /** The approval that the turn now waits for. */
  approval: Approval | null;
  /** `failed` also when the stream ended with an `error` event. */
  status: TurnStatus;
  errorCode: string | null;
  /** `null` when the stream ended with an `error` event. */
  usage: TurnUsage | null;
}

/**
 * The events of a turn, to be read once. Leaving the loop early disconnects. The last event is
 * `turn.completed` or `error`; a stream that ends without one throws `assistant-stream-interrupted`.
 */
export interface TurnStream extends AsyncIterable<TurnEvent> {
  /** Reads to the end, for a caller that has no use for the events as they come. */
  collect(): Promise<TurnOutcome>;
}

export const EVENT_STREAM = 'text/event-stream';

export async function openTurnStream(
  response: Response,
  signal: AbortSignal | undefined,
): Promise<TurnStream> {
  const { body, headers, status } = response;
  if (!body || !headers.get('Content-Type')?.startsWith(EVENT_STREAM)) {
    await body?.cancel();
    throw clientError('assistant-unexpected-response', status);
  }
  const events = readTurn(body, status, signal);
  return { [Symbol.asyncIterator]: () => events, collect: () => collect(events) };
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
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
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
    // Cancelling a broken stream rejects with the error that is already on its way to the caller.
    await reader.cancel().catch(() => undefined);
  }
  throw clientError('assistant-stream-interrupted', status);
}

async function collect(stream: AsyncIterable<TurnEvent>): Promise<TurnOutcome> {
  const events: TurnEvent[] = [];
  let text = '';
  let required: Approval | null = null;
  for await (const event of stream) {
    events.push(event);
    if (event.type === 'message.delta') text += event.data.text;
    if (event.type === 'approval.required') required = event.data;
  }
  const last = events.at(-1);
  if (last?.type === 'turn.completed') {
    const { status, errorCode, usage } = last.data;
    const approval = status === 'waiting-for-approval' ? required : null;
    return { events, text, approval, status, errorCode, usage };
  }
  if (last?.type === 'error') {
    const errorCode = last.data.code;
    return { events, text, approval: null, status: 'failed', errorCode, usage: null };
  }
  throw new TypeError('This turn has already been read.');
}
