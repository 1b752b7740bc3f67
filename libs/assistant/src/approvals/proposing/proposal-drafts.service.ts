import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../../agents/index.js';
import { admitsOthers, OWN_SAY, type RecordedPolicy } from '../../governance/index.js';
import {
  type Actor,
  cleanText,
  hashJson,
  type HostCall,
  HostCode,
  scopeOf,
  Settings,
} from '../../platform/index.js';
import {
  type Admitted,
  ALREADY_OPEN,
  failedAt,
  fingerprintOf,
  NO_COMMON_APPROVER,
  NO_CREDENTIAL,
  NOT_AUTHORIZED,
  type Preview,
  proposalHashOf,
  type ShownChanges,
  type Step,
  stepsOf,
  type ToolCall,
  ToolInvoker,
  type ToolOutcome,
} from '../../tools/index.js';
import { ProposalHooks } from '../host/proposal-hooks.service.js';
import { type ApproverList, Approvers } from '../rights/approvers.service.js';
import { DecisionRights } from '../rights/decision-rights.service.js';
import type { Judged } from '../rights/decision-rules.js';
import { ProposalsRepository } from '../store/proposals.repository.js';
import {
  type DraftProposal,
  isAwaitedByPerson,
  type ProposedStep,
  type StoredProposal,
} from '../store/tables.js';
import { ProposalCards } from './proposal-cards.service.js';

/** A proposal that is not stored yet, and its call as it will then be. */
export interface Draft {
  proposal: DraftProposal;
  call: ToolCall;
  /** What the agent said together with its call. */
  agentReason?: string;
  /** For a proposal that no turn led to, whose initiator's name nothing has recorded yet. */
  asker?: Actor;
}

/** An edit, or leaving steps out. */
export interface Replacement {
  replaces: StoredProposal;
  askerId: string;
  /** Whether the data has moved on since the editor's card was made. It is asked after the new preview, so that no change falls between the two. */
  isOutdated(previewed: Step): Promise<boolean>;
}

/** The proposal that a new one follows from. */
type Basis = Replacement | { undoes: StoredProposal; askerId: string };

/** Turns an admitted call into a proposal: under which policy, in which mode, and with what card and preview. */
@Injectable()
export class ProposalDrafts {
  constructor(
    private readonly hooks: ProposalHooks,
    private readonly rights: DecisionRights,
    private readonly approvers: Approvers,
    private readonly cards: ProposalCards,
    private readonly proposals: ProposalsRepository,
    private readonly invoker: ToolInvoker,
    private readonly hostCode: HostCode,
    private readonly settings: Settings,
  ) {}

