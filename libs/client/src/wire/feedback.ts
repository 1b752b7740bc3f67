import type { PeriodQuery } from './admin.js';
import type { ApprovalStatus, Presentation } from './approval.js';
import type { TurnUsage } from './usage.js';

export type FeedbackCategory =
  'incorrect' | 'wrong-value' | 'not-needed' | 'not-now' | 'already-done' | 'not-allowed' | 'other';

export interface FeedbackRequest {
  category: FeedbackCategory;
  /** At most 1,000 characters. */
  text?: string;
}

/** One person's word on one proposal. */
export interface Feedback {
  /** Another each time that it is replaced. */
  id: string;
  approvalId: string;
  actorId: string;
  category: FeedbackCategory;
  text: string | null;
  at: string;
  tenantId: string | null;
  /** `global`, `tenant:<id>` or `division:<id>`. */
  scopeKey: string;
  agentId: string;
  agentVersion: number;
  toolId: string;
  subjectType: string | null;
  subjectId: string | null;
}

export interface FeedbackItem extends Feedback {
  status: ApprovalStatus;
  /** What its decider said when rejecting it. */
  reason: string | null;
  /** `null` for a confidential or restricted tool. */
  presentation: Presentation | null;
  proposedAt: string;
}

export interface FeedbackExportLine extends FeedbackItem {
  /** `null` for a confidential or restricted tool. */
  arguments: Record<string, unknown> | null;
}

export interface FeedbackQuery extends PeriodQuery {
  scopeKey?: string;
  toolId?: string;
  category?: FeedbackCategory;
  agentVersion?: number;
}

export interface FeedbackSummary {
  from: string;
  to: string;
  items: {
    toolId: string;
    agentVersion: number;
    approved: number;
    rejected: number;
    expired: number;
    withdrawn: number;
    edited: number;
    rejectionRate: number | null;
    categories: Partial<Record<FeedbackCategory, number>>;
    /** The different people who gave feedback. */
    people: number;
  }[];
}

/** What is left out is as the agent has it now. */
export interface ReplayRequest extends PeriodQuery {
  instructions?: string;
  chatProfile?: string;
  /** The newest 50 decided proposals unless given, and at most 500. */
  limit?: number;
}

export type ReplayOutcome = 'repeated' | 'avoided' | 'kept' | 'changed' | 'lost' | 'inconclusive';

export interface ReplayCase {
  approvalId: string;
  toolId: string;
  decision: 'approved' | 'rejected';
  /** `null` until it has been replayed. */
  outcome: ReplayOutcome | null;
  /** Why it is inconclusive. */
  reasonCode: string | null;
  /** Of the proposal, once the replay has completed. */
  argumentsPreview: string | null;
  /** If the draft called the same tool otherwise: the names of the arguments that it gave other values. */
  changedArguments: string[] | null;
}

export interface ReplaySummary {
  id: string;
  status: 'queued' | 'running' | 'completed';
  done: number;
  total: number;
  usage: TurnUsage & { cost: number };
  counts: Record<ReplayOutcome, number>;
  chatProfile: string;
  instructionsHash: string;
  createdAt: string;
}

export interface Replay extends ReplaySummary {
  cases: ReplayCase[];
}
