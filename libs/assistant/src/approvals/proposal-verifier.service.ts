import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository.js';
import type { AuditEventType } from '../audit/audit-event.js';
import { Audit } from '../audit/audit.service.js';
import type { Sql, Write } from '../core/storage/sql.js';
import type { ApprovalVerifier } from '../tools/calls/approval-verifier.js';
import { auditDetailsOf, proposalHashOf } from '../tools/calls/call-identity.js';
import { CallLedger } from '../tools/calls/call-ledger.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import type { ToolOutcome } from '../tools/calls/tool-outcome.js';
import { type ExecutionStatus, statusAfter } from './approval-status.js';
import { ProposalsRepository } from './proposals.repository.js';

const EVENTS: Record<ExecutionStatus, AuditEventType> = {
  executed: 'ApprovalExecuted',
  'execution-failed': 'ApprovalExecutionFailed',
  'execution-unknown': 'ApprovalExecutionUnknown',
  stale: 'ApprovalStale',
};

@Injectable()
export class ProposalVerifier implements ApprovalVerifier {
  constructor(
    private readonly proposals: ProposalsRepository,
    private readonly agents: AgentsRepository,
    private readonly audit: Audit,
    ledger: CallLedger,
  ) {
    ledger.verifyApprovalsWith(this);
  }

  /** The hash is made anew from what is about to run, so a stored call that was altered has none. */
  evidenceFor(call: ToolCall): Sql {
    return this.proposals.evidence(call.approvalId, call.id, proposalHashOf(call));
  }

  isHalted(agentId: Sql): Sql {
    return this.agents.isStopped(agentId);
  }

  onStart({ approvalId }: ToolCall): Write[] {
    return [this.proposals.follow(approvalId, 'executing')];
  }

  onEnd(call: ToolCall, outcome: ToolOutcome): Write[] {
    const status = statusAfter(outcome);
    const details = {
      ...auditDetailsOf(call),
      proposalHash: proposalHashOf(call),
      code: outcome.resultCode ?? undefined,
    };
    return [
      this.proposals.follow(call.approvalId, status),
      this.audit.event(EVENTS[status], call, details),
    ];
  }
}