  /**
   * Gives a refusal if the host's code fails to give a policy, a key or a preview, the policy rules out a
   * consultation's route, or the call could not run once others have approved it.
   */
  async draft(
    given: ToolCall,
    admitted: Admitted,
    agent: Agent,
    basis?: Basis,
  ): Promise<Draft | ToolOutcome> {
    const replaced = basis && 'replaces' in basis ? basis.replaces : undefined;
    const undone = basis && 'undoes' in basis ? basis.undoes : undefined;
    const facts = factsOf({ call: given, admitted }, basis);
    const policy = await this.policyFor({ call: given, admitted }, agent, basis);
    const keys = await this.keysOf({ call: given, admitted });
    if (policy === undefined || keys === undefined) return NOT_AUTHORIZED;
    const repeated = agent.plans && !basis && (await this.refuseRepeat(given, admitted, keys));
    if (repeated) return repeated;

    // After an edit a deferred proposal stays deferred, and a run that waits goes on waiting.
    const keptMode = replaced && !isAwaitedByPerson(replaced) ? replaced.mode : undefined;
    const mode = undone
      ? 'deferred'
      : (keptMode ??
        (await this.modeOf({ ...facts, policy, mode: 'inline' }, admitted.setting.actor)));
    const needsOthers = facts.consultation?.route === 'subject-agent-rights';
    if (mode === undefined || (needsOthers && !admitsOthers(policy))) return NOT_AUTHORIZED;
    const outlastsRequest = isOnlyForActor({ ...facts, policy, mode }, given)
      ? undefined
      : await this.invoker.outlastsRequest({ call: given, admitted });
    if (outlastsRequest === false) return NO_CREDENTIAL;

    const isShared = given.thread !== null || mode === 'deferred';
    const previewed = await this.invoker.previewed(
      { call: given, admitted },
      isShared ? this.settings.locales : [],
    );
    if (!('call' in previewed)) return previewed;
    const { displayName, locale } = previewed.call;
    const preview = withSubjectsOf(given.preview, previewed.call.preview);
    const isOutdated = basis && 'replaces' in basis && (await basis.isOutdated(previewed));
    const call = {
      ...previewed.call,
      displayName: admitted.steps ? this.cards.nameOfPlan(admitted, locale) : displayName,
      preview: isOutdated ? { ...(preview ?? NO_CHANGES), isOutdated } : preview,
    };
    const { subject: about, target } = admitted.setting;
    const proposal: DraftProposal = {
      ...facts,
      id: call.approvalId ?? randomUUID(),
      revision: (replaced?.revision ?? 0) + 1,
      subjectDisplayName: (about ?? target)?.displayName ?? null,
      divisionId: (about ?? target)?.divisionId ?? call.divisionId,
      askerSlot: replaced?.askerSlot ?? null,
      hash: proposalHashOf(call),
      openKey: admitted.steps ? hashJson(keys) : (keys[0] ?? null),
      ...(await this.contentOf(previewed, keys, isShared, replaced)),
      // An undo is deferred, so it may have to run without its actor's request.
      isUndoable:
        !undone &&
        stepsOf(call, admitted).every((step) => step.admitted.tool.undo) &&
        (outlastsRequest ?? (await this.invoker.outlastsRequest(previewed))),
      policy,
      mode,
      status: 'pending',
      decidedBy: null,
      reason: null,
    };
    const isOwnSay =
      policy.id === OWN_SAY.id && proposal.initiatorIds.every((id) => id === call.actorId);
    const approvers = isOwnSay ? undefined : await this.approvers.toNotify(proposal);
    if (approvers && !basis && lacksCommonApprovers(proposal, approvers)) return NO_COMMON_APPROVER;
    const approverIds = approvers?.actorIds ?? null;
    return { proposal, call: { ...call, isDeferred: mode === 'deferred', approverIds } };
  }

  /**
   * The same for calls that can be the steps of one plan: they have one policy, run with the
   * same rights, and are kept equally long. Nothing if the host's code gives no policy.
   */
  async termsOf(step: Step, agent: Agent): Promise<string | undefined> {
    const policy = await this.hooks.choosePolicy(factsOf(step), step.admitted, agent);
    const { actorId, grantSource, retentionCategory } = step.call;
    return policy && hashJson({ policy, actorId, grantSource, retentionCategory });
  }

  /** Whether the call has its policy because of the calls that it came with, and would get another by itself. */
  async owesPolicyToOthers(step: Step, agent: Agent, { policy }: StoredProposal): Promise<boolean> {
    const alone = await this.hooks.choosePolicy(factsOf(step), step.admitted, agent);
    return alone?.id !== (policy.escalatedFrom ?? policy.id);
  }

  private async policyFor(
    made: Step,
    agent: Agent,
    basis?: Basis,
  ): Promise<RecordedPolicy | undefined> {
    if (basis && 'undoes' in basis) return basis.undoes.policy;
    // Leaving steps out must not be a way to a weaker policy.
    if (basis && made.admitted.steps) return basis.replaces.policy;
    const [first = made] = stepsOf(made.call, made.admitted);
    const chosen = await this.hooks.choosePolicy(factsOf(first, basis), first.admitted, agent);
    // An edit keeps an escalation, so it does not go back to the approvers who let it expire.
    return chosen && basis?.replaces.policy.escalatedFrom === chosen.id
      ? basis.replaces.policy
      : chosen;
  }

