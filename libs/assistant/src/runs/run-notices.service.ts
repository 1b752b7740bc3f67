import { Injectable } from '@nestjs/common';
import type { Write } from '../core/storage/sql.js';
import { Notifications } from '../notifications/notifications.service.js';
import { SubjectMembers } from '../subjects/subject-members.service.js';
import type { SubjectReference } from '../subjects/subject.js';
import type { RunEntity } from './run.entity.js';

@Injectable()
export class RunNotices {
  constructor(
    private readonly members: SubjectMembers,
    private readonly notifications: Notifications,
  ) {}

  /** For the people behind the run, and those who may retry it. */
  async ofFailure(
    {
      id: runId,
      conversationId,
      tenantId,
      agentId,
      initiatorIds,
    }: Pick<RunEntity, 'id' | 'conversationId' | 'tenantId' | 'agentId' | 'initiatorIds'>,
    subject: SubjectReference,
  ): Promise<Write[]> {
    const recipientIds = [
      ...initiatorIds,
      ...(await this.members.actorIdsOf(tenantId, subject, 'approver')),
    ];
    return this.notifications.send({
      kind: 'run-failed',
      tenantId,
      recipientIds,
      agentId,
      conversationId,
      runId,
    });
  }
}
