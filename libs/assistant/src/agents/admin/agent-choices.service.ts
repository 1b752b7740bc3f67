import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import {
  ApprovalPolicies,
  type Fault,
  refusalOf,
  Subjects,
  SubjectSets,
  SYSTEM_TYPE,
} from '../../governance/index.js';
import { Policies, Settings } from '../../platform/index.js';
import { ToolCatalog } from '../../tools/index.js';
import type { AdminChoices, RunSettings } from '../../wire.js';
import type { AgentSettings } from '../agent.js';
import { isGranted, lowerAutonomy, runWithin } from '../ceiling.js';
import { ChatProfiles } from '../chat-profiles.service.js';
import { DEFAULT_RUN, EVERY_OBJECT } from '../run/run-settings.js';
import { ServiceAccounts } from '../run/service-accounts.service.js';
import { includesType } from '../run/works-on.js';
import { PolicyChoices } from './policy-choices.service.js';

type Setting = keyof RunSettings;

/** Only the code may set these, since they give an agent rights that its administrator may lack. */
const CODE_ONLY: Setting[] = ['grants', 'delegateFromInitiator', 'handOffTo'];

/** An agent of the code has these as the code says. */
const CHAT_SETTINGS = ['canChat', 'suggestions', 'pageActions'] as const;

const POLICIES = ['runPolicy', 'viewPolicy'] as const;

function runFault(place: string, reason: Fault['reason'], clause: string): Fault {
  return { field: `run.${place}`, reason, clause };
}

/** What the code lets an administrator choose. */
@Injectable()
export class AgentChoices {
  constructor(
    private readonly profiles: ChatProfiles,
    private readonly policies: Policies,
    private readonly policyChoices: PolicyChoices,
    private readonly approvalPolicies: ApprovalPolicies,
    private readonly accounts: ServiceAccounts,
    private readonly subjects: Subjects,
    private readonly sets: SubjectSets,
    private readonly tools: ToolCatalog,
    private readonly settings: Settings,
  ) {}

  get offered(): AdminChoices {
    return {
      chatProfiles: this.profiles.names,
      policies: this.policyChoices.offered,
      subjectTypes: [...this.subjects.types.map(({ id }) => id), SYSTEM_TYPE],
      hasDivisions: this.subjects.hasDivisions,
      approvalPolicies: [...this.approvalPolicies.listedIds],
      serviceAccounts: this.accounts.all,
      subjectSets: this.sets.names,
      dailyTokenBudget: this.settings.limits.dailyTokenBudgetPerAgent,
    };
  }

  /** A setting that `current` already has may stay, even if it is no longer offered. */
  expectAllowed(wanted: AgentSettings, current?: AgentSettings, code?: AgentSettings): void {
    const faults = [...this.faultsOf(wanted, current, code)];
    if (faults.length > 0) throw refusalOf(faults);
  }

  /** Why saved settings do not work, when a deploy has removed something that they name. */
  problemOf({ chatProfile, requiredPolicy, mcpServerIds, run }: AgentSettings): string | undefined {
    if (!this.profiles.has(chatProfile)) return `There is no chat profile "${chatProfile}".`;
    if (requiredPolicy !== null && !this.policies.has(requiredPolicy)) {
      return `There is no policy "${requiredPolicy}".`;
    }
    const unknown = mcpServerIds.find((id) => !this.tools.mcpServerIds.includes(id));
    if (unknown !== undefined) return `There is no MCP server "${unknown}".`;
    if (run === null) return undefined;
    const policy = [run.runPolicy, run.viewPolicy].find(
      (name) => name !== null && !this.policies.has(name),
    );
    if (policy) return `There is no policy "${policy}".`;
    const [absent] = this.absences(run);
    return absent && `${absent.field} ${absent.clause}.`;
  }

  private *faultsOf(
    wanted: AgentSettings,
    current?: AgentSettings,
    code?: AgentSettings,
  ): Iterable<Fault> {
    const { chatProfile, requiredPolicy, mcpServerIds, run } = wanted;
    if (chatProfile !== current?.chatProfile && !this.profiles.has(chatProfile))
      yield { field: 'chatProfile', reason: 'not-found', clause: 'is not in chatProfiles' };
    if (requiredPolicy !== current?.requiredPolicy)
      yield* this.policyChoices.faultsOf('requiredPolicy', requiredPolicy, code?.requiredPolicy);
    const servers = [...this.tools.mcpServerIds, ...(current?.mcpServerIds ?? [])];
    if (!mcpServerIds.every((id) => servers.includes(id))) {
      const clause = 'names a server that is unknown';
      yield { field: 'mcpServerIds', reason: 'not-found', clause };
    }
    if (code) yield* ceilingFaults(wanted, code);
    if (run === null) return;
    if (code?.run === null)
      yield { field: 'run', reason: 'not-allowed', clause: 'must be null, as it is in the code' };
    else yield* this.runFaults(run, current?.run ?? null, code?.run);
  }

