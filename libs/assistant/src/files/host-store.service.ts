import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import {
  AssistantError,
  type HostCall,
  HostCode,
  HostProviders,
  Lifecycle,
  Settings,
  withDeadline,
} from '../platform/index.js';
import { FILE_STORE, type FileStore, type FileStoreContext } from './file-store.js';
import { ARRIVAL_TIMEOUT_MS, FilesRepository } from './store/files.repository.js';

/** How long a store gets to stop writing an upload that has failed. */
const SETTLING_MS = 2000;

interface Key {
  id: string;
  tenantId: string;
}

function unavailable(message = "The application's file store has failed."): AssistantError {
  return new AssistantError('assistant-storage-unavailable', { message });
}

/** The door to the host's `@FileStore()`. Its errors are reported, and leave here without their words. */
@Injectable()
export class HostStore {
  private store?: { instance: FileStore; where: string };

  constructor(
    private readonly files: FilesRepository,
    private readonly hostCode: HostCode,
    private readonly settings: Settings,
    providers: HostProviders,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('check', () => void (this.store = providers.single(FILE_STORE)));
  }

  get exists(): boolean {
    return this.store !== undefined;
  }

  /** A fault of `pieces` is thrown as it is, whatever the store makes of it. */
  async put(key: Key, pieces: AsyncIterable<Uint8Array>): Promise<void> {
    const broken = new AbortController();
    async function* watched(): AsyncGenerator<Uint8Array> {
      try {
        yield* pieces;
      } catch (error) {
        broken.abort(error);
        throw error;
      }
    }
    // A store that uses `pipe` listens for no error, which would then end the process.
    const bytes = Readable.from(watched(), { objectMode: false }).on('error', () => undefined);
    let working: Promise<unknown> = Promise.resolve();
    try {
      await this.call(
        'put',
        key,
        async (store, context) => {
          await (working = store.put(key.id, bytes, context));
          if (!bytes.readableEnded) throw new Error('put() resolved before it had read all bytes.');
        },
        { timeoutMs: ARRIVAL_TIMEOUT_MS, signal: broken.signal },
      );
    } catch (error) {
      bytes.destroy();
      // A store that is still writing could bring back what is deleted now, so its key has to wait.
      if (await hasSettled(working)) await this.files.markKeyWritten(key.id);
      throw broken.signal.aborted ? broken.signal.reason : error;
    }
    await this.files.markKeyWritten(key.id);
  }

  async *get(key: Key): AsyncGenerator<Uint8Array> {
    const pieces = await this.call('get', key, async (store, context) =>
      (await store.get(key.id, context))[Symbol.asyncIterator](),
    );
    try {
      for (;;) {
        const next = await this.call('get', key, () => pieces.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      void pieces.return?.().catch(() => undefined);
    }
  }

  /** Has the store delete what is left of deleted files. One key that fails holds up no other, and then it throws. */
  async deleteLeftOver(which: Partial<Key> = {}, signal?: AbortSignal): Promise<void> {
    let failure: PromiseRejectedResult | undefined;
    for (let afterId: string | undefined; !signal?.aborted;) {
      const keys = await this.files.findLeftKeys(which, afterId);
      const outcomes = await Promise.allSettled(keys.map((key) => this.delete(key)));
      failure ??= outcomes.find((outcome) => outcome.status === 'rejected');
      // Either none is left, or the store is away.
      if (!outcomes.some(({ status }) => status === 'fulfilled')) break;
      afterId = keys.at(-1)?.id;
    }
    if (failure) throw failure.reason;
  }

  private async delete(key: Key): Promise<void> {
    await this.call('delete', key, (store, context) => store.delete(key.id, context));
    await this.files.forgetKey(key.id);
  }

  private async call<T>(
    method: keyof FileStore,
    key: Key,
    work: (store: FileStore, context: FileStoreContext) => Promise<T>,
    limits: Pick<HostCall, 'timeoutMs' | 'signal'> = {},
  ): Promise<T> {
    if (this.store === undefined)
      throw unavailable('The file is in a @FileStore() that the application no longer has.');
    const { instance, where } = this.store;
    const tenantId = key.tenantId === '' ? undefined : key.tenantId;
    const timeoutMs = this.settings.limits.toolTimeoutMs;
    const call = { source: `${where}.${method}`, scope: { tenantId }, timeoutMs, ...limits };
    return this.hostCode
      .call(call, (signal) => work(instance, { tenantId, signal }))
      .catch(() => {
        throw unavailable();
      });
  }
}

function hasSettled(work: Promise<unknown>): Promise<boolean> {
  return withDeadline(SETTLING_MS, () => Promise.allSettled([work])).then(
    () => true,
    () => false,
  );
}
