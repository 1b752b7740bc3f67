import { Injectable } from '@nestjs/common';
import {
  Database,
  Lifecycle,
  Maintenance,
  Passes,
  Queues,
  sparseLog,
  TransactionWatch,
  whileRenewing,
} from '../../platform/index.js';
import { Collections } from '../collections.service.js';
import { VectorsRepository } from '../store/vectors.repository.js';
import { EmbeddingProvider, type Model } from './embedding-provider.service.js';

const PASSAGES_PER_CALL = 64;
const DOCUMENTS_PER_CLAIM = 32;
const LEASE_MS = 15_000;
/** So many failures in a row are taken for an outage, which the next sweep looks at again. */
const MAX_FAILURES = 3;

/** Gives every passage its vector. What is left to do follows from the tables, so a crash loses nothing. */
@Injectable()
export class Embedder {
  private readonly passes = new Passes(() => this.embedWhatIsDue().catch(this.logFailure));
  private readonly logFailure = sparseLog('Embedding documents');
  private readonly watch: TransactionWatch;
  private isStarted = false;

  constructor(
    private readonly collections: Collections,
    private readonly provider: EmbeddingProvider,
    private readonly vectors: VectorsRepository,
    private readonly lifecycle: Lifecycle,
    database: Database,
    maintenance: Maintenance,
    queues: Queues,
  ) {
    this.watch = new TransactionWatch(database, () => this.wake(), lifecycle.closing);
    if (!provider.isOn || !queues.hasWorkers) return;
    maintenance.register('Embedding documents', () => this.passes.run());
    lifecycle.on('start', () => {
      this.isStarted = true;
      this.wake();
    });
    lifecycle.on('drain', () => this.passes.settled());
  }

  /** At once, or when that transaction commits. A node without workers leaves it to another's maintenance. */
  wake(transactionId?: string): void {
    if (!this.isStarted) return;
    if (transactionId === undefined) void this.passes.run();
    else this.watch.add(transactionId);
  }

  private async embedWhatIsDue(): Promise<void> {
    await this.embedAll({ count: DOCUMENTS_PER_CLAIM, isRetry: false });
    // One by one, so that a text which the provider refuses holds up no other.
    await this.embedAll({ count: 1, isRetry: true });
  }

  private async embedAll(claim: { count: number; isRetry: boolean }): Promise<void> {
    const { closing } = this.lifecycle;
    const ids = this.collections.all.map(({ id }) => id);
    for (let failures = 0; failures < MAX_FAILURES && !closing.aborted;) {
      const model = await this.provider.model();
      const keys = await this.vectors.claim(model.id, ids, { ...claim, leaseMs: LEASE_MS });
      if (keys.length === 0) return;
      const renew = (): Promise<void> => this.vectors.renew(keys, LEASE_MS);
      try {
        await whileRenewing({ of: 'embedding', durationMs: LEASE_MS, renew }, () =>
          this.embed(keys, model),
        );
        failures = 0;
      } catch (error) {
        if (!this.lifecycle.closing.aborted) this.logFailure(error);
        await this.vectors.retryLater(keys);
        failures += 1;
      }
    }
  }

  private async embed(keys: number[], model: Model): Promise<void> {
    const lacking = await this.vectors.lacking(model.id, keys);
    while (lacking.length > 0) {
      const batch = lacking.splice(0, PASSAGES_PER_CALL);
      const made = await this.provider.embedPassages(
        batch.map(({ text }) => text),
        model,
      );
      const vectors = batch.map(({ key, place }, at) => ({ key, place, vector: made[at] ?? [] }));
      await this.vectors.store(model.id, vectors);
    }
    await this.vectors.finish(model.id, keys);
  }
}
