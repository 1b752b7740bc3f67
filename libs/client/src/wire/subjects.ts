import type { Proposal } from './approval.js';
import type { Run } from './runs.js';

/** From least to most: `reader` may read, `participant` may change, `approver` may approve. */
export type Role = 'reader' | 'participant' | 'approver';

export interface SubjectTypeSummary {
  id: string;
  /** In the caller's language. */
  name: string;
  plural: string;
  /** Where the application shows one, with `{id}` to fill in. */
  link: string | null;
  canSearch: boolean;
}

export interface SubjectMatch {
  id: string;
  displayName: string;
  link: string | null;
}

export interface AgentWork {
  agentId: string;
  /** `null` while the agent has no thread on the subject. */
  conversationId: string | null;
  activeRun: Run | null;
  /** Those that are still open, soonest expiry first. */
  proposals: Proposal[];
}

export interface WorkOnSubject {
  role: Role;
  agents: AgentWork[];
}

export interface WorkSummary {
  subjectId: string;
  /** How many proposals are pending. */
  openProposals: number;
  /** How many of those the caller may decide. */
  decidable: number;
  runActive: boolean;
}
