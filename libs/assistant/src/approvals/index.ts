// Proposals, who may decide them, the inbox, and carrying out what was approved.
export { statusAfter } from './approval-status.js';
export { DecisionDto, InboxQueryDto, ReasonDto, ResolveDto, SummaryDto } from './approvals.dto.js';
export { toApproval } from './approval-views.js';
export { ApprovalsModule } from './approvals.module.js';
export { type Case, expectDecidable, nowhereToLeave, type Verdict } from './deciding/decision.js';
export { Decisions } from './deciding/decisions.service.js';
export { argumentsNotAllowed } from './deciding/edits.service.js';
export {
  ApplicationExecutions,
  type ExecutionReport,
} from './execution/application-executions.service.js';
export { Executions } from './execution/executions.service.js';
export {
  ApprovalPolicySelector,
  type ApprovedProposal,
  type GuardedProposal,
  ProposalExecutor,
  ProposalGuard,
  type ProposalGuardContext,
  type ProposedCall,
} from './host/proposal.decorators.js';
export { InboxDecisions, outcomesOf } from './inbox/inbox-decisions.service.js';
export { Inbox } from './inbox/inbox.service.js';
export { ProposalDeadlines } from './inbox/proposal-deadlines.service.js';
export { type RunWaits, WaitingRuns } from './inbox/waiting-runs.service.js';
export { type Draft, ProposalDrafts } from './proposing/proposal-drafts.service.js';
export { ApproverDirectory, type ApproverList } from './rights/approvers.service.js';
export { DecisionRights } from './rights/decision-rights.service.js';
export { hasVoted, type Judgement } from './rights/decision-rules.js';
export { OwnRights } from './rights/own-rights.service.js';
export { CloseProposal } from './store/close-proposal.transition.js';
export { DecideProposal, type Prepared } from './store/decide-proposal.transition.js';
export { type ChatOutcome, ProposalLedger } from './store/proposal-ledger.service.js';
export { reasonedBy, turnsToldReasonOf } from './store/proposal-records.js';
export {
  type FoundProposal,
  ProposalsRepository,
  type Rejection,
} from './store/proposals.repository.js';
export {
  chatThatLeft,
  type GivenFeedback,
  StoriesRepository,
  type StorySources,
  type TurnInput,
} from './store/stories.repository.js';
export {
  decidedIn,
  type DraftProposal,
  isAwaitedByPerson,
  isPersonal,
  type ProposalOutline,
  PROPOSALS_VIEW,
  type StoredProposal,
  subjectOfProposal,
  subjectsOfProposal,
} from './store/tables.js';
