import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { AgentsRepository } from '../agents/agents.repository.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { INITIAL_PREFERENCES } from '../agents/preferences/preferences.repository.js';
import { Audit, originOf } from '../audit/audit.service.js';
import { type ConversationEntity, subjectOf } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import type { StoredPart } from '../conversations/message.entity.js';
import { type HistoryMessage, MessagesRepository } from '../conversations/messages.repository.js';
import { type Actor, agentActor } from '../core/actor.js';
import { logFailure } from '../core/log-failure.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import { sql } from '../core/storage/sql.js';
import { Budgets, type Payer } from '../ledgers/budgets.repository.js';
import type { TranscriptEntry } from '../models/model-call.js';
import type { ResolvedSubject } from '../subjects/subject.js';
import { Mandates } from '../threads/mandates.service.js';
import { ThreadsRepository } from '../threads/threads.repository.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { Briefings } from '../turns/briefings.service.js';
import { inputText, replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { RunLeases } from '../turns/run-leases.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import type { TurnEnd, TurnEntity, TurnIdentity } from '../turns/turn.entity.js';
import {
  type Background,
  CANCELLED,
  failed,
  newCheckpoint,
  type Postponement,
  totalsOf,
  Turn,
  type TurnDriver,
  TurnFailure,
} from '../turns/turn.js';
import { type OpenTurn, TurnsRepository } from '../turns/turns.repository.js';
import { payerOf } from './agent-payer.js';
import { failureClassOf } from './run-lists.repository.js';
import { RunNotices } from './run-notices.service.js';
import type { RunEntity } from './run.entity.js';
import { RunsRepository } from './runs.repository.js';

const RUN_CHANNEL = 'run';
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 10 * 60_000;

export type RunHooks = Pick<TurnDriver, 'emit'> & Pick<Background, 'onPostponed'>;

interface Setting {
  thread: ConversationEntity;
  run: RunEntity;
}

/** Gives a run its turn, and that turn to the engine. */
@Injectable()
export class Runner {
  constructor(
    private readonly database: Database,
    private readonly runs: RunsRepository,
    private readonly threads: ThreadsRepository,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly calls: ToolCallsRepository,
    private readonly turns: TurnsRepository,
    private readonly leases: RunLeases,
    private readonly agentRows: AgentsRepository,
    private readonly composer: InstructionComposer,
    private readonly briefings: Briefings,
    private readonly mandates: Mandates,
    private readonly budgets: Budgets,
    private readonly notices: RunNotices,
    private readonly engine: TurnEngine,
    private readonly closer: TurnCloser,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  /** Makes its turn, which is then queued. False if the thread or the agent has changed meanwhile. */
  async begin(run: RunEntity, agent: Agent): Promise<boolean> {
    const { id, conversationId, tenantId, agentId } = run;
    const turn: TurnIdentity = {
      id,
      kind: 'run',
      conversationId,
      tenantId,
      agentId,
      userMessageId: run.firstInputId,
      assistantMessageId: randomUUID(),
      actorId: agentActor(agentId, tenantId).id,
      agentVersion: agent.version,
      channel: RUN_CHANNEL,
      fence: 0,
    };
    const resumed = run.resumes === null ? null : await this.turns.find(run.resumes);
    const checkpoint = {
      ...(resumed?.checkpoint ?? newCheckpoint(this.settings.locales[0] ?? 'en')),
      lastEvent: 0,
      callsMade: 0,
    };
    const mayBegin = sql`${this.agentRows.isActive(agentId)} AND NOT ${this.turns.isOpenIn(conversationId)} AND ${this.runs.isStillWaiting(id)}`;
    const answer = {
      id: turn.assistantMessageId,
      conversationId,
      turnId: id,
      role: 'assistant',
      sequence: sql`(SELECT sequence FROM guard)`,
    } as const;
    const begun = await this.database.commit(
      this.threads.reserveAnswer(conversationId, agent.version, mayBegin),
      [
        this.runs.begin(id),
        this.leases.enqueue(turn, checkpoint, payerOf(agent, tenantId).limits.runs !== undefined),
        this.messages.insert(answer, { version: 1, parts: [] }),
      ],
    );
    return begun !== undefined;
  }

  /** Resolves once the turn runs here, or with nothing if it has moved on since it was read. */
  async take(
    open: OpenTurn,
    agent: Agent,
    hooks: RunHooks,
  ): Promise<{ ended: Promise<void> } | undefined> {
    const { id: runId, conversationId, tenantId } = open;
    const caller = {
      actor: agentActor(agent.id, tenantId),
      channel: RUN_CHANNEL,
      locale: open.checkpoint?.locale ?? 'en',
    };
    const instructions = this.composer.compose(agent, INITIAL_PREFERENCES, caller.locale, 'run');
    const details = {
      conversationId,
      runId,
      agentVersion: agent.version,
      instructions: instructions.record,
    };
    const type =
      open.fence === 0 ? 'RunStarted' : open.status === 'running' ? 'RunRecovered' : undefined;
    // Taken before anything else is read, so that no earlier owner can still change it.
    const taken = await this.database.commit<TurnEntity>(
      this.leases.take(open, this.agentRows.isActive(agent.id)),
      [
        this.conversations.touch(open, 'running'),
        ...(type ? [this.audit.event(type, originOf(caller, agent.id), details)] : []),
      ],
    );
    if (!taken?.checkpoint) return undefined;

    const { thread, run } = await this.settingOf(taken);
    const { history, transcript, parts } = await this.transcriptOf(run, taken.assistantMessageId);
    const facts = {
      subject: subjectOf(thread),
      runId,
      initiatorIds: run.initiatorIds,
      isUnattended: run.isUnattended,
    };
    const payer = payerOf(agent, tenantId);
    const driver: TurnDriver = {
      caller,
      agent,
      instructions,
      payer,
      emit: hooks.emit,
      history: transcript,
      thread: facts,
      brief: async () => {
        if (taken.isChargeDue) await this.charge(taken, payer);
        const initiatorOn = (about: ResolvedSubject) => this.delegatorOf(run, agent, about);
        return this.briefings.forThread(
          agent,
          thread,
          { facts, depth: run.depth, initiatorOn },
          history,
        );
      },
      background: {
        postponementOf: (end) => this.postponementOf(end, taken.failures),
        onPostponed: hooks.onPostponed,
        failureNotices: () => this.notices.ofFailure(run, facts.subject),
      },
    };
    const progress = {
      checkpoint: taken.checkpoint,
      parts,
      totals: totalsOf(taken),
      hasOutsideText: thread.hasOutsideText,
    };
    return { ended: this.runLeased(new Turn(taken, driver, progress)) };
  }

  async giveUp(turn: OpenTurn): Promise<void> {
    const { thread, run } = await this.settingOf(turn);
    const notices = await this.notices.ofFailure(run, subjectOf(thread));
    await this.closer.closeUnowned(turn, failed('assistant-internal-error'), { notices });
  }

  /** It commits with its mark, so a run is counted once, however many workers it takes. */
  private async charge(turn: TurnIdentity, payer: Payer): Promise<void> {
    const guard = this.budgets.chargeRun(payer, this.leases.isHeld(turn));
    if (!(await this.database.commit(guard, [this.leases.markCharged(turn)])))
      throw new TurnFailure('assistant-budget-exhausted');
  }

  private async runLeased(turn: Turn): Promise<void> {
    const renewal = setInterval(() => {
      this.leases.renew(turn.identity).then(
        (isOwned) => {
          if (!isOwned) turn.stop(CANCELLED);
        },
        (error: unknown) => logFailure('Renewing the lease of a run', error),
      );
    }, this.settings.limits.leaseDurationMs / 3);
    await this.engine.start(turn);
    clearInterval(renewal);
  }

  private async settingOf({ id, conversationId }: TurnIdentity): Promise<Setting> {
    const { thread, run } = await this.database.read({
      thread: this.conversations.readAny(conversationId),
      run: this.runs.read(sql`${id}`),
    });
    if (!thread || !run) throw new Error('The turn belongs to no run.');
    return { thread, run };
  }

  /** Its inputs come last, as one message, whatever was written in the thread between them. */
  private async transcriptOf(
    run: RunEntity,
    answerId: string,
  ): Promise<{ history: HistoryMessage[]; transcript: TranscriptEntry[]; parts: StoredPart[] }> {
    const { conversationId } = run;
    const window = this.messages.windowUpTo(
      conversationId,
      this.settings.limits.maxHistoryMessages - 1,
      sql`${answerId}`,
      this.runs.isHistoryFor(null),
    );
    const { history, calls, inputs, answer } = await this.database.read({
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
      inputs: this.messages.readInputs(conversationId, run.inputsOf, run.firstInputId),
      answer: this.messages.windowUpTo(conversationId, 1, sql`${answerId}`).history,
    });
    const asked = { role: 'user', text: inputs.map(inputText).join('\n\n') } as const;
    return {
      history,
      transcript: [...replay(history, calls, true), asked],
      parts: answer[0]?.content.parts ?? [],
    };
  }

  private async delegatorOf(
    { initiatorIds: [only, ...others], tenantId }: RunEntity,
    agent: Agent,
    about: ResolvedSubject,
  ): Promise<Actor | undefined> {
    if (!agent.run?.delegateFromInitiator || only === undefined || others.length > 0)
      return undefined;
    return this.mandates.findInitiator(agent, only, tenantId, about);
  }

  private postponementOf(
    { status, errorCode }: TurnEnd,
    failures: number,
  ): Postponement | undefined {
    if (errorCode === 'assistant-shutting-down') return { delayMs: 0, isFailure: false };
    const isTransient = status === 'failed' && failureClassOf(errorCode) === 'transient';
    if (!isTransient || failures + 1 >= this.settings.limits.maxRunAttempts) return undefined;
    return { delayMs: Math.min(FIRST_RETRY_MS * 5 ** failures, LONGEST_RETRY_MS), isFailure: true };
  }
}
