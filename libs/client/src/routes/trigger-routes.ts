import { randomId, toHex } from '../random-id.js';
import { path, type RequestOptions, type Transport } from '../transport.js';
import type { Receipt } from '../wire/index.js';

export interface WebhookDelivery {
  /** The trigger's. It belongs on a server, never in a page. */
  secret: string;
  body: object;
  /** Made up when absent. Pass your own to send again safely after a lost connection. */
  deliveryId?: string;
}

export class TriggerRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  /** Signs and sends a webhook. It needs no token. */
  async deliver(
    triggerId: string,
    { secret, body, deliveryId = randomId() }: WebhookDelivery,
    options?: RequestOptions,
  ): Promise<Receipt> {
    const json = JSON.stringify(body);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers = {
      'X-NH-Timestamp': timestamp,
      'X-NH-Delivery': deliveryId,
      'X-NH-Signature': `sha256=${await hmac(secret, `${timestamp}.${deliveryId}.${json}`)}`,
    };
    const call = { ...options, headers, body: json };
    return this.transport.json('POST', path`triggers/${triggerId}`, call);
  }
}

async function hmac(secret: string, text: string): Promise<string> {
  const encoder = new TextEncoder();
  const algorithm = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', encoder.encode(secret), algorithm, false, [
    'sign',
  ]);
  return toHex(new Uint8Array(await crypto.subtle.sign(algorithm, key, encoder.encode(text))));
}
