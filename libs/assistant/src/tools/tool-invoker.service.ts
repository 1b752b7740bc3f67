import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { RequestedCall } from '../models/index.js';
import { AssistantError, Languages, Lifecycle } from '../platform/index.js';
import { Admissions } from './calls/admissions.service.js';
import {
  type Admission,
  type Admitted,
  type Authority,
  authorityFor,
  type CallSite,
  madeBy,
  type Mandate,
  mayBeProposed,
  needsApproval,
  newCall,
  settingOf,
  type Step,
  subjectNamedBy,
} from './calls/call-site.js';
import { fingerprintOf, traceCall } from './calls/call-views.js';
import { failedAt, isPlannable, newPlan, planTool, previewOfPlan, stepsOf } from './calls/plan.js';
import { logRefusal } from './calls/refusal-log.js';
import { type Readmission, type Rights, StoredCalls } from './calls/stored-calls.service.js';
import { invalidArguments } from './calls/tool-arguments.js';
import { type Recipient, ToolExecutor } from './calls/tool-executor.service.js';
import {
  ACTOR_UNAVAILABLE,
  BUDGET_EXHAUSTED,
  INTERRUPTED,
  NOT_AUTHORIZED,
  STALE,
  type ToolOutcome,
} from './calls/tool-outcome.js';
import { ToolCatalog } from './catalog/tool-catalog.service.js';
import { type CatalogTool } from './catalog/tool-source.js';
import { askTool } from './definition/tool-definition.js';
import { RegisteredFiles } from './files/file-source.js';
import { actionNameOf } from './page/page-tool.js';
import { EndCall } from './store/end-call.transition.js';
import { StartCall } from './store/start-call.transition.js';
import type { EndedCall, ToolCall } from './store/tables.js';

/** A call that is on record. Only one that needs no approval comes with a way to run it. */
export type BegunCall =
  | { next: 'nothing'; call: EndedCall }
  | {
      next: 'run';
      call: ToolCall;
      admitted: Admitted;
      run(cancelled: AbortSignal): Promise<EndedCall>;
    }
  | ReferredCall;

/** A call that waits for a person's approval or answer, for their page, or for another agent. The invoker's caller arranges that. */
export interface ReferredCall {
  next: 'approval' | 'answer' | 'page' | 'consultation';
  call: ToolCall;
  admitted: Admitted;
}

