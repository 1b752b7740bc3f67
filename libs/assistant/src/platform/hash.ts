import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Over RFC 8785 canonical JSON, so neither key order nor number formatting matters. */
export function hashJson(value: object): string {
  return sha256(canonicalize(value) ?? '');
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const NO_SUCH_ID = '00000000-0000-0000-0000-000000000000';

/** A malformed id becomes one that nothing has, so it is answered just as an unknown one is. */
export function asId(text: string): string {
  return UUID.test(text) ? text : NO_SUCH_ID;
}

/** An id that is always the same for the same `facts`. */
export function idFrom(facts: object): string {
  return hashJson(facts)
    .slice(0, 32)
    .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
