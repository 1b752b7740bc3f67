import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { AuditEventType } from '../audit/audit-event.js';
import { Audit, type Origin } from '../audit/audit.service.js';
import type { Sql, Write } from '../core/storage/sql.js';
import { Notifications } from '../notifications/notifications.service.js';
import { auditDetailsOf, noticeOf, proposalHashOf } from '../tools/calls/call-identity.js';
import { CallLedger } from '../tools/calls/call-ledger.service.js';
import type { Admitted } from '../tools/calls/tool-admission.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { EXPIRED, INTERRUPTED, type ToolOutcome } from '../tools/calls/tool-outcome.js';
import { Presenters } from './presenters.service.js';
import type { DraftProposal, Proposal } from './proposal.entity.js';
import { ProposalsRepository } from './proposals.repository.js';

/** This module's share of a transition. The turn that waits adds its own writes, and commits. */
export interface Change {
  guard: Sql;
  writes: Write[];
}

/** Makes proposals, and closes those that no one decides. */
@Injectable()
export class ProposalLedger {
  constructor(
    private readonly repository: ProposalsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly ledger: CallLedger,
    private readonly presenters: Presenters,
    private readonly notifications: Notifications,
    private readonly audit: Audit,
  ) {}

  async draft(call: ToolCall, admitted: Admitted): Promise<DraftProposal> {
    const {
      conversationId,
      tenantId,
      agentId,
      agentVersion,
      instructions,
      toolId,
      classification,
    } = call;
    return {
      id: call.approvalId ?? randomUUID(),
      invocationId: call.id,
      revision: 1,
      conversationId,
      tenantId,
      agentId,
      agentVersion,
      instructions,
      toolId,
      classification,
      subjectType: admitted.subject?.type ?? null,
      subjectId: admitted.subject?.id ?? null,
      arguments: call.arguments,
      hash: proposalHashOf(call),
      presentation: await this.presenters.present(admitted),
      mode: 'inline',
      status: 'pending',
      decidedBy: null,
      reason: null,
    };
  }

  open(draft: DraftProposal, call: ToolCall, expiresAt: Sql): Write[] {
    return [
      this.repository.insert(draft, expiresAt),
      this.calls.awaitApproval(call),
      this.event('ApprovalRequested', call, draft, call),
      ...this.notifications.send(noticeOf('proposal-waiting', call)),
    ];
  }

  close(
    proposal: Proposal,
    call: ToolCall,
    status: 'expired' | 'withdrawn',
    origin: Origin,
  ): Change & { outcome: ToolOutcome } {
    const isExpiry = status === 'expired';
    const outcome = isExpiry ? EXPIRED : INTERRUPTED;
    return {
      outcome,
      guard: this.repository.close(proposal.id, status),
      writes: [
        this.event(isExpiry ? 'ApprovalExpired' : 'ApprovalWithdrawn', origin, proposal, call),
        ...this.ledger.endWaiting(call, outcome),
        ...this.closedNotice(call),
      ],
    };
  }

  closedNotice(call: ToolCall): Write[] {
    return this.notifications.send(noticeOf('proposal-closed', call));
  }

  event(type: AuditEventType, origin: Origin, proposal: DraftProposal, call: ToolCall): Write {
    return this.audit.event(type, origin, {
      ...auditDetailsOf(call),
      approvalId: proposal.id,
      proposalHash: proposal.hash,
      subjectType: proposal.subjectType ?? undefined,
      subjectId: proposal.subjectId ?? undefined,
    });
  }
}