/** The only way to a tool: offered, valid, authorized, within budget, approved; then run and recorded. */
@Injectable()
export class ToolInvoker {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly admissions: Admissions,
    private readonly starts: StartCall,
    private readonly endCall: EndCall,
    private readonly executor: ToolExecutor,
    private readonly stored: StoredCalls,
    private readonly files: RegisteredFiles,
    private readonly languages: Languages,
    lifecycle: Lifecycle,
  ) {
    // The executor runs its steps in its place.
    lifecycle.on('load', () => catalog.addOwn(planTool, () => undefined));
  }

  /** Only a plain read may overlap with its neighbours. */
  runsAlone({ name }: RequestedCall): boolean {
    const tool = this.catalog.named(name);
    return tool?.effect === 'mutation' || tool?.isOwn === true || tool?.consulted !== undefined;
  }

  /** `undefined`, with nothing recorded, when the site no longer owns its work. */
  async begin(site: CallSite, request: RequestedCall): Promise<BegunCall | undefined> {
    const examined = await this.examine(site, request);
    if ('refusal' in examined) return this.refuse(site, examined.call, examined.refusal);
    const { call, admitted } = examined;
    const { tool } = admitted;
    const { outcome } = await this.starts.start(call, site.payer, site.journalFor(call, tool));
    if (outcome === 'refused')
      return this.refuse(site, { ...call, approvalId: null }, BUDGET_EXHAUSTED);
    if (call.approvalId !== null) return { next: 'approval', call, admitted };
    if (tool.id === askTool.id) return { next: 'answer', call, admitted };
    if (actionNameOf(tool.id) !== undefined) return { next: 'page', call, admitted };
    if (tool.consulted) return { next: 'consultation', call, admitted };
    const run = (cancelled: AbortSignal): Promise<EndedCall> =>
      traceCall(call, tool, () => {
        // The checks above take time, and the turn may have been stopped during them.
        if (cancelled.aborted) return this.endCall.end(call, INTERRUPTED);
        return tool.effect === 'mutation'
          ? this.executor.mutate(call, admitted)
          : this.executor.read(call, admitted, cancelled);
      });
    return { next: 'run', call, admitted, run };
  }

  /** Makes every check but the budget's, and records nothing. A call that needs approval gets an approval id. */
  async examine(
    site: CallSite,
    request: RequestedCall,
  ): Promise<Step | { call: ToolCall; refusal: ToolOutcome }> {
    const tool = this.catalog.named(request.name) ?? actionNamed(request.name, site.mandate);
    const asked = newCall(site, request, tool);
    if (site.refusal) return { call: asked, refusal: site.refusal };
    if (!tool) return { call: asked, refusal: NOT_AUTHORIZED };

    const { admitted, authority } = await this.authorize(site, asked, tool, request);
    if (admitted.verdict === 'forbidden') {
      logRefusal(tool.id, admitted.refusedBy);
      return { call: asked, refusal: admitted.outcome };
    }
    if (admitted.verdict === 'invalid')
      return { call: asked, refusal: invalidArguments(admitted.faults) };

    const valid = {
      ...asked,
      ...(authority && madeBy(authority, site.mandate)),
      arguments: admitted.json,
      subject: subjectNamedBy(admitted),
    };
    // A request to another agent and a hand-off start runs, which a retry must not do again either.
    const isRefusable = mayBeProposed(tool) || tool.isOwn || tool.consulted !== undefined;
    const earlier = isRefusable ? site.refusals[fingerprintOf(valid)] : undefined;
    if (earlier) return { call: valid, refusal: earlier };
    const approvalId = (await needsApproval(site, tool, valid)) ? randomUUID() : null;
    return {
      call: { ...valid, approvalId },
      admitted: { ...admitted, neighbours: site.neighbours },
    };
  }

  isPlannable({ name }: RequestedCall): boolean {
    return isPlannable(this.catalog.named(name));
  }

  planOf(steps: readonly [Step, ...Step[]]): Step {
    const tool = this.catalog.get(planTool.id);
    if (tool === undefined) throw new Error('The catalog is not loaded.');
    return newPlan(steps, tool);
  }

  /** Records a plan with its steps, and charges the budget for each. False if that has no room, or the site no longer owns its work. */
  async beginPlan(site: CallSite, { call, admitted }: Step): Promise<boolean> {
    const steps = stepsOf(call, admitted);
    const tools = steps.map((step) => step.admitted.tool);
    // It brings into the conversation whatever any of its steps does.
    const asOne = {
      ...admitted.tool,
      isOwn: false,
      untrustedOutput: tools.some(({ untrustedOutput }) => untrustedOutput),
    };
    const calls = steps.map((step) => step.call);
    const { outcome } = await this.starts.start(
      call,
      site.payer,
      site.journalFor(call, asOne),
      calls,
    );
    return outcome === 'started';
  }

  /**
   * Gives the call with what it is expected to do, and of a plan each step too. A preview that fails
   * gives the outcome that the model is to be told.
   */
  async previewed(given: Step, locales: readonly string[]): Promise<Step | ToolOutcome> {
    const { call, admitted } = given;
    const steps = stepsOf(call, admitted);
    const made = await this.executor.preview(steps, locales);
    if ('failedAt' in made) {
      if (!admitted.steps) return made.outcome;
      return failedAt(steps, (at) => at === made.failedAt, made.outcome);
    }
    const previewed = steps.map((step, at) => ({
      ...step,
      call: { ...step.call, preview: made.previews[at] ?? null },
    }));
    if (!admitted.steps) return previewed[0] ?? given;
    const preview = previewOfPlan(previewed.map((step) => step.call));
    return { call: { ...call, preview }, admitted: { ...admitted, steps: previewed } };
  }

  /**
   * The first steps alone, for a call that is never to run: offered, and valid. It records nothing
   * and asks nobody's rights.
   */
  async rehearse(
    offered: readonly CatalogTool[],
    { name, argumentsText }: RequestedCall,
  ): Promise<Pick<Admitted, 'tool' | 'json' | 'input'> | ToolOutcome> {
    const tool = this.catalog.named(name);
    if (!tool || !offered.includes(tool)) return NOT_AUTHORIZED;
    const parsed = await this.admissions.parse(tool, argumentsText);
    if (parsed === undefined) return NOT_AUTHORIZED;
    return 'faults' in parsed
      ? invalidArguments(parsed.faults)
      : { tool, json: parsed.json, input: parsed.input };
  }

  /** Checks `given` as the arguments of a stored call, with these rights, now. A plan has those of its steps checked. */
  readmit(
    call: ToolCall,
    given: string | object,
    mandate: Mandate,
    authority: Authority,
  ): Promise<Readmission> {
    return this.stored.readmit(call, given, { mandate, authority });
  }

  readmitAll(calls: ToolCall[], rights: Rights): ReturnType<StoredCalls['readmitAll']> {
    return this.stored.readmitAll(calls, rights);
  }

  stepsOfPlan(plan: ToolCall): Promise<ToolCall[] | undefined> {
    return this.stored.stepsOf(plan);
  }

  /** Whether an admitted call could also be made once its actor's request is over. */
  async outlastsRequest({ call, admitted }: Step): Promise<boolean> {
    for (const step of stepsOf(call, admitted))
      if (!(await this.admissions.outlastsRequest(step.admitted))) return false;
    return true;
  }

  /** Runs a stored mutation that was approved or interrupted, with the rights that its actor has now. */
  finish(call: ToolCall, mandate: Mandate): Promise<EndedCall> {
    return this.runStored(call, mandate, { isAboutToRun: true }, (admitted) =>
      this.executor.mutate(call, admitted),
    );
  }

  /** Like `finish`, after the same checks, for a call that the application carries out. */
  async handOver(call: ToolCall, mandate: Mandate, recipient: Recipient): Promise<void> {
    await this.runStored(call, mandate, { isAboutToRun: false }, (admitted) =>
      this.executor.handOver(call, admitted, recipient),
    );
  }

  private runStored<Result extends EndedCall | undefined>(
    call: ToolCall,
    mandate: Mandate,
    { isAboutToRun }: { isAboutToRun: boolean },
    run: (admitted: Admitted) => Promise<Result>,
  ): Promise<Result | EndedCall> {
    return traceCall(call, this.catalog.get(call.toolId), async () => {
      const checked = await this.checkAgain(call, mandate, isAboutToRun);
      return 'verdict' in checked ? run(checked) : this.endCall.abandon(call, checked);
    });
  }

  private async checkAgain(
    call: ToolCall,
    mandate: Mandate,
    isAboutToRun = false,
  ): Promise<Admitted | ToolOutcome> {
    const authority = authorityFor(call, mandate);
    if (authority === undefined) return ACTOR_UNAVAILABLE;
    const admission = await this.stored.readmit(call, call.arguments, {
      mandate,
      authority,
      isAboutToRun,
    });
    if (admission.verdict === 'forbidden') {
      // The call is tried again later, so that an approval is not lost to a database that is restarting.
      if (admission.isOutage) throw new AssistantError('assistant-storage-unavailable');
      logRefusal(call.toolId, admission.refusedBy);
      return admission.outcome;
    }
    // A schema that now reads the stored arguments differently has changed, whatever its version says.
    return admission.verdict === 'admitted' && admission.json === call.arguments
      ? admission
      : STALE;
  }

  private async authorize(
    { mandate, caller }: CallSite,
    call: ToolCall,
    tool: CatalogTool,
    { argumentsText }: RequestedCall,
  ): Promise<{ admitted: Admission; authority?: Authority }> {
    let refusal: Admission | undefined;
    const authorities = mandate.offered.includes(tool) ? mandate.authorities : [];
    for (const authority of authorities.filter(({ tools }) => tools.includes(tool))) {
      const locale = this.languages.localeForHost(call);
      const setting = settingOf(call, authority, mandate, this.files, locale);
      const admitted = await this.admissions.admit(tool, argumentsText, setting, authority);
      if (admitted.verdict !== 'forbidden') return { admitted, authority };
      refusal ??= admitted;
    }
    return { admitted: refusal ?? (await this.admissions.notOffered(tool, caller.actor)) };
  }

  private async refuse(
    site: CallSite,
    asked: ToolCall,
    outcome: ToolOutcome,
  ): Promise<BegunCall | undefined> {
    const call = { ...asked, ...outcome };
    const recorded = await traceCall(call, this.catalog.get(call.toolId), async () =>
      (await this.starts.recordRefused(call, site.journalFor(call))).outcome === 'recorded'
        ? call
        : undefined,
    );
    return recorded && { next: 'nothing', call };
  }
}

/** The catalog is asked first, so a page's action never stands in for one of its tools. */
function actionNamed(name: string, { offered }: Mandate): CatalogTool | undefined {
  return offered.find(
    ({ id, offer }) => actionNameOf(id) !== undefined && (offer.name === name || id === name),
  );
}
