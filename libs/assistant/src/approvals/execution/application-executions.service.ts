import { Injectable } from '@nestjs/common';
import { IsIn, IsInt, IsOptional, IsString, Min } from 'class-validator';
import { SYSTEM_CHANNEL } from '../../governance/index.js';
import { IsNotBlank, validated } from '../../http/index.js';
import {
  asId,
  type HostClass,
  HostProviders,
  Lifecycle,
  type LostRace,
  retryOnLostRace,
  StartupProblems,
  ToolError,
} from '../../platform/index.js';
import {
  Displays,
  EndCall,
  openAttemptsOf,
  type Recipient,
  refusedByHost,
  succeeded,
  type ToolCall,
  ToolCatalog,
  toResultJson,
} from '../../tools/index.js';
import { toGuardedProposal } from '../host/proposal-hooks.service.js';
import { PROPOSAL_EXECUTOR, type ProposalExecutor } from '../host/proposal.decorators.js';
import { ProposalsRepository } from '../store/proposals.repository.js';
import type { StoredProposal } from '../store/tables.js';

export interface ExecutionReport {
  approvalId: string;
  /** The one that the executor was given. */
  attempt: number;
  outcome: 'executed' | 'failed';
  /** With `executed`. It is kept as the call's result. */
  result?: unknown;
  /** With `failed`. It becomes the proposal's `resultCode`. */
  code?: string;
}

class ExecutionReportDto {
  @IsString()
  approvalId!: string;

  @IsInt()
  @Min(1)
  attempt!: number;

  @IsIn(['executed', 'failed'])
  outcome!: ExecutionReport['outcome'];

  @IsOptional()
  @IsString()
  @IsNotBlank()
  code?: string;
}

/** Proposals that the application carries out itself, and its reports on them. */
@Injectable()
export class ApplicationExecutions {
  private executor?: HostClass<ProposalExecutor>;

  constructor(
    private readonly proposals: ProposalsRepository,
    private readonly endCall: EndCall,
    private readonly displays: Displays,
    private readonly catalog: ToolCatalog,
    providers: HostProviders,
    problems: StartupProblems,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => {
      this.executor = providers.single(PROPOSAL_EXECUTOR);
      for (const { executeInApplication, where } of catalog.tools) {
        if (executeInApplication && !this.executor)
          problems.add(
            `${where}.executeInApplication`,
            'needs a provider with @ProposalExecutor()',
          );
      }
    });
  }

  /** Nothing for a call that the library runs itself. An undo is one: the executor would make the change again. */
  recipientOf(call: ToolCall, proposal: StoredProposal): Recipient | undefined {
    const wanted = this.catalog.get(call.toolId)?.executeInApplication;
    if (!call.isDeferred || call.undoOf !== null || !wanted || !this.executor) return undefined;
    const { instance, where } = this.executor;
    return {
      where: `${where}.execute`,
      reportWithinMs: wanted.reportWithinMs,
      receive: ({ attempts }, context) =>
        instance.execute({ ...toGuardedProposal(proposal), attempt: attempts }, context),
    };
  }

  async report(report: ExecutionReport): Promise<boolean> {
    const { approvalId, attempt, outcome, code } = validated(ExecutionReportDto, report);
    const json = await toResultJson(report.result).catch(() => null);
    const ending =
      outcome === 'executed'
        ? succeeded(json)
        : refusedByHost(
            new ToolError(code ?? 'ai-tool-failed', 'The application could not carry this out.'),
          );
    // The race is lost if the report falls overdue just then. It still counts at the next attempt.
    const tryToRecord = async (): Promise<boolean | LostRace> => {
      const { proposal, call } = await this.proposals.requireWithCall(asId(approvalId));
      const isAwaited =
        proposal.status === 'awaiting-application' || proposal.status === 'execution-unknown';
      if (!isAwaited || call.attempts !== attempt || openAttemptsOf(call) === 0) return false;
      const shown =
        outcome === 'executed' ? await this.displays.addTo(ending, call, () => json) : ending;
      const result = await this.endCall.endLate({ ...call, channel: SYSTEM_CHANNEL }, shown);
      return result.outcome === 'ended' || result;
    };
    return retryOnLostRace(Infinity, tryToRecord, () => false);
  }
}
