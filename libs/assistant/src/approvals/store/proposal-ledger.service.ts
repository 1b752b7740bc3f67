import { Injectable } from '@nestjs/common';
import { trace } from '@opentelemetry/api';
import { Audit, Notifications, type Origin } from '../../governance/index.js';
import {
  abbreviate,
  announcing,
  cleanText,
  Database,
  DomainEvents,
  fromNow,
  type Guard,
  guardIf,
  instruments,
  json,
  LOST_RACE,
  type LostRace,
  Outbox,
  query,
  SCOPE,
  Settings,
  Topic,
  type Write,
} from '../../platform/index.js';
import {
  auditDetailsOf,
  EndCall,
  isSensitive,
  noticeOf,
  type ToolCall,
  ToolCallsRepository,
  type ToolOutcome,
} from '../../tools/index.js';
import type { AuditEventType } from '../../wire.js';
import type { ExecutionStatus } from '../approval-status.js';
import type { Draft } from '../proposing/proposal-drafts.service.js';
import { recordEvent } from './proposal-events.js';
import { type FoundProposal, isOwnerUntold, ProposalsRepository } from './proposals.repository.js';
import { chatThatLeft } from './stories.repository.js';
import { type DraftProposal, isAwaitedByPerson, PROPOSALS } from './tables.js';

/** This area's part of a transition. The area whose turn waits for the proposal adds its own writes, and commits. */
export interface Change {
  guard: Guard;
  writes: Write[];
}

/** What has become of something that was deferred in a chat. It is queued, so it is a stored format. */
export interface ChatOutcome {
  conversationId: string;
  approvalId: string;
  attempt: number;
  status: ExecutionStatus | 'rejected' | 'expired';
  displayName: string;
  locale: string;
  reason?: string | null;
}

/** The ways in which a proposal stops being pending, each with its audit event. */
const WAIT_ENDS = {
  approved: 'ApprovalApproved',
  rejected: 'ApprovalRejected',
  superseded: 'ApprovalSuperseded',
  expired: 'ApprovalExpired',
  withdrawn: 'ApprovalWithdrawn',
} as const;

type WaitEnd = keyof typeof WAIT_ENDS;
type RequestKind = 'proposal-waiting' | 'proposal-reminder' | 'proposal-escalated';
type Notice = ReturnType<typeof noticeOf>;

/**
 * A turn's stream ends when it pauses, so the server cannot see whether its person is still looking at
 * the card. Someone who has not decided after this long is taken to have left.
 */
const PRESENCE_MS = 120_000;

const MAX_AGENT_REASON_CHARS = 2000;

/** The writes that open and close a proposal, and the audit events and notices that all its transitions share. */
@Injectable()
export class ProposalLedger {
  private chatOutcomes?: Topic;

  constructor(
    private readonly database: Database,
    private readonly repository: ProposalsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly endCall: EndCall,
    private readonly notifications: Notifications,
    private readonly audit: Audit,
    private readonly events: DomainEvents,
    private readonly outbox: Outbox,
    private readonly settings: Settings,
  ) {}

  open(
    { proposal, call, agentReason, asker }: Draft,
    expiresAt = fromNow(proposal.policy.lifetimeMs),
  ): Write[] {
    // Only a page is known to show the card. A channel of the host's may rely on the notification.
    const isOwnerThere = isAwaitedByPerson(proposal) && call.channel === 'web';
    const presenceMs = Math.min(PRESENCE_MS, this.settings.limits.approvalLifetimeMs / 2);
    const notice = requestNotice('proposal-waiting', call);
    // What it said of a confidential call may repeat the arguments, and would be shown to nobody.
    const said = isSensitive(proposal.classification) ? '' : cleanText(agentReason ?? '').trim();
    const reason = abbreviate(said, MAX_AGENT_REASON_CHARS);
    const origin = asker ? { ...call, actorId: asker.id, actorName: asker.name } : call;
    return [
      this.repository.insert(proposal, expiresAt, isOwnerThere ? fromNow(presenceMs) : null),
      this.calls.awaitApproval(call),
      ...(reason ? [recordEvent(proposal, { type: 'proposed', reason })] : []),
      this.event('ApprovalRequested', origin, proposal, call),
      // Whoever asks for an undo gets it as the answer.
      ...(isOwnerThere || asker
        ? this.tellOthers(notice, call, asker?.id)
        : this.notifications.send(notice)),
    ];
  }

