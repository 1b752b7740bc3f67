import { Injectable } from '@nestjs/common';
import {
  Database,
  Lifecycle,
  Maintenance,
  Passes,
  sparseLog,
  TransactionWatch,
} from '../../platform/index.js';
import { Collections } from '../collections.service.js';
import { DocumentsRepository, MIN_SIZE } from '../store/documents.repository.js';
import { type Reach, SHARED, type Shelf } from '../store/tables.js';
import { type ShelfState, WordIndexRepository } from '../store/word-index.repository.js';

/** A search reads the waiting documents one by one, so they are packed once they have this size. */
const BATCH_SIZE = 20_000;
/** This many segments of about one size become one. */
const MERGED_AT_ONCE = 6;
/** Larger segments stay as they are, so that no statement takes more than a few seconds. */
const MAX_MERGED_SIZE = BATCH_SIZE * MERGED_AT_ONCE ** 2;
/** A segment is made anew when this share of its documents is gone, or one has been for this long. */
const MAX_REMOVED_SHARE = 0.2;
const MAX_REMOVED_MS = 60 * 60_000;

/** How far to go: `batches` packs only full ones, `all` packs the rest too, and `purge` also drops every removed word. */
type Extent = 'batches' | 'all' | 'purge';

/** Packs new documents into segments and merges those. It only makes searches faster: they are right without it. */
@Injectable()
export class IndexKeeper {
  /** The size that this node has put on each shelf since it last packed there. */
  private readonly added = new Map<string, number>();
  private readonly due = new Map<string, Shelf>();
  private readonly passes = new Passes(() => this.packWhatIsDue());
  private readonly logFailure = sparseLog('Indexing documents');
  private readonly watch: TransactionWatch;
  private readonly dueOnCommit = new Map<string, Shelf>();

  constructor(
    private readonly collections: Collections,
    private readonly index: WordIndexRepository,
    private readonly documents: DocumentsRepository,
    private readonly lifecycle: Lifecycle,
    database: Database,
    maintenance: Maintenance,
  ) {
    const onCommit = (): void => {
      void this.pack(...this.dueOnCommit.values());
      this.dueOnCommit.clear();
    };
    this.watch = new TransactionWatch(database, onCommit, lifecycle.closing);
    if (collections.all.length === 0) return;
    lifecycle.on('prepare', () => this.followLanguages());
    lifecycle.on('drain', () => this.passes.settled());
    maintenance.register('Indexing documents', () => this.sweep());
  }

  /** The put that fills a batch waits for its packing, so that a bulk load cannot outrun the index. */
  async noteChange(shelf: Shelf, words: number, transactionId?: string): Promise<void> {
    const name = nameOf(shelf);
    const size = (this.added.get(name) ?? 0) + Math.max(words, MIN_SIZE);
    this.added.set(name, size < BATCH_SIZE ? size : 0);
    if (size < BATCH_SIZE) return;
    if (transactionId === undefined) return this.pack(shelf);
    this.dueOnCommit.set(name, shelf);
    this.watch.add(transactionId);
  }

  /** A search has found this much waiting, perhaps from other nodes or from before a restart. */
  noteWaiting({ collections, tenantId }: Reach, size: number): void {
    const shelves = collections.flatMap((collection) =>
      [...new Set([SHARED, tenantId])].map((owner) => ({ collection, tenantId: owner })),
    );
    if (size >= 2 * BATCH_SIZE * shelves.length) void this.pack(...shelves);
  }

  /** Once it resolves, the index has no word of the tenant's removed documents. */
  async purge(tenantId: string): Promise<void> {
    for (const shelf of await this.index.changedShelves(0, tenantId))
      await this.tidy(shelf, 'purge');
  }

  private pack(...shelves: Shelf[]): Promise<void> {
    for (const shelf of shelves) this.due.set(nameOf(shelf), shelf);
    return this.passes.run();
  }

  private async packWhatIsDue(): Promise<void> {
    const shelves = [...this.due.values()];
    this.due.clear();
    for (const shelf of shelves) await this.tidy(shelf, 'batches').catch(this.logFailure);
  }

  private async sweep(): Promise<void> {
    for (const shelf of await this.index.changedShelves(MAX_REMOVED_MS))
      if (!this.lifecycle.closing.aborted)
        await this.tidy(shelf, shelf.isOverdue ? 'purge' : 'all');
  }

  /** A purge goes on during a shutdown, since an erasure that has answered must be complete. */
  private async tidy(shelf: Shelf, extent: Extent): Promise<void> {
    let leastSize = extent === 'batches' ? BATCH_SIZE / 2 : 1;
    while (extent === 'purge' || !this.lifecycle.closing.aborted) {
      const { waiting, segments } = await this.index.stateOf(shelf, MAX_MERGED_SIZE / MIN_SIZE);
      const merged = segmentsToMerge(segments, extent).map(({ id }) => id);
      const batch = upTo(MAX_MERGED_SIZE, waiting);
      if (merged.length > 0) {
        await this.index.merge(shelf, merged);
        continue;
      }
      if (sizeOf(batch) < leastSize) return;
      await this.index.pack(
        shelf,
        batch.map(({ key }) => key),
      );
      // What arrives from here on waits for a full batch, or steady puts would keep this going.
      if (sizeOf(batch) < MAX_MERGED_SIZE) leastSize = BATCH_SIZE / 2;
    }
  }

  /** Words that were stemmed in another language would no longer be found. */
  private async followLanguages(): Promise<void> {
    for (const { id, language } of this.collections.all) {
      const keys = await this.documents.keysInOtherLanguage(id, language);
      for (const key of keys) await this.documents.stemAgain(key, language);
    }
  }
}

function segmentsToMerge(segments: ShelfState['segments'], extent: Extent): ShelfState['segments'] {
  const allowed = extent === 'purge' ? 0 : MAX_REMOVED_SHARE;
  const stale = segments.find(({ removed, documents }) => removed > allowed * documents);
  if (stale) return [stale];
  const tierOf = (size: number): number =>
    Math.floor(Math.log((2 * size) / BATCH_SIZE) / Math.log(MERGED_AT_ONCE));
  const small = segments.filter(({ size }) => tierOf(size) < tierOf(MAX_MERGED_SIZE));
  const tiers = small.map((one) => small.filter(({ size }) => tierOf(size) === tierOf(one.size)));
  return tiers.find(({ length }) => length >= MERGED_AT_ONCE)?.slice(0, MERGED_AT_ONCE) ?? [];
}

/** The first items that have this size together, or all if they have less. */
function upTo<Item extends { size: number }>(size: number, items: Item[]): Item[] {
  let left = size;
  return items.filter((item) => (left -= item.size) + item.size > 0);
}

function sizeOf(items: { size: number }[]): number {
  return items.reduce((sum, { size }) => sum + size, 0);
}

function nameOf({ collection, tenantId }: Shelf): string {
  return `${collection}/${tenantId}`;
}
