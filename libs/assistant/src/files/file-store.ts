import type { Readable } from 'node:stream';
import { type ClassDecoratorFor, defineMark, markClass } from '../platform/index.js';

export interface FileStoreContext {
  tenantId?: string;
  /** Fires when the assistant no longer waits for the call. */
  signal: AbortSignal;
}

/** A key is a UUID, and is written once. */
export interface FileStore {
  /** Resolves once all of `bytes` is stored. Their number is not known beforehand. */
  put(key: string, bytes: Readable, context: FileStoreContext): Promise<unknown>;
  get(
    key: string,
    context: FileStoreContext,
  ): AsyncIterable<Uint8Array> | Promise<AsyncIterable<Uint8Array>>;
  /** It must also succeed for a key that the store does not have. */
  delete(key: string, context: FileStoreContext): Promise<unknown>;
}

export const FILE_STORE = defineMark<FileStore>('FileStore', 'put', 'get', 'delete');

/**
 * Keeps the bytes of files somewhere else than in PostgreSQL.
 *
 * @example
 * put(key, bytes) {
 *   return pipeline(bytes, createWriteStream(join(FOLDER, key)));
 * }
 */
export function FileStore(): ClassDecoratorFor<FileStore> {
  return markClass(FILE_STORE, true);
}