  private runFaults(wanted: RunSettings, current: RunSettings | null, code?: RunSettings): Fault[] {
    const faults = [
      ...(code ? runCeilingFaults(wanted, code) : this.adminFaults(wanted)),
      ...POLICIES.flatMap((name) =>
        this.policyChoices.faultsOf(`run.${name}`, wanted[name], code?.[name]),
      ),
      ...this.absences(wanted),
    ];
    const kept = (Object.keys(wanted) as Setting[])
      .filter((name) => isDeepStrictEqual(wanted[name], current?.[name]))
      .map((name) => `run.${name}`);
    const isKept = ({ field }: Fault): boolean => kept.includes(field.replace(/\[.*/s, ''));
    return [...faults.filter((found) => !isKept(found)), ...contradictionsIn(wanted)];
  }

  private *absences(run: RunSettings): Iterable<Fault> {
    for (const type of run.worksOn) {
      if (type === EVERY_OBJECT || this.subjects.hasType(type)) continue;
      yield runFault('worksOn', 'not-found', `names "${type}", which is no subject type`);
    }
    if (run.perDivision && !this.subjects.hasDivisions) {
      yield runFault('perDivision', 'not-allowed', 'needs an application with divisions');
    }
    for (const [place, id] of approvalPoliciesOf(run)) {
      if (this.approvalPolicies.resolve(id)) continue;
      yield runFault(place, 'not-found', `names "${id}", which is no approval policy`);
    }
    for (const [index, { subjectSet }] of run.schedules.entries()) {
      if (subjectSet === null || this.sets.names.includes(subjectSet)) continue;
      yield runFault(`schedules[${index}].subjectSet`, 'not-found', 'is not in subjectSets');
    }
  }

  private *adminFaults(run: RunSettings): Iterable<Fault> {
    for (const name of CODE_ONLY) {
      if (isDeepStrictEqual(run[name], DEFAULT_RUN[name])) continue;
      yield runFault(name, 'not-allowed', 'is for the code to set');
    }
    if (!this.accounts.allow(run.accountability)) {
      yield runFault(
        'accountability',
        'not-allowed',
        'must be the agent, or one of serviceAccounts',
      );
    }
    for (const [place, id] of approvalPoliciesOf(run)) {
      if (this.approvalPolicies.mayBeNamed(id) || !this.approvalPolicies.resolve(id)) continue;
      yield runFault(place, 'not-allowed', 'is not in approvalPolicies');
    }
    // A misspelt id would quietly leave the real tool under a weaker policy.
    for (const toolId of Object.keys(run.approvalPolicyByTool)) {
      if (this.tools.isDeclared(toolId)) continue;
      yield runFault('approvalPolicyByTool', 'not-found', `names "${toolId}", which is no tool`);
    }
  }
}

function approvalPoliciesOf(run: RunSettings): [place: Setting, id: string][] {
  const byTool = Object.values(run.approvalPolicyByTool);
  const named = byTool.map((id): [Setting, string] => ['approvalPolicyByTool', id]);
  return run.approvalPolicy === null ? named : [['approvalPolicy', run.approvalPolicy], ...named];
}

function* ceilingFaults(wanted: AgentSettings, code: AgentSettings): Iterable<Fault> {
  const reason = 'not-allowed';
  if (!wanted.toolSelectors.every((selector) => isGranted(selector, code.toolSelectors))) {
    yield { field: 'toolSelectors', reason, clause: 'must stay within those of the code' };
  }
  if (lowerAutonomy(wanted.autonomy, code.autonomy) !== wanted.autonomy) {
    yield { field: 'autonomy', reason, clause: `must not exceed the code's "${code.autonomy}"` };
  }
  for (const field of CHAT_SETTINGS) {
    if (!isDeepStrictEqual(wanted[field], code[field]))
      yield { field, reason, clause: 'must be as it is in the code' };
  }
}

function* runCeilingFaults(wanted: RunSettings, code: RunSettings): Iterable<Fault> {
  if (!wanted.worksOn.every((type) => includesType(code.worksOn, type))) {
    yield runFault('worksOn', 'not-allowed', 'must stay within what the code says');
  }
  const within = { ...runWithin(code, wanted), worksOn: wanted.worksOn };
  for (const name of Object.keys(within) as Setting[]) {
    if (isDeepStrictEqual(wanted[name], within[name])) continue;
    yield runFault(name, 'not-allowed', 'must stay within what the code says');
  }
}

function* contradictionsIn({ worksOn, schedules }: RunSettings): Iterable<Fault> {
  for (const [index, { id, subjectSet }] of schedules.entries()) {
    if (schedules.findIndex((other) => other.id === id) < index) {
      yield runFault(`schedules[${index}].id`, 'invalid', 'is used twice');
    }
    if (subjectSet === null && !worksOn.includes(SYSTEM_TYPE)) {
      const clause = `is required, unless the agent works on "${SYSTEM_TYPE}"`;
      yield runFault(`schedules[${index}].subjectSet`, 'required', clause);
    }
  }
}
