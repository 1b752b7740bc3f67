export { ApproverDirectory } from './approver-directory.service.js';
export {
  ApprovalPolicySelector,
  type ApprovedProposal,
  ApproverCandidates,
  type GuardContext,
  type GuardedProposal,
  ProposalExecutor,
  ProposalGuard,
  type ProposedCall,
} from './host/proposal.decorators.js';
