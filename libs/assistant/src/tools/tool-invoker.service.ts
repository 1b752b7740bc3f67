import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Actor, type Caller, tenantKey } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import type { InstructionsRecord } from '../core/instructions-record.js';
import { cleanText, cut, toSingleLine } from '../core/text.js';
import type { RequestedCall } from '../models/model-call.js';
import { fingerprintOf } from './calls/call-identity.js';
import { type CallJournal, CallLedger, type EndedCall } from './calls/call-ledger.service.js';
import {
  type Admission,
  type Admitted,
  type Setting,
  ToolAdmission,
} from './calls/tool-admission.service.js';
import { describeFaults } from './calls/tool-arguments.js';
import { MAX_PREVIEW_CHARS } from './calls/tool-call-view.js';
import type { ToolCall } from './calls/tool-call.entity.js';
import { ToolExecutor } from './calls/tool-executor.service.js';
import {
  BUDGET_EXHAUSTED,
  INTERRUPTED,
  invalidArguments,
  NOT_AUTHORIZED,
  STALE,
  type ToolOutcome,
  UNKNOWN,
} from './calls/tool-outcome.js';
import { type CatalogTool, displayNameOf } from './catalog/catalog-tool.js';
import { ToolCatalog } from './catalog/tool-catalog.service.js';
import { askTool } from './definition/ask-tool.js';

const MAX_UNKNOWN_NAME_CHARS = 100;

/** Who calls a tool, and from where. */
export interface CallSite {
  caller: Caller;
  agent: { id: string; version: number; instructions: InstructionsRecord };
  conversationId: string;
  turnId: string;
  offered: readonly CatalogTool[];
  /** Whether a mutation that its tool exempts from approval may run at once. */
  mayActAlone: boolean;
  /** Refuses the call without looking at it. */
  refusal?: ToolOutcome;
  /** The answer to each mutation that must not be repeated, by fingerprint. */
  refusals: Readonly<Record<string, ToolOutcome | undefined>>;
  journalFor(call: ToolCall, admitted?: CatalogTool): CallJournal;
}

/** A call that is on record. Only one that needs no approval comes with a way to run it. */
export type BegunCall =
  | { next: 'nothing'; call: EndedCall }
  | {
      next: 'run';
      call: ToolCall;
      admitted: Admitted;
      run(cancelled: AbortSignal): Promise<EndedCall>;
    }
  | { next: 'approval' | 'answer'; call: ToolCall; admitted: Admitted };

