import { Injectable } from '@nestjs/common';
import type { Agent } from '../../agents/index.js';
import {
  ApprovalPolicies,
  DEFAULT_POLICY,
  OWN_SAY,
  type RecordedPolicy,
} from '../../governance/index.js';
import {
  type Actor,
  type HostClass,
  HostCode,
  HostProviders,
  Lifecycle,
  scopeOf,
} from '../../platform/index.js';
import { type Admitted, ToolCatalog } from '../../tools/index.js';
import type { Judged } from '../rights/decision-rules.js';
import { type DraftProposal, subjectOfProposal } from '../store/tables.js';
import {
  ApprovalPolicySelector,
  type GuardedProposal,
  POLICY_SELECTOR,
  PROPOSAL_GUARD,
  ProposalGuard,
  type ProposalGuardContext,
  type ProposedCall,
} from './proposal.decorators.js';

/** What is known of a proposal before its policy is chosen. */
type Proposed = Omit<Judged, 'policy' | 'mode'> & Pick<DraftProposal, 'arguments' | 'undoOf'>;

/** Gives the host's code its say on a proposal: which policy it is under, and whether it may go ahead. */
@Injectable()
export class ProposalHooks {
  private selector?: HostClass<ApprovalPolicySelector>;
  private guards: HostClass<ProposalGuard>[] = [];
  /** A step of a plan gets the policy that it was grouped by, even from a selector that would change its mind. */
  private readonly chosen = new WeakMap<Admitted, Promise<RecordedPolicy | undefined>>();

  constructor(
    providers: HostProviders,
    private readonly hostCode: HostCode,
    private readonly policies: ApprovalPolicies,
    private readonly catalog: ToolCatalog,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => {
      this.selector = providers.single(POLICY_SELECTOR);
      this.guards = providers.classes(PROPOSAL_GUARD);
    });
  }

  /** Nothing when the host's code fails or names no known policy: a laxer one never stands in. */
  choosePolicy(
    proposed: Proposed,
    admitted: Admitted,
    agent: Agent,
  ): Promise<RecordedPolicy | undefined> {
    const policy = this.chosen.get(admitted) ?? this.choose(proposed, admitted, agent);
    if (admitted.neighbours) this.chosen.set(admitted, policy);
    return policy;
  }

  private async choose(
    proposed: Proposed,
    { tool, input, setting, neighbours }: Admitted,
    { run }: Agent,
  ): Promise<RecordedPolicy | undefined> {
    if (tool.isOwn) return OWN_SAY;
    const call = { ...toProposedCall(proposed), plan: neighbours };
    const { approvalPolicy } = tool;
    const ask = (
      source: string,
      work: (signal: AbortSignal) => ReturnType<ApprovalPolicySelector['select']>,
    ): Promise<RecordedPolicy | null | undefined> =>
      this.hostCode.judge({ source, scope: scopeOf(setting.actor) }, async (signal) => {
        const reference = (await work(signal)) ?? null;
        const policy = reference === null ? null : this.policies.resolve(reference);
        if (policy === undefined)
          throw new TypeError('It gave an approval policy that is unknown or not valid.');
        return policy;
      });

    if (this.selector) {
      const { instance, where } = this.selector;
      const selected = await ask(`${where}.select`, (signal) =>
        instance.select(call, { ...setting, signal }),
      );
      if (selected !== null) return selected;
    }
    if (approvalPolicy !== undefined) {
      const own = await ask(`${tool.where}.approvalPolicy`, () =>
        typeof approvalPolicy === 'function' ? approvalPolicy(input) : approvalPolicy,
      );
      if (own !== null) return own;
    }
    if (call.origin === 'chat' || call.origin === 'mcp') return OWN_SAY;
    const byTool = new Map(Object.entries(run?.approvalPolicyByTool ?? {}));
    const id = byTool.get(tool.id) ?? run?.approvalPolicy;
    return id ? this.policies.resolve(id) : DEFAULT_POLICY;
  }

  get hasGuards(): boolean {
    return this.guards.length > 0;
  }

  /** A guard that throws or hangs vetoes. It rejects when a guard could not reach its database. */
  async guardsAllow(
    proposal: DraftProposal,
    stage: ProposalGuardContext['stage'],
    actor: Actor,
  ): Promise<boolean> {
    if (proposal.steps === null && this.catalog.get(proposal.toolId)?.isOwn) return true;
    for (const { instance, where } of this.guards) {
      const call = { source: `${where}.allows`, scope: scopeOf(actor) };
      for (const guarded of guardedPartsOf(proposal)) {
        const answer = await this.hostCode.judge(call, (signal) =>
          instance.allows(guarded, { stage, actor, signal }),
        );
        if (answer !== true) return false;
      }
    }
    return true;
  }
}

/** These are copies, so that nothing the host does to them reaches what is stored. */
function toProposedCall(call: Proposed): ProposedCall {
  const { toolId, agentId, origin } = call;
  return {
    toolId,
    arguments: JSON.parse(call.arguments) as ProposedCall['arguments'],
    agentId,
    origin,
    tenantId: call.tenantId || undefined,
    subject: subjectOfProposal(call),
    initiatorIds: [...call.initiatorIds],
    undoOf: call.undoOf ?? undefined,
  };
}

/** A guard knows the host's tools, so of a plan it is shown each step. */
function guardedPartsOf(proposal: DraftProposal): GuardedProposal[] {
  if (proposal.steps === null) return [toGuardedProposal(proposal)];
  const isInThread = proposal.ownerId === null;
  const steps = proposal.steps.map(({ toolId, arguments: given, target }) => {
    const subject = isInThread
      ? {}
      : { subjectType: target?.type ?? null, subjectId: target?.id ?? null };
    return toGuardedProposal({ ...proposal, ...subject, toolId, arguments: given });
  });
  const plan = steps.map(({ toolId, arguments: given }) => ({ toolId, arguments: given }));
  return steps.map((step) => ({ ...step, plan }));
}

export function toGuardedProposal(proposal: DraftProposal): GuardedProposal {
  const { id, hash, policy, mode, decisions } = proposal;
  return {
    ...toProposedCall(proposal),
    approvalId: id,
    proposalHash: hash,
    mode,
    ...structuredClone({ policy, decisions }),
  };
}
