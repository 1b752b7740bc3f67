import { createHmac, randomUUID } from 'node:crypto';

/** The headers of a delivery of `body`, signed at the time `at`. */
export function signed(body, secret, { id = randomUUID() as string, at = Date.now() } = {}) {
  const timestamp = String(Math.floor(at / 1000));
  const signature = createHmac('sha256', secret).update(`${timestamp}.${id}.`).update(body);
  return {
    'x-nh-timestamp': timestamp,
    'x-nh-delivery': id,
    'x-nh-signature': `sha256=${signature.digest('hex')}`,
  };
}