  /** Opens a proposal that no turn waits for, if its call is still held. */
  async openFor(draft: Draft): Promise<{ outcome: 'opened' } | LostRace> {
    const guard = guardIf(this.calls.isStillHeld(draft.call));
    return (await this.database.commit(guard, this.open(draft)))
      ? { outcome: 'opened' }
      : LOST_RACE;
  }

  /** For a pending proposal whose call will not run. The call ends with `outcome`. */
  close(
    pending: FoundProposal,
    status: WaitEnd,
    origin: Origin,
    call: ToolCall,
    outcome: ToolOutcome,
  ): Write[] {
    return [
      this.endWait(pending, status, origin, call),
      ...(status === 'withdrawn'
        ? [recordEvent(pending, { type: status, actorId: origin.actorId })]
        : []),
      ...this.endCall.endWaiting(call, outcome),
      ...this.closedNotice(pending, origin, call),
    ];
  }

  /** Its audit event. Once that is committed, telemetry is told how long the proposal has waited. */
  endWait(pending: FoundProposal, status: WaitEnd, origin: Origin, call: ToolCall): Write {
    const event = this.event(WAIT_ENDS[status], origin, pending, call);
    return announcing(event, (committedAt) => recordWait(pending, status, committedAt));
  }

  askApprovers(kind: RequestKind, call: ToolCall): Write[] {
    return this.notifications.send(requestNotice(kind, call));
  }

  /** The notice that `open` kept from the turn's owner, who has not decided since. */
  askOwner(call: ToolCall): Write[] {
    if (!askedIdsOf(call).includes(call.actorId)) return [];
    return this.askApprovers('proposal-waiting', { ...call, approverIds: [call.actorId] });
  }

  /** An owner who was told that it waits also hears of their own decision, so that an inbox can clear the item. */
  closedNotice(pending: FoundProposal, closer: Origin, call: ToolCall): Write[] {
    const notice = noticeOf('proposal-closed', call);
    const untoldId = untoldAskerOf(pending);
    if (untoldId === closer.actorId) return this.tellOthers(notice, call, untoldId);
    return isOwnerUntold(pending) && closer.actorId === call.actorId
      ? this.tellOthers(notice, call)
      : this.notifications.send(notice);
  }

  /** For the `load` stage: names the receiver of what `tellChat` sends. */
  deliverTo(receive: (outcome: ChatOutcome) => Promise<void>): void {
    this.chatOutcomes = this.outbox.open('outcomes of proposals', [
      { name: 'chats', pace: 'at-once', receive },
    ]);
  }

  /**
   * Carries the outcome of a deferred proposal, at least once, back to the chat that it arose in or that
   * left it to the approvers. An unknown outcome is also kept for its history, since another replaces it.
   */
  tellChat(call: ToolCall, status: ChatOutcome['status'], reason?: string | null): Write[] {
    const { conversationId, approvalId, attempts: attempt, displayName, locale, thread } = call;
    if (approvalId === null) return [];
    const proposal = { id: approvalId, tenantId: call.tenantId };
    const kept = status === 'execution-unknown' ? [recordEvent(proposal, { type: 'unknown' })] : [];
    if (!call.isDeferred || conversationId === null || this.chatOutcomes === undefined) return kept;
    const outcome = { conversationId, approvalId, attempt, status, displayName, locale, reason };
    if (thread === null) return [...kept, this.chatOutcomes.send(outcome)];
    if (thread.consultation === undefined) return kept;
    const chat = PROPOSALS.where({ id: approvalId }).select([], { chatId: chatThatLeft() });
    const toAsker = this.chatOutcomes.sendEach(query`
      SELECT ${json(outcome)}::jsonb || jsonb_build_object('conversationId', chat_id) AS payload
      FROM (${chat}) chat WHERE chat_id IS NOT NULL`);
    return [...kept, toAsker];
  }

