import { EventStream } from '../../chat/index.js';
import type { TurnListener } from '../../engine/index.js';
import type { HttpResponse } from '../../http/index.js';
import type { TurnEvent } from '../../wire.js';

export type OnDisconnect = 'cancel' | 'continue';

export interface Listener extends TurnListener {
  /** Fires when the client goes away, also if its turn goes on. */
  disconnected: AbortSignal;
}

/** Streams a turn in another protocol's words. Nothing is written before the first event, so a refusal keeps its status. */
export function streamTo(
  response: HttpResponse,
  onDisconnect: OnDisconnect,
  encode: (event: TurnEvent) => string,
): Listener {
  const stream = new EventStream(response, encode);
  const { disconnected } = stream;
  return {
    emit: (event) => stream.send(event),
    signal: onDisconnect === 'cancel' ? disconnected : undefined,
    disconnected,
  };
}
