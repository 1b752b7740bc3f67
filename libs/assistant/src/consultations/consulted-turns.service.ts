import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Agent, INITIAL_PREFERENCES, InstructionComposer } from '../agents/index.js';
import type { Draft } from '../approvals/index.js';
import { type Membership, threadIdOf } from '../conversations/index.js';
import {
  type Asking,
  Briefings,
  type CallRecord,
  type ConsultationResult,
  historyOf,
  outcomeOf,
  type Turn,
  type TurnDriver,
  TurnEngine,
  TurnFailure,
  type TurnOutcome,
  unstoredTurn,
  withTitlesForMarks,
} from '../engine/index.js';
import { Budgets, isAtLeast, type SubjectReference } from '../governance/index.js';
import { textParts } from '../models/index.js';
import { abbreviate, Settings } from '../platform/index.js';
import {
  type Admitted,
  ALREADY_OPEN,
  INTERRUPTED,
  succeeded,
  TIMED_OUT,
  type ToolCall,
  type ToolOutcome,
} from '../tools/index.js';
import type { Consultation } from '../wire.js';
import type { KnownConsultation } from './configuration/known-consultations.service.js';
import { AGENT_UNAVAILABLE, ASKER_SPENT, BUDGET_SPENT, NO_ROUTE, TOO_DEEP } from './outcomes.js';
import { type Proposable, ProposalRoutes } from './proposal-routes.service.js';
import { BeginConsultation } from './store/begin-consultation.transition.js';
import { type Begun, ConsultationsRepository } from './store/consultations.repository.js';
import { ThreadKnowledge } from './thread-knowledge.service.js';

const NOT_RECORDED =
  'What the answer says was proposed for this person to decide could not be recorded.';
const CUT_OFF = '… (The answer was cut off here.)';
const CUT_OFF_CODES: TurnOutcome['errorCode'][] = [
  'assistant-answer-cut-off',
  'assistant-answer-too-long',
];

/** A call of a consultation's tool, with the agent and the subject that it names. */
export interface Addressed extends Asking {
  agent: Agent;
  consultation: KnownConsultation;
  membership: Membership;
  subject: SubjectReference;
  text: string;
}

/** The asker, and the initiators of an asking run, so that nobody can approve their own request by going through an agent. */
export function initiatorsOf({ caller, call }: Asking): string[] {
  return [...new Set([caller.actor.id, ...(call.thread?.initiatorIds ?? [])])];
}

/** Has an agent answer a question, by the one loop, with the asker's rights and no trace in its thread. */
@Injectable()
export class ConsultedTurns {
  constructor(
    private readonly records: ConsultationsRepository,
    private readonly beginConsultation: BeginConsultation,
    private readonly knowledge: ThreadKnowledge,
    private readonly routes: ProposalRoutes,
    private readonly composer: InstructionComposer,
    private readonly briefings: Briefings,
    private readonly budgets: Budgets,
    private readonly engine: TurnEngine,
    private readonly settings: Settings,
  ) {}

