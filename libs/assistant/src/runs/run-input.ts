import type { WhenBusy } from '../core/wire.js';
import type { SubjectReference } from '../subjects/subject.js';

/** One reason for an agent to work on a subject. It is plain JSON. */
export interface RunInput {
  /** Also the channel in the audit. */
  source: 'event' | 'schedule' | 'webhook' | 'hand-off';
  agentId: string;
  triggerId: string;
  subject: SubjectReference;
  /** Without one, the subject's own counts. */
  tenantId?: string;
  /** Cleaned, and cut to `maxMessageChars`, when it is accepted. */
  text: string;
  whenBusy: WhenBusy;
  initiatorIds: string[];
  /** A hash. Of the inputs that share one, the first that is not rejected counts. */
  deduplicationKey?: string;
}