  /** One for each step. */
  private async keysOf({ call, admitted }: Step): Promise<string[] | undefined> {
    if (call.undoOf !== null) return [hashJson(['undo', call.undoOf])];
    const keys: string[] = [];
    for (const step of stepsOf(call, admitted)) {
      const key = await this.openKeyOf(step.call, step.admitted, scopeOf(admitted.setting.actor));
      if (key === undefined) return undefined;
      keys.push(key);
    }
    return keys;
  }

  /** The unique index on a proposal's key does not see into plans. */
  private async refuseRepeat(
    { conversationId }: ToolCall,
    { steps }: Admitted,
    keys: string[],
  ): Promise<ToolOutcome | undefined> {
    if (conversationId === null) return undefined;
    const open = await this.proposals.findOpenKeys(conversationId);
    const isOpen = keys.map((key) => open.has(key));
    if (!isOpen.includes(true)) return undefined;
    return steps ? failedAt(steps, (at) => isOpen[at] === true, ALREADY_OPEN) : ALREADY_OPEN;
  }

  /** A step that stays after others are left out rests on the version that its card was made from. */
  private async contentOf(
    { call, admitted }: Step,
    keys: string[],
    isShared: boolean,
    replaced?: StoredProposal,
  ): Promise<Pick<DraftProposal, 'presentation' | 'presentations' | 'preview' | 'steps'>> {
    if (!admitted.steps)
      return {
        ...(await this.cards.ofCall({ call, admitted }, isShared)),
        preview: shownOf(call),
        steps: null,
      };
    const targets = new Map(replaced?.steps?.map((step) => [step.invocationId, step.target]));
    const steps: ProposedStep[] = [];
    for (const [at, step] of admitted.steps.entries()) {
      const { id, toolId, displayName, classification } = step.call;
      steps.push({
        invocationId: id,
        toolId,
        displayName,
        classification,
        arguments: step.call.arguments,
        openKey: keys[at] ?? null,
        target: targets.get(id) ?? factsOf(step).target,
        preview: shownOf(step.call),
        ...(await this.cards.ofCall(step, isShared)),
      });
    }
    return {
      ...(await this.cards.ofPlan({ call, admitted }, steps, isShared)),
      preview: null,
      steps,
    };
  }

  private async modeOf(
    proposal: Judged,
    owner: Actor,
  ): Promise<StoredProposal['mode'] | undefined> {
    const { origin, policy, consultation } = proposal;
    if (consultation) {
      if (consultation.route !== 'asker-decides') return 'deferred';
      return policy.quorum === 1 && (await this.rights.isDecider(owner, proposal))
        ? 'inline'
        : undefined;
    }
    if (origin === 'mcp') return 'deferred';
    if (origin === 'run') return policy.mode;
    if (policy.quorum > 1) return 'deferred';
    if (origin === 'thread') return 'inline';
    return (await this.rights.isDecider(owner, proposal)) ? 'inline' : 'deferred';
  }

  /** The same for two calls that must not be open together. */
  async openKeyOf(
    call: Pick<ToolCall, 'toolId' | 'arguments' | 'conversationId' | 'tenantId' | 'actorId'>,
    { tool, input }: Pick<Admitted, 'tool' | 'input'>,
    scope: HostCall['scope'],
  ): Promise<string | undefined> {
    const { proposalKey } = tool;
    const key = proposalKey
      ? await this.hostCode.judge({ source: `${tool.where}.proposalKey`, scope }, () =>
          cleanText(proposalKey(input)),
        )
      : fingerprintOf(call);
    const place = call.conversationId ?? [call.tenantId, call.actorId];
    return key === undefined ? undefined : hashJson([place, call.toolId, key]);
  }
}