  async ask(addressed: Addressed): Promise<ToolOutcome | 'waiting'> {
    const { caller, call, admitted, agent, consultation, subject } = addressed;
    if (addressed.depth >= this.settings.limits.maxConsultationDepth) return TOO_DEEP;
    const begun: Begun = {
      facts: {
        id: randomUUID(),
        askerId: caller.actor.id,
        dataVersion: consultation.dataVersion,
        askingRunId: admitted.setting.runId,
        isBackground: admitted.setting.isBackground,
      },
      threadId: threadIdOf(call.tenantId, agent, subject),
      asker: caller,
      askingCall: call,
      agent,
      subject,
    };
    const proposals = new ProposalCollector(this.routes, addressed);
    const turn = await this.prepare(addressed, begun, proposals);
    const { instructions, limits } = turn.driver;
    const timeoutMs = limits?.timeoutMs ?? 0;
    const { outcome } = await this.beginConsultation.commit(begun, instructions.record, timeoutMs);
    if (outcome !== 'begun') return ASKER_SPENT;

    const end = await this.engine.startUnstored(turn);
    const { recorded, failure } = meaningOf(end);
    const isOnRecord = await this.records.end(begun, recorded, turn.totals, end.errorCode);
    if (!isOnRecord || failure) await proposals.dropHeld(INTERRUPTED);
    if (!isOnRecord) return AGENT_UNAVAILABLE;
    if (failure) {
      const { approvalIds } = proposals.deferred;
      if (!approvalIds) return failure;
      const left = ` It had already proposed changes, which wait for the subject's approvers: ${approvalIds.join(', ')}.`;
      return { ...failure, result: failure.result + left };
    }
    if (turn.hasOutsideText) await addressed.markOutsideText();
    const words =
      withTitlesForMarks(turn, closingWordsOf(turn)) +
      (CUT_OFF_CODES.includes(end.errorCode) ? CUT_OFF : '');
    const answer = abbreviate(words, consultation.limits.maxAnswerChars);
    const result = { answer, consultationId: begun.facts.id };
    const asked = await proposals.putBeforeAsker(result);
    if (asked === 'waiting') return asked;
    const note = asked === 'failed' ? NOT_RECORDED : undefined;
    return succeeded({ ...result, ...proposals.deferred, note });
  }

  private async prepare(
    addressed: Addressed,
    begun: Begun,
    proposals: ProposalCollector,
  ): Promise<Turn> {
    const { facts, threadId, subject } = begun;
    const { caller, call, agent, membership, text, signal } = addressed;
    const { limits } = addressed.consultation;
    const { actor, locale } = caller;
    const known = await this.knowledge.of(threadId, membership, actor);
    const question = {
      authorKind: 'person',
      authorActorId: actor.id,
      content: { version: 1, parts: textParts(text) },
    } as const;
    const { people } = addressed.payer ?? this.budgets.payerFor(actor);
    const payer = this.budgets.payerForAgent(agent, call.tenantId, people);
    // Its calls are recorded under the conversation that asked, and the turn itself nowhere.
    const record: CallRecord = {
      conversationId: call.conversationId,
      turnId: null,
      mayActAlone: false,
      // It is given its thread, and a question that may quote anything.
      holdsApplicationData: async () => true,
      start: () => ({ stillOwns: this.records.isStillWanted(begun), writes: [] }),
      propose: async (proposed, admitted) =>
        (await proposals.propose(proposed, admitted, turn.lastStep?.text)) ?? 'deferred',
      // Nobody is there to answer, so its mandate has no tool for questions.
      ask: async () => INTERRUPTED,
      depth: addressed.depth + 1,
      mayChange: addressed.mayChange,
    };
    const driver: TurnDriver = {
      caller,
      agent,
      instructions: this.composer.compose(agent, INITIAL_PREFERENCES, locale, 'consultation'),
      history: historyOf(known.past, [question], true),
      thread: {
        subject,
        runId: null,
        initiatorIds: initiatorsOf(addressed),
        isUnattended: false,
        consultation: facts,
      },
      payer,
      limits: {
        maxToolCalls: limits.maxToolCalls,
        timeoutMs: Math.min(limits.timeoutMs, this.settings.limits.turnTimeoutMs),
      },
      openJournal: () => ({
        traced: { kind: 'consultation', conversationId: threadId },
        lookUp: async () => record,
        finish: async (stop) => outcomeOf(stop),
      }),
      brief: async () => {
        if (!(await this.budgets.chargeRunNow(payer)))
          throw new TurnFailure('assistant-budget-exhausted');
        const { standing = [], blocks } = known.notes;
        const limit = `Only the first ${limits.maxAnswerChars} characters of your answer are passed on.`;
        const notes = { standing: [...standing, limit], blocks };
        return this.briefings.forConsultation(agent, actor, membership, notes);
      },
      emit: () => undefined,
      signal,
    };
    const hasOutsideText = known.hasOutsideText || addressed.hasOutsideText;
    const turn: Turn = unstoredTurn(facts.id, threadId, driver, hasOutsideText);
    turn.checkpoint.refusals = { ...addressed.refusals };
    return turn;
  }
}

/** The proposals of one consultation. One that is for the asker is held until the agent has answered. */
class ProposalCollector {
  private readonly deferredIds: string[] = [];
  private held?: Draft;