  event(type: AuditEventType, origin: Origin, proposal: DraftProposal, call: ToolCall): Write {
    const event = this.audit.event(type, origin, {
      ...auditDetailsOf(call),
      approvalId: proposal.id,
      proposalHash: proposal.hash,
      policyId: proposal.policy.id,
      subjectType: proposal.subjectType ?? undefined,
      subjectId: proposal.subjectId ?? undefined,
    });
    return this.tellingWatchers(event, { ...call, approvalId: proposal.id });
  }

  /**
   * After `write`, those who follow the call's thread hear that its proposal has changed. Outside a
   * thread, those do who may have it in their inbox.
   */
  tellingWatchers(write: Write, call: ToolCall): Write {
    const { thread, conversationId, approvalId, tenantId, actorId, approverIds } = call;
    if (approvalId === null || (thread === null && !call.isDeferred)) return write;
    return announcing(write, () => {
      if (thread === null || conversationId === null) {
        this.events.publish('inboxChanged', {
          tenantId,
          actorIds: [actorId, ...(approverIds ?? [])],
        });
        return;
      }
      this.events.publish('workChanged', {
        conversationId,
        reason: 'proposal',
        approvalId,
        runId: thread.runId ?? undefined,
      });
    });
  }

  /** Leaves out one person, by default the turn's owner. Where no approver is known, the sinks still get it, without recipients. */
  private tellOthers(notice: Notice, call: ToolCall, leftOutId = call.actorId): Write[] {
    const isOther = (id: string): boolean => id !== leftOutId;
    const askedIds = askedIdsOf(call);
    if (askedIds.length > 0 && !askedIds.some(isOther)) return [];
    return this.notifications.send({
      ...notice,
      recipientIds: notice.recipientIds.filter(isOther),
    });
  }
}

/** The asker of an undo, until a reminder may have told them that it waits. */
function untoldAskerOf({
  undoOf,
  initiatorIds,
  remindAt,
  policy,
}: FoundProposal): string | undefined {
  const isReminded = remindAt === null && policy.remindAfterMs < policy.lifetimeMs;
  return undoOf === null || isReminded ? undefined : initiatorIds[0];
}

function askedIdsOf({ approverIds, actorId }: ToolCall): string[] {
  return approverIds ?? [actorId];
}

function requestNotice(kind: RequestKind, call: ToolCall): Notice {
  return { ...noticeOf(kind, call), recipientIds: askedIdsOf(call) };
}

/**
 * The wait may have begun days ago on another node, so its span is made afterwards, and is only
 * linked to the trace that ends it.
 */
function recordWait(proposal: FoundProposal, status: WaitEnd, committedAt: Date): void {
  const { id, agentId, toolId, createdAt } = proposal;
  // Both are the database's time, which need not be this node's.
  const waitedMs = Math.max(0, committedAt.getTime() - createdAt.getTime());
  const labels = {
    'gen_ai.agent.name': agentId,
    'gen_ai.tool.name': toolId,
    'nest_assistant.approval.status': status,
  };
  instruments().approvalWait.record(waitedMs / 1000, labels);

  const now = Date.now();
  const cause = trace.getActiveSpan();
  trace
    .getTracer(SCOPE)
    .startSpan(`wait_for_approval ${toolId}`, {
      root: true,
      startTime: new Date(now - waitedMs),
      links: cause && [{ context: cause.spanContext() }],
      attributes: { ...labels, 'nest_assistant.approval.id': id },
    })
    .end(new Date(now));
}