const NO_CHANGES: Preview = { changes: [], omitted: 0, binding: null };

/** A proposal that is replaced stays with its call, and so do the values of other subjects on its card. */
function withSubjectsOf(earlier: Preview | null, preview: Preview | null): Preview | null {
  if (!earlier?.subjects || !preview) return preview;
  return { ...preview, subjects: [...earlier.subjects, ...(preview.subjects ?? [])] };
}

function shownOf({ preview }: ToolCall): ShownChanges | null {
  if (preview === null) return null;
  const { changes, omitted, byLocale, isOutdated, dependsOnEarlierStep } = preview;
  return { changes, omitted, byLocale, isOutdated, dependsOnEarlierStep };
}

/** What is known of a proposal before its policy is chosen. */
function factsOf(
  { call, admitted }: Step,
  basis?: Basis,
): Omit<Judged, 'policy' | 'mode'> &
  Pick<
    DraftProposal,
    'runId' | 'conversationId' | 'instructions' | 'classification' | 'arguments' | 'undoOf'
  > {
  const { thread } = call;
  const { subject: about, target } = admitted.setting;
  const subject = thread?.subject ?? admitted.subject;
  const subjects = subject ? null : differingSubjectsOf(admitted);
  const first = subject ?? subjects?.find((each) => each !== null);
  const replaced = basis && 'replaces' in basis ? basis.replaces : undefined;
  const initiatorIds = basis
    ? [...(replaced?.initiatorIds ?? []), basis.askerId]
    : (thread?.initiatorIds ?? [call.actorId]);
  const aimedAt = admitted.subject ?? subject;
  return {
    invocationId: call.id,
    origin: originOfCall(call),
    conversationId: call.conversationId,
    consultation: thread?.consultation ?? null,
    tenantId: call.tenantId,
    agentId: call.agentId,
    agentVersion: call.agentVersion,
    instructions: call.instructions,
    toolId: call.toolId,
    classification: call.classification,
    ownerId: thread ? null : call.actorId,
    runId: thread?.runId ?? null,
    initiatorIds: [...new Set(initiatorIds)],
    subjectType: first?.type ?? null,
    subjectId: first?.id ?? null,
    subjects,
    // An edit is made from the original's card, and so rests on the same version.
    target:
      replaced?.target ?? (aimedAt ? { ...aimedAt, version: (target ?? about)?.version } : null),
    arguments: call.arguments,
    undoOf: basis && 'undoes' in basis ? basis.undoes.id : null,
    decisions: [],
  };
}

function differingSubjectsOf({ steps = [] }: Admitted): StoredProposal['subjects'] {
  const each = steps.map(({ admitted: { subject } }) =>
    subject ? { type: subject.type, id: subject.id } : null,
  );
  const distinct = new Map(each.map((subject) => [JSON.stringify(subject), subject]));
  return distinct.size > 1 ? [...distinct.values()] : null;
}

/** Such a plan could only expire, although each of its steps may have approvers of its own. */
function lacksCommonApprovers(
  { subjects, policy }: DraftProposal,
  { actorIds, isComplete }: ApproverList,
): boolean {
  return subjects !== null && isComplete && actorIds.length < policy.quorum;
}

/** Whether nobody but the call's own actor can approve it, so that it runs during their request. */
function isOnlyForActor(proposal: Judged, { actorId }: ToolCall): boolean {
  const { mode, origin, policy, initiatorIds } = proposal;
  if (mode === 'deferred' || origin === 'run') return false;
  return (
    origin !== 'thread' || (!admitsOthers(policy) && initiatorIds.every((id) => id === actorId))
  );
}

function originOfCall({ thread, conversationId }: ToolCall): StoredProposal['origin'] {
  if (thread === null) return conversationId === null ? 'mcp' : 'chat';
  if (thread.consultation) return 'consultation';
  return thread.runId === null ? 'thread' : 'run';
}
