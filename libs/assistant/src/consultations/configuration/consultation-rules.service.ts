import { Injectable } from '@nestjs/common';
import {
  type Agent,
  ceilingSchema,
  type CodeAgent,
  CodeAgents,
  DEFAULT_CONSULTATION_LIMITS,
  type GivenCeiling,
  type GivenConsultation,
  includesType,
  PolicyChoices,
} from '../../agents/index.js';
import {
  admitsOthers,
  ApprovalPolicies,
  type Fault,
  Subjects,
  SYSTEM_TYPE,
} from '../../governance/index.js';
import {
  AssistantError,
  Lifecycle,
  OptionReader,
  Policies,
  StartupProblems,
} from '../../platform/index.js';
import { isConsultationTool } from '../../tools/index.js';
import type { ConsultationCeiling, ConsultationLimits, RunSettings } from '../../wire.js';
import { toolIdsOf } from './consultation-tools.js';

const LIMITS = ['maxToolCalls', 'timeoutMs', 'maxAnswerChars'] as const;

/** What makes a consultation possible: checked at start-up for the code's, and at each save and load for data. */
@Injectable()
export class ConsultationRules {
  /** The application's. Without one, no consultation can be saved as data. */
  readonly ceiling: ConsultationCeiling | null;

  constructor(
    options: OptionReader,
    private readonly code: CodeAgents,
    private readonly subjects: Subjects,
    private readonly policies: Policies,
    private readonly policyChoices: PolicyChoices,
    private readonly approvalPolicies: ApprovalPolicies,
    private readonly problems: StartupProblems,
    lifecycle: Lifecycle,
  ) {
    const given = options.read('consultationsAsData', ceilingSchema.optional());
    this.ceiling = given ? withLimits(given) : null;
    lifecycle.on('load', () => {
      for (const agent of code.all) this.checkCode(agent);
    });
  }

  codeOf(agentId: string): CodeAgent | undefined {
    return this.code.all.find(({ id }) => id === agentId);
  }

  ceilingFor({ id, run }: Agent): ConsultationCeiling | null {
    const code = this.codeOf(id);
    if (this.ceiling === null || run === null) return null;
    if (code === undefined) return this.ceiling;
    return code.consultableAsData
      ? lowerCeiling(this.ceiling, withLimits(code.consultableAsData))
      : null;
  }

  /** Why the agent has no ceiling. */
  refusalFor({ run }: Agent): AssistantError {
    const lacksRun = this.ceiling !== null && run === null;
    const message = lacksRun ? 'An agent without background work cannot be consulted.' : undefined;
    return new AssistantError('assistant-consultations-not-allowed', { message });
  }

  faultsOfData(
    agent: Agent,
    subjectType: string,
    given: GivenConsultation,
    ceiling: ConsultationCeiling,
  ): Fault[] {
    return [
      ...this.faultsOf(agent.run, subjectType, given),
      ...faultsAbove(ceiling, given),
      ...this.policyChoices.faultsOf('policy', given.policy ?? null),
    ];
  }

  *faultsOf(
    run: RunSettings | null,
    subjectType: string,
    { routes }: GivenCeiling,
  ): Iterable<Fault> {
    const reason = 'not-allowed';
    if (!this.subjects.hasType(subjectType))
      yield { field: 'subjectType', reason: 'not-found', clause: 'has no @SubjectType resolver' };
    else if (!includesType(run?.worksOn ?? [], subjectType))
      yield { field: 'subjectType', reason, clause: 'is not one that the agent works on' };
    const obstacle =
      run && routes.includes('subject-agent-rights') && this.obstacleToOwnRights(run, subjectType);
    if (obstacle)
      yield { field: 'routes', reason, clause: `cannot have subject-agent-rights, ${obstacle}` };
  }

  /** That route needs a second person, and rights that are the agent's own. */
  private obstacleToOwnRights(
    { accountability, approvalPolicy }: RunSettings,
    subjectType: string,
  ): string | undefined {
    if (accountability.kind === 'responsible-person')
      return "because the agent has a responsible person's rights";
    if (subjectType === SYSTEM_TYPE) return `because the subject is ${SYSTEM_TYPE}`;
    const policy =
      approvalPolicy === null ? undefined : this.approvalPolicies.resolve(approvalPolicy);
    return policy && !admitsOthers(policy)
      ? 'because the approval policy admits nobody but the initiator'
      : undefined;
  }

  private checkCode({ id, settings, consultations }: CodeAgent): void {
    for (const [index, consultation] of consultations.entries()) {
      const { subjectType, policy } = consultation;
      const where = `agents[${id}].run.consultations[${subjectType}]`;
      for (const { field, clause } of this.faultsOf(settings.run, subjectType, consultation))
        this.problems.add(where, `${field} ${clause}`);
      this.policies.expect(policy, where);
      if (consultations.findIndex((other) => other.subjectType === subjectType) < index)
        this.problems.add(where, 'is defined twice');
    }
    const known = this.code.all.flatMap((agent) =>
      agent.consultations.flatMap((each) => toolIdsOf(agent.id, each)),
    );
    for (const selector of settings.toolSelectors.filter(isConsultationTool)) {
      // What the administration may define is not known yet.
      const named = this.codeOf(selector.split('.')[2] ?? '');
      const mayBeData =
        this.ceiling !== null && (named === undefined || named.consultableAsData !== undefined);
      if (!selector.endsWith('.*') && !known.includes(selector) && !mayBeData)
        this.problems.add(
          `agents[${id}]`,
          `no consultation in the code has the tool "${selector}"`,
        );
    }
  }
}

/** Fills in the limits that are not given with the defaults, lowered to `ceiling`. */
export function withLimits<Given extends GivenCeiling>(
  given: Given,
  ceiling?: ConsultationCeiling | null,
): Given & ConsultationCeiling {
  const defaults = DEFAULT_CONSULTATION_LIMITS;
  const usual = ceiling ? lowerLimits(defaults, ceiling.limits) : defaults;
  return { ...given, limits: { ...usual, ...given.limits } };
}

/** What both allow. */
function lowerCeiling(one: ConsultationCeiling, other: ConsultationCeiling): ConsultationCeiling {
  return {
    routes: one.routes.filter((route) => other.routes.includes(route)),
    allowRequests: one.allowRequests && other.allowRequests,
    allowMcp: one.allowMcp && other.allowMcp,
    limits: lowerLimits(one.limits, other.limits),
  };
}

function* faultsAbove(ceiling: ConsultationCeiling, given: GivenCeiling): Iterable<Fault> {
  const reason = 'not-allowed';
  for (const route of given.routes.filter((each) => !ceiling.routes.includes(each)))
    yield { field: 'routes', reason, clause: `has ${route}, which the application does not allow` };
  for (const field of ['allowRequests', 'allowMcp'] as const)
    if (given[field] && !ceiling[field])
      yield { field, reason, clause: 'is not allowed by the application' };
  for (const name of LIMITS) {
    const most = ceiling.limits[name];
    if ((given.limits[name] ?? 0) > most)
      yield { field: `limits.${name}`, reason, clause: `must be at most ${most}` };
  }
}

function lowerLimits(one: ConsultationLimits, other: ConsultationLimits): ConsultationLimits {
  const lower = { ...one };
  for (const name of LIMITS) lower[name] = Math.min(one[name], other[name]);
  return lower;
}
