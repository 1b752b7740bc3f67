import { idFrom } from '../core/ids.js';
import type { SubjectReference } from '../subjects/subject.js';

/** There is one thread per tenant, agent and subject, and its id is known before it exists. */
export function threadIdOf(
  tenantId: string,
  agentId: string,
  { type, id }: SubjectReference,
): string {
  return idFrom(['thread', tenantId, agentId, type, id]);
}
