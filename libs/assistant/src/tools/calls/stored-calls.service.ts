import { Injectable } from '@nestjs/common';
import { Languages } from '../../platform/index.js';
import { ToolCatalog } from '../catalog/tool-catalog.service.js';
import type { CatalogTool } from '../catalog/tool-source.js';
import { RegisteredFiles } from '../files/file-source.js';
import type { ToolCall } from '../store/tables.js';
import { ToolCallsRepository } from '../store/tool-calls.repository.js';
import { Admissions, WITHOUT_CREDENTIAL } from './admissions.service.js';
import {
  type Admission,
  type Authority,
  executionOf,
  type Mandate,
  settingOf,
  type Step,
} from './call-site.js';
import { admittedPlan, asStepOf, hashOfStep, isPlan, stepsNamedBy } from './plan.js';

export type Readmission = Admission | { verdict: 'stale' };

/** With whose rights a stored call is checked again. */
export interface Rights {
  mandate: Mandate;
  authority: Authority;
  isAboutToRun?: boolean;
}

const CHANGED = { verdict: 'stale' } as const;

/** Admits a call that is on record again: an ordinary one, a plan with all its steps, or an undo. Only the invoker uses it. */
@Injectable()
export class StoredCalls {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly admissions: Admissions,
    private readonly calls: ToolCallsRepository,
    private readonly files: RegisteredFiles,
    private readonly languages: Languages,
  ) {}

  async readmit(call: ToolCall, given: string | object, rights: Rights): Promise<Readmission> {
    if (!isPlan(call)) return this.readmitOne(call, given, rights, await this.undoneBy([call]));
    const tool = this.catalog.get(call.toolId);
    const steps = await this.stepsOf(call);
    if (tool === undefined || steps === undefined || steps.length === 0) return CHANGED;
    const admitted = await this.readmitAll(steps, rights);
    return Array.isArray(admitted) ? admittedPlan(call.arguments, admitted, tool) : admitted;
  }

  /** Gives the first refusal, if there is one. The calls need not be on record themselves. */
  async readmitAll(
    calls: ToolCall[],
    rights: Rights,
  ): Promise<Step[] | Exclude<Readmission, { verdict: 'admitted' }>> {
    const originals = await this.undoneBy(calls);
    const steps: Step[] = [];
    for (const call of calls) {
      const admitted = await this.readmitOne(call, call.arguments, rights, originals);
      if (admitted.verdict !== 'admitted') return admitted;
      if (admitted.json !== call.arguments) return CHANGED;
      steps.push({ call, admitted });
    }
    return steps;
  }

  /** In the plan's order. Nothing if one has been erased, or is no longer what the plan names. */
  async stepsOf(plan: ToolCall): Promise<ToolCall[] | undefined> {
    const named = stepsNamedBy(plan);
    const found = new Map((await this.calls.findSteps(plan.id)).map((step) => [step.id, step]));
    const steps = named.flatMap(({ id, hash }) => {
      const step = found.get(id);
      return step && hashOfStep(step) === hash ? asStepOf(plan, step) : [];
    });
    return steps.length === named.length ? steps : undefined;
  }

  private async readmitOne(
    call: ToolCall,
    given: string | object,
    { mandate, authority, isAboutToRun }: Rights,
    originals: Map<string, ToolCall>,
  ): Promise<Readmission> {
    const tool = this.catalog.get(call.toolId);
    if (!isUnchanged(tool, call)) return CHANGED;
    const undoes = call.undoOf === null ? undefined : originals.get(call.undoOf);
    if (call.undoOf !== null && !(undoes && tool.undo)) return CHANGED;
    if (tool.isCallableBy?.(authority.actor) === false) return WITHOUT_CREDENTIAL;
    if (!authority.tools.includes(tool)) return this.admissions.notOffered(tool, authority.actor);
    const locale = this.languages.localeForHost(call);
    const setting = settingOf(call, authority, mandate, this.files, locale);
    const admission = await this.admissions.admit(tool, given, setting, authority, isAboutToRun);
    return undoes && admission.verdict === 'admitted' ? { ...admission, undoes } : admission;
  }

  /** The calls that these take back, by id. It reads nothing if none is an undo. */
  private async undoneBy(calls: ToolCall[]): Promise<Map<string, ToolCall>> {
    const ids = calls.flatMap(({ undoOf }) => undoOf ?? []);
    const originals = ids.length > 0 ? await this.calls.findByIds(ids) : [];
    return new Map(originals.map((each) => [each.id, each]));
  }
}

function isUnchanged(tool: CatalogTool | undefined, call: ToolCall): tool is CatalogTool {
  return tool?.version === call.toolVersion && executionOf(tool) === call.execution;
}
