export type ApprovalStatus =
  | 'pending'
  | 'approved'
  | 'rejected'
  | 'expired'
  | 'withdrawn'
  | 'superseded'
  | 'stale'
  | 'executing'
  | 'awaiting-application'
  | 'executed'
  | 'execution-failed'
  | 'execution-unknown'
  | 'resolved';

/** A proposal explained for people. What they approve is the hash, never this card. */
export interface Presentation {
  toolDisplayName: string;
  summary: string;
  fields: { label: string; value: string }[];
}

export interface Approval {
  approvalId: string;
  /** The tool call that it is about. */
  invocationId: string;
  proposalHash: string;
  toolId: string;
  status: ApprovalStatus;
  mode: 'inline' | 'deferred';
  /** `null` for a confidential or restricted tool. */
  arguments: Record<string, unknown> | null;
  argumentsPreview: string;
  expiresAt: string;
  presentation: Presentation | null;
}

export interface DecisionRequest {
  decision: 'approve' | 'reject';
  expectedProposalHash: string;
  /** Why it is rejected, in at most 1,000 characters. The model is told. */
  reason?: string;
  /** With `approve`: all the arguments to run instead of the proposed ones. */
  arguments?: Record<string, unknown>;
  /** What becomes of the resumed turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}
