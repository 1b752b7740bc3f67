import type { Approval } from '../core/wire.js';
import { isSensitive, preview } from '../tools/calls/tool-call-view.js';
import type { Proposal } from './proposal.entity.js';

export function toApproval(proposal: Proposal): Approval {
  const { invocationId, toolId, status, mode, classification, presentation } = proposal;
  return {
    approvalId: proposal.id,
    invocationId,
    proposalHash: proposal.hash,
    toolId,
    status,
    mode,
    arguments: isSensitive(classification)
      ? null
      : (JSON.parse(proposal.arguments) as Approval['arguments']),
    argumentsPreview: preview(proposal.arguments, classification),
    expiresAt: proposal.expiresAt.toISOString(),
    presentation,
  };
}
