export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;

/** What has been typed and not yet sent, by conversation. `undefined` is the new chat. */
export class Drafts {
  private readonly texts = new Map<string, string>();
  private readonly listeners = new Set<() => void>();
  private owner = '';

  constructor(private readonly storage: DraftStorage) {}

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** A tab outlives a sign-in, and the next person is not to find the words of the last. */
  belongTo({ id, tenantId }: { id: string; tenantId: string | null }): void {
    this.owner = JSON.stringify([tenantId, id]);
    this.notify();
  }

  get(conversationId: string | undefined): string {
    const key = this.keyOf(conversationId);
    return this.texts.get(key) ?? this.storage.getItem(key) ?? '';
  }

  set(conversationId: string | undefined, text: string): void {
    const key = this.keyOf(conversationId);
    this.texts.set(key, text);
    if (text) this.storage.setItem(key, text);
    else this.storage.removeItem(key);
    this.notify();
  }

  /** Takes a sent message out of its draft, and keeps what was typed while it was on its way. */
  removeSent(conversationId: string | undefined, sent: string): void {
    const draft = this.get(conversationId).trimStart();
    if (draft.startsWith(sent)) this.set(conversationId, draft.slice(sent.length).trimStart());
  }

  /** Adds one draft to another, so that neither is lost. */
  move(from: string | undefined, to: string | undefined): void {
    this.set(to, [this.get(to), this.get(from)].filter(Boolean).join('\n\n'));
    this.set(from, '');
  }

  private keyOf(conversationId = 'new'): string {
    return `nest-assistant.draft.${this.owner}.${conversationId}`;
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
