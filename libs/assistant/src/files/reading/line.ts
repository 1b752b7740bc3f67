import { orAbort } from '../../platform/index.js';

/** Lets a few pieces of work run at a time. An owner has one place at most, and owners take turns. */
export class Line {
  private readonly running = new Set<string>();
  /** The owner whose turn is next comes first. */
  private readonly waiting = new Map<string, Set<() => void>>();

  constructor(private readonly places: number) {}

  async run<T>(owner: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    let admit!: () => void;
    const admitted = new Promise<void>((resolve) => (admit = resolve));
    const own = this.waiting.get(owner) ?? new Set();
    this.waiting.set(owner, own.add(admit));
    this.admitNext();
    try {
      await orAbort(admitted, signal);
      return await work();
    } finally {
      const neverAdmitted = own.delete(admit);
      if (!neverAdmitted) {
        this.running.delete(owner);
        this.waiting.delete(owner);
        this.waiting.set(owner, own);
      }
      if (own.size === 0 && !this.running.has(owner)) this.waiting.delete(owner);
      this.admitNext();
    }
  }

  private admitNext(): void {
    for (const [owner, own] of this.waiting) {
      if (this.running.size === this.places) return;
      const [admit] = own;
      if (!admit || this.running.has(owner)) continue;
      own.delete(admit);
      this.running.add(owner);
      admit();
    }
  }
}
