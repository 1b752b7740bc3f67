import { path, type RequestOptions, type Transport } from '../transport.js';
import type { Memories, Memory, MemoryChange, MemorySettings } from '../wire/index.js';

/** What agents remember of the caller. */
export class MemoryRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  list(options?: RequestOptions): Promise<Memories> {
    return this.transport.json('GET', 'memories', options);
  }

  correct(id: string, body: MemoryChange, options?: RequestOptions): Promise<Memory> {
    return this.transport.json('PATCH', path`memories/${id}`, { ...options, body });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('DELETE', path`memories/${id}`, options);
  }

  deleteAll(options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('DELETE', 'memories', options);
  }

  saveSettings(body: MemorySettings, options?: RequestOptions): Promise<Memories> {
    return this.transport.json('PUT', 'memories/settings', { ...options, body });
  }
}
