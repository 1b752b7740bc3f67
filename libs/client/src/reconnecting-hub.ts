import { AssistantClientError, clientError } from './assistant-client-error.js';
import type { AssistantHub, AssistantHubEvents } from './assistant-hub.js';
import { createHubSocket, runHubSocket, type HubSocket } from './hub-socket.js';
import type { Transport } from './transport.js';
import type { HubEvents } from './wire/index.js';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
/** A server that accepts a socket and drops it at once must not be asked again at full speed. */
const STABLE_AFTER_MS = 5_000;

export class ReconnectingHub implements AssistantHub {
  isConnected = false;
  private readonly events = new EventTarget();
  private readonly closing = new AbortController();
  /** Each watched conversation, with those who still wait for the server's answer. */
  private readonly watches = new Map<string, ((isWatched: boolean) => void)[]>();
  private socket?: HubSocket;
  private retry?: ReturnType<typeof setTimeout>;
  private failures = 0;

  constructor(private readonly transport: Transport) {
    void this.connect();
  }

  on<Name extends keyof AssistantHubEvents>(name: Name, listener: AssistantHubEvents[Name]) {
    const call = listener as (detail: unknown) => void;
    const handle = (event: Event) => call((event as CustomEvent<unknown>).detail);
    this.events.addEventListener(name, handle);
    return () => this.events.removeEventListener(name, handle);
  }

  watch(conversationId: string): Promise<boolean> {
    if (this.closing.signal.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.watches.set(conversationId, [...(this.watches.get(conversationId) ?? []), resolve]);
      if (this.socket?.connected) void this.requestWatch(this.socket, conversationId);
    });
  }

  unwatch(conversationId: string): void {
    this.answerWatch(conversationId, false);
    this.watches.delete(conversationId);
    if (!this.socket?.connected) return;
    this.socket.emit('UnwatchConversation', { conversationId }, () => undefined);
  }

  close(): void {
    this.closing.abort();
    this.isConnected = false;
    clearTimeout(this.retry);
    this.socket?.disconnect();
    for (const conversationId of this.watches.keys()) this.unwatch(conversationId);
  }

  private async connect(): Promise<void> {
    const { signal } = this.closing;
    const startedAt = Date.now();
    try {
      const socket = await createHubSocket(this.transport, signal);
      signal.throwIfAborted();
      this.socket = socket;
      socket.onAny((name: keyof HubEvents, event: unknown) => {
        // The remedy is the same as after a reconnection, so listeners need to know only that.
        if (name === 'EventsMissed') this.emit('connected');
        else this.emit(name, event);
      });
      socket.on('connect', () => void this.renewWatches(socket));
      await runHubSocket(socket);
    } catch (cause) {
      if (signal.aborted) return;
      if (this.isConnected && Date.now() - startedAt > STABLE_AFTER_MS) this.failures = 0;
      const isOurs = cause instanceof AssistantClientError;
      this.recover(isOurs ? cause : clientError('assistant-unreachable', 0, cause));
    }
  }

  private recover(error: AssistantClientError): void {
    this.isConnected = false;
    this.socket?.disconnect();
    const willRetry = error.code !== 'assistant-forbidden';
    if (willRetry) {
      const delay = Math.min(FIRST_DELAY_MS * 2 ** this.failures++, LONGEST_DELAY_MS);
      // Spread out, because a node that shuts down drops all of its sockets at the same moment.
      this.retry = setTimeout(() => void this.connect(), delay * (0.5 + Math.random() / 2));
    } else {
      this.close();
    }
    this.emit('disconnected', { error, willRetry });
  }

  private async renewWatches(socket: HubSocket): Promise<void> {
    await Promise.all([...this.watches.keys()].map((id) => this.requestWatch(socket, id)));
    if (!socket.connected) return;
    this.isConnected = true;
    this.emit('connected');
  }

  private async requestWatch(socket: HubSocket, conversationId: string): Promise<void> {
    // It rejects when the connection drops, and the next connection asks again.
    const answer = await socket
      .emitWithAck('WatchConversation', { conversationId })
      .catch(() => null);
    if (answer) this.answerWatch(conversationId, answer.ok);
  }

  private answerWatch(conversationId: string, isWatched: boolean): void {
    for (const resolve of this.watches.get(conversationId)?.splice(0) ?? []) resolve(isWatched);
  }

  private emit(name: keyof AssistantHubEvents, detail?: unknown): void {
    this.events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
