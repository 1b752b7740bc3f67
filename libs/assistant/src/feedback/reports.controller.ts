import { IsOptional, IsString } from 'class-validator';
import { z } from 'zod';
import { AdminController, periodOf, ServesRecords } from '../governance/index.js';
import { type Accepts, CurrentActor, Endpoint, PageDto, ValidQuery } from '../http/index.js';
import type { Actor } from '../platform/index.js';
import {
  type AuditEvent,
  auditEventSchema,
  type AuditQuery,
  type DailyUsage,
  dailyUsageSchema,
  type Page,
  pageSchema,
  type PeriodQuery,
} from '../wire.js';
import { AuditLogRepository } from './store/audit-log.repository.js';
import { UsageRepository } from './store/usage.repository.js';

class UsageQueryDto implements Accepts<UsageQueryDto, PeriodQuery> {
  @IsOptional() @IsString() from?: string;
  @IsOptional() @IsString() to?: string;
}

class AuditQueryDto extends PageDto implements Accepts<AuditQueryDto, AuditQuery> {
  @IsOptional() @IsString() from?: string;
  @IsOptional() @IsString() to?: string;
  @IsOptional() @IsString() type?: string;
  @IsOptional() @IsString() agentId?: string;
  @IsOptional() @IsString() actorId?: string;
  @IsOptional() @IsString() runId?: string;
  @IsOptional() @IsString() approvalId?: string;
  @IsOptional() @IsString() subjectType?: string;
  @IsOptional() @IsString() subjectId?: string;
  @IsOptional() @IsString() conversationId?: string;
  @IsOptional() @IsString() turnId?: string;
  @IsOptional() @IsString() search?: string;
  @IsOptional() @IsString() actor?: string;
  @IsOptional() @IsString() run?: string;
  @IsOptional() @IsString() approval?: string;
  @IsOptional() @IsString() subject?: string;
}

@AdminController('Administration')
@ServesRecords()
export class ReportsController {
  constructor(
    private readonly spending: UsageRepository,
    private readonly events: AuditLogRepository,
  ) {}

  @Endpoint('GET usage', {
    id: 'getUsage',
    summary: 'Usage by day and agent.',
    answers: { 200: z.array(dailyUsageSchema) },
  })
  usage(@CurrentActor() actor: Actor, @ValidQuery() query: UsageQueryDto): Promise<DailyUsage[]> {
    return this.spending.dailyUsage(actor, periodOf(query));
  }

  @Endpoint('GET audit', {
    id: 'listAuditEvents',
    summary: 'The audit log.',
    answers: { 200: pageSchema(auditEventSchema) },
  })
  audit(
    @CurrentActor() actor: Actor,
    @ValidQuery() query: AuditQueryDto,
  ): Promise<Page<AuditEvent>> {
    return this.events.list(actor, periodOf(query), query);
  }
}
