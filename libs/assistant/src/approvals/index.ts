export { ApproverDirectory } from './approver-directory.service.js';
export type { ApproverList } from './approvers.service.js';
export {
  ApprovalPolicySelector,
  type ApprovedProposal,
  type ProposalGuardContext,
  type GuardedProposal,
  ProposalExecutor,
  ProposalGuard,
  type ProposedCall,
} from './host/proposal.decorators.js';
