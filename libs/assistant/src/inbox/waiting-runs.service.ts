import { Injectable } from '@nestjs/common';
import type { StoredProposal } from '../approvals/proposal.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import type { Write } from '../core/storage/sql.js';
import { RunWorker } from '../runs/run-worker.service.js';
import { RunLeases } from '../turns/run-leases.repository.js';

/** Lets a run go on once its inline proposal is settled. For any other proposal it does nothing. */
@Injectable()
export class WaitingRuns {
  constructor(
    private readonly leases: RunLeases,
    private readonly conversations: ConversationsRepository,
    private readonly worker: RunWorker,
  ) {}

  requeue({ mode, runId, conversationId, tenantId }: StoredProposal): Write[] {
    if (mode !== 'inline' || runId === null || conversationId === null) return [];
    return [
      this.leases.requeue(runId),
      this.conversations.touch(
        { id: runId, kind: 'run', conversationId, tenantId, actorId: '' },
        'running',
      ),
    ];
  }

  wake({ mode, runId, conversationId }: StoredProposal): void {
    if (mode === 'inline' && runId !== null && conversationId !== null)
      this.worker.wake(conversationId);
  }
}
