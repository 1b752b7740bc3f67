import type { Socket } from 'socket.io-client';
import { AssistantClientError, clientError } from './assistant-client-error.js';
import type { Transport } from './transport.js';
import type { AssistantStatus, HubEvents, HubRequests } from './wire/index.js';

export type HubSocket = Socket<HubEvents, HubRequests>;

const ORIGIN = /^(?:https?:)?\/\/[^/]+/i;

/**
 * A socket for one connection, with the credentials of this moment. Socket.IO's own reconnection is
 * off: it gives up when the server closes or refuses a socket, and repeats the old division.
 */
export async function createHubSocket(
  transport: Transport,
  signal: AbortSignal,
): Promise<HubSocket> {
  // Asked every time, so that a custom `fetch` that renews its session after a 401 gets to do so.
  const [status, { io }] = await Promise.all([
    transport.json<AssistantStatus>('GET', 'status', { signal }),
    import('socket.io-client'),
  ]);
  if (!status.enabled) {
    const message = 'The assistant is switched off.';
    throw new AssistantClientError(0, { code: 'assistant-forbidden', message });
  }
  const { token, divisionId } = await transport.credentials();
  return io(ORIGIN.exec(transport.baseUrl)?.[0] ?? '/', {
    path: status.hubPath,
    transports: ['websocket'],
    auth: token ? { token } : {},
    query: divisionId ? { divisionId } : {},
    autoConnect: false,
    reconnection: false,
    forceNew: true,
  });
}

/** Connects, and rejects with the reason once the connection has failed or ended. */
export function runHubSocket(socket: HubSocket): Promise<never> {
  return new Promise((_resolve, reject) => {
    socket.on('connect_error', (cause) => reject(toClientError(cause)));
    socket.on('disconnect', (reason) => reject(clientError('assistant-unreachable', 0, reason)));
    socket.connect();
  });
}

/** The server refuses a handshake with its error code as the message. */
function toClientError(cause: Error): AssistantClientError {
  if (!cause.message.startsWith('assistant-'))
    return clientError('assistant-unreachable', 0, cause);
  const message = `The hub refused the connection: ${cause.message}.`;
  return new AssistantClientError(0, { code: cause.message, message });
}
