import { AsyncResource } from 'node:async_hooks';

/** Stands in for a queue while Redis is away. What it loses, a sweep finds. */
export class LocalQueue<Job> {
  private readonly waiting = new Map<string, Job>();
  private running = 0;
  private readonly run: (job: Job) => Promise<void>;

  /** `run` must not reject. */
  constructor(
    run: (job: Job) => Promise<void>,
    private readonly concurrency: number,
  ) {
    // A job must not inherit the request or the transaction of whoever adds it.
    this.run = AsyncResource.bind(run);
  }

  get size(): number {
    return this.waiting.size + this.running;
  }

  add(id: string, job: Job): void {
    this.waiting.set(id, job);
    setImmediate(() => this.runNext());
  }

  clear(): void {
    this.waiting.clear();
  }

  private runNext(): void {
    const [next] = this.waiting;
    if (next === undefined || this.running >= this.concurrency) return;
    const [id, job] = next;
    this.waiting.delete(id);
    this.running += 1;
    void this.run(job).then(() => {
      this.running -= 1;
      this.runNext();
    });
  }
}
