export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;

/** What has been typed and not yet sent, by a name for each form. */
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
  belongTo(owner: string): void {
    this.owner = owner;
    this.notify();
  }

  get(name: string): string {
    const key = this.keyOf(name);
    return this.texts.get(key) ?? this.storage.getItem(key) ?? '';
  }

  set(name: string, text: string): void {
    const key = this.keyOf(name);
    this.texts.set(key, text);
    if (text) this.storage.setItem(key, text);
    else this.storage.removeItem(key);
    this.notify();
  }

  notify(): void {
    for (const listener of this.listeners) listener();
  }

  private keyOf(name: string): string {
    return `nest-assistant.draft.${this.owner}.${name}`;
  }
}