/** The only way to a tool: offered, valid, authorized, within budget, approved; then run and recorded. */
@Injectable()
export class ToolInvoker {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly admission: ToolAdmission,
    private readonly ledger: CallLedger,
    private readonly executor: ToolExecutor,
  ) {}

  /** Only a plain read may overlap with its neighbours. */
  runsAlone({ name }: RequestedCall): boolean {
    const tool = this.catalog.named(name);
    return tool?.effect === 'mutation' || tool?.id === askTool.id;
  }

  /** `undefined`, with nothing recorded, when the site no longer owns its work. */
  async begin(site: CallSite, request: RequestedCall): Promise<BegunCall | undefined> {
    const tool = this.catalog.named(request.name);
    const asked = newCall(site, request, tool);
    if (site.refusal) return this.refuse(site, asked, site.refusal);
    if (!tool || !site.offered.includes(tool)) return this.refuse(site, asked, NOT_AUTHORIZED);

    const { actor } = site.caller;
    const admitted = await this.admission.admit(
      tool,
      request.argumentsText,
      settingOf(asked, actor),
    );
    if (admitted.verdict === 'forbidden') return this.refuse(site, asked, admitted.outcome);
    if (admitted.verdict === 'invalid') {
      return this.refuse(site, asked, invalidArguments(describeFaults(admitted.faults)));
    }

    const valid = { ...asked, arguments: admitted.json };
    const isMutation = tool.effect === 'mutation';
    const earlier = isMutation ? site.refusals[fingerprintOf(valid)] : undefined;
    if (earlier) return this.refuse(site, valid, earlier);

    const needsApproval = isMutation && !(site.mayActAlone && tool.approval === 'none');
    const call = { ...valid, approvalId: needsApproval ? randomUUID() : null };
    if (!(await this.ledger.start(call, actor, site.journalFor(call, tool)))) {
      return this.refuse(site, valid, BUDGET_EXHAUSTED);
    }
    if (needsApproval) return { next: 'approval', call, admitted };
    if (tool.id === askTool.id) return { next: 'answer', call, admitted };
    const run = (cancelled: AbortSignal): Promise<EndedCall> => {
      // The checks above take time, and the turn may have been stopped during them.
      if (cancelled.aborted) return this.ledger.end(call, INTERRUPTED);
      return isMutation
        ? this.executor.mutate(call, admitted)
        : this.executor.read(call, admitted, cancelled);
    };
    return { next: 'run', call, admitted, run };
  }

  /** Checks `given` as the arguments of a stored call, for this actor, now. */
  async readmit(
    call: ToolCall,
    given: string | object,
    actor: Actor,
    offered: readonly CatalogTool[],
  ): Promise<Admission | { verdict: 'stale' }> {
    const tool = this.catalog.get(call.toolId);
    if (tool?.version !== call.toolVersion || executionOf(tool) !== call.execution)
      return { verdict: 'stale' };
    if (!offered.includes(tool)) return { verdict: 'forbidden', outcome: NOT_AUTHORIZED };
    return this.admission.admit(tool, given, settingOf(call, actor));
  }

  /** Runs a stored mutation that is owed, with the rights that the actor has now. */
  async finish(call: ToolCall, actor: Actor, offered: readonly CatalogTool[]): Promise<EndedCall> {
    const admission = await this.readmit(call, call.arguments, actor, offered);
    if (admission.verdict === 'forbidden') {
      // The call stays owed: an accepted approval is not lost to a database that is restarting.
      if (admission.isOutage) throw new AssistantError('assistant-storage-unavailable');
      return this.abandon(call, admission.outcome);
    }
    // A schema that now reads the stored arguments differently has changed, whatever its version says.
    if (admission.verdict !== 'admitted' || admission.json !== call.arguments)
      return this.abandon(call, STALE);
    return this.executor.mutate(call, admission);
  }

  /** Ends an owed call without running it. An earlier attempt that had no transaction may have counted. */
  abandon(call: ToolCall, why: ToolOutcome): Promise<EndedCall> {
    const mayHaveRun = call.attempts > 0 && call.execution !== 'transactional';
    return this.ledger.end(call, mayHaveRun ? UNKNOWN : why);
  }

  private async refuse(
    site: CallSite,
    asked: ToolCall,
    outcome: ToolOutcome,
  ): Promise<BegunCall | undefined> {
    const call = { ...asked, ...outcome };
    return (await this.ledger.refuse(call, site.journalFor(call)))
      ? { next: 'nothing', call }
      : undefined;
  }
}

function executionOf(tool: CatalogTool | undefined): ToolCall['execution'] {
  return tool?.effect === 'mutation' ? (tool.execution ?? 'at-most-once') : null;
}

function newCall(site: CallSite, request: RequestedCall, tool: CatalogTool | undefined): ToolCall {
  const { actor, channel, locale } = site.caller;
  const toolId = tool?.id ?? cut(toSingleLine(request.name), MAX_UNKNOWN_NAME_CHARS);
  return {
    id: randomUUID(),
    conversationId: site.conversationId,
    turnId: site.turnId,
    tenantId: tenantKey(actor),
    actorId: actor.id,
    divisionId: actor.divisionId ?? null,
    accountableOwnerId: actor.accountableOwnerId ?? actor.id,
    agentId: site.agent.id,
    agentVersion: site.agent.version,
    instructions: site.agent.instructions,
    channel,
    locale,
    toolId,
    toolVersion: tool?.version ?? 0,
    displayName: tool ? displayNameOf(tool, locale) : toolId,
    classification: tool?.classification ?? 'internal',
    retentionCategory: tool?.retentionCategory ?? 'default',
    execution: executionOf(tool),
    // A misspelt name may stand for a restricted tool, so such a call keeps no arguments.
    arguments: tool ? cut(cleanText(request.argumentsText), 2 * MAX_PREVIEW_CHARS) : '',
    approvalId: null,
    status: 'running',
    resultCode: null,
    result: null,
    attempts: 0,
    fence: 0,
  };
}

function settingOf(call: ToolCall, actor: Actor): Setting {
  return {
    actor,
    agent: {
      id: call.agentId,
      version: call.agentVersion,
      instructionHash: call.instructions.hash,
    },
    conversationId: call.conversationId ?? undefined,
    locale: call.locale,
  };
}
