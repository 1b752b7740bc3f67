import { applyTurnEvent, type TurnStream } from 'nest-assistant/client';
import type { ConversationCache } from './conversation-cache';

const JOIN_INTERVAL_MS = 1_000;

/** Folds turns into the cache: those that began here, and those that are joined on their way. */
export class TurnStreams {
  private readonly counts = new Map<string, number>();
  private readonly joining = new Set<string>();
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly cache: ConversationCache,
    private readonly onTurnEnd?: (conversationId: string) => void,
  ) {}

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** While this holds, only the stream may write the answer: a fetch would lag behind it. */
  isOpen(id: string): boolean {
    return (this.counts.get(id) ?? 0) > 0;
  }

  /** Resolves once the stream is open. */
  async follow(id: string, open: () => TurnStream | Promise<TurnStream>): Promise<void> {
    this.count(id, 1);
    const finish = () => {
      this.count(id, -1);
      void this.cache.refresh(id);
      void this.cache.refreshList();
    };
    try {
      await this.cache.cancelFetch(id);
      // A broken stream needs no error of its own: the turn goes on, and is joined again.
      this.fold(id, await open()).then(finish, finish);
    } catch (error) {
      finish();
      throw error;
    }
  }

  /** A turn that cannot be joined is left to polling, which tries this again. */
  async join(id: string, open: (signal: AbortSignal) => Promise<TurnStream | null>): Promise<void> {
    if (this.isOpen(id) || this.joining.has(id)) return;
    this.joining.add(id);
    const leaving = new AbortController();
    const turn = await open(leaving.signal).catch(() => null);
    // A stream that breaks at once would otherwise be joined again as fast as the network allows.
    setTimeout(() => this.joining.delete(id), turn ? JOIN_INTERVAL_MS : 0);
    if (this.isOpen(id)) leaving.abort();
    else if (turn) await this.follow(id, () => turn);
  }

  private async fold(id: string, turn: TurnStream): Promise<void> {
    for await (const event of turn) {
      this.cache.update(id, (conversation) => applyTurnEvent(conversation, event));
      if (event.type === 'turn.started') void this.cache.refreshList();
      if (event.type === 'turn.completed') this.onTurnEnd?.(id);
    }
  }

  private count(id: string, change: 1 | -1): void {
    this.counts.set(id, (this.counts.get(id) ?? 0) + change);
    for (const listener of this.listeners) listener();
  }
}