  constructor(
    private readonly routes: ProposalRoutes,
    private readonly addressed: Addressed,
  ) {}

  /** What the asking model is told of the proposals that went to the subject's approvers. */
  get deferred(): Pick<ConsultationResult, 'decision' | 'approvalIds'> {
    return this.deferredIds.length > 0
      ? { decision: 'subject', approvalIds: this.deferredIds }
      : {};
  }

  /** Gives the reason if it is not proposed. */
  async propose(
    call: ToolCall,
    admitted: Admitted,
    agentReason?: string,
  ): Promise<ToolOutcome | undefined> {
    const { agent, membership, signal, call: asking } = this.addressed;
    if (!this.addressed.mayChange || !isAtLeast(membership.role, 'participant')) return NO_ROUTE;
    const proposable = { call: call as Proposable['call'], admitted, agent, about: membership };
    const canWait = this.addressed.waitFor !== undefined && this.held === undefined;
    const chat = { chatId: asking.conversationId ?? undefined, chatAgentId: asking.agentId };
    const routes = this.routes.of(proposable);
    const drafted = await this.routes.draft(proposable, routes, canWait ? chat : undefined);
    if (signal.aborted) return INTERRUPTED;
    if (drafted === undefined) return NO_ROUTE;
    const draft = { ...drafted, agentReason };
    if (draft.proposal.openKey === this.held?.proposal.openKey) return ALREADY_OPEN;
    const obstacle = await this.routes.obstacleTo(draft, this.held ? 1 : 0);
    if (obstacle) return obstacle;

    if (draft.proposal.mode === 'inline') this.held = draft;
    else if (await this.store(draft)) this.deferredIds.push(draft.proposal.id);
    else return (await this.routes.obstacleTo(draft, 0)) ?? NO_ROUTE;
    return undefined;
  }

  async putBeforeAsker(answered: ConsultationResult): Promise<'waiting' | 'failed' | 'nothing'> {
    const { held } = this;
    if (held === undefined) return 'nothing';
    const { agent, subject } = this.addressed;
    const shown = {
      agentId: agent.id,
      subjectType: subject.type,
      subjectId: subject.id,
      answer: answered.answer,
      leaveRoute: held.proposal.consultation?.leaveRoute ?? null,
    };
    const result: ConsultationResult = {
      ...answered,
      decision: 'asker',
      approvalIds: [...this.deferredIds, held.proposal.id],
    };
    const pauseAsker = async (draft: Draft): Promise<boolean> =>
      (await this.addressed.waitFor?.({ draft, shown, result })) === true;
    if (await this.store(held, pauseAsker)) return 'waiting';
    await this.dropHeld(NO_ROUTE);
    return 'failed';
  }

  async dropHeld(why: ToolOutcome): Promise<void> {
    if (this.held) await this.routes.drop(this.held.call, why);
  }

  private store(draft: Draft, commit?: (draft: Draft) => Promise<boolean>): Promise<boolean> {
    const { call, agent, membership } = this.addressed;
    return this.routes.store(draft, { tenantId: call.tenantId, agent, about: membership }, commit);
  }
}

function meaningOf({ status, errorCode }: TurnOutcome): {
  recorded: Consultation['outcome'];
  failure?: ToolOutcome;
} {
  if (status === 'completed' || errorCode === 'assistant-answer-too-long')
    return { recorded: 'answered' };
  if (status === 'cancelled')
    return { recorded: 'cancelled', failure: errorCode === null ? INTERRUPTED : AGENT_UNAVAILABLE };
  if (errorCode === 'assistant-budget-exhausted')
    return { recorded: 'budget-exhausted', failure: BUDGET_SPENT };
  if (errorCode === 'assistant-turn-timeout') return { recorded: 'timed-out', failure: TIMED_OUT };
  return { recorded: 'failed', failure: AGENT_UNAVAILABLE };
}

/** What it said before its calls is only thinking aloud, unless it said nothing after them. */
function closingWordsOf({ parts }: Turn): string {
  return parts.findLast((part) => part.type === 'text')?.text.trim() ?? '';
}
