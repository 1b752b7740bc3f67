import { path, type RequestOptions, type Transport } from '../transport.js';
import type { Receipt, RetryRequest } from '../wire/index.js';

export class RunRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  cancel(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('POST', path`runs/${id}/cancel`, options);
  }

  /** For a run that failed or was cancelled. */
  retry(id: string, request: RetryRequest, options?: RequestOptions): Promise<Receipt> {
    return this.transport.json('POST', path`runs/${id}/retry`, { ...options, body: request });
  }
}
