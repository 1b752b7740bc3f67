import type { Agent, Instructions } from '../agents/index.js';
import type { StoredPart } from '../conversations/index.js';
import type { Payer } from '../governance/index.js';
import type { ModelStep, RequestedCall, ToolOffer } from '../models/index.js';
import { type Caller, LOST_RACE, type LostRace, tenantKey } from '../platform/index.js';
import {
  BUDGET_EXHAUSTED,
  LIMIT_REACHED,
  type ThreadFacts,
  type ToolOutcome,
} from '../tools/index.js';
import type { TurnErrorCode, TurnEvent, TurnEventData } from '../wire.js';
import type { Journal, OpenCall } from './journal.js';
import { memoriesIn } from './prompt/blocks.js';
import type { Briefing, Contribution, FrozenContext } from './prompt/context.js';
import { Fitting } from './prompt/fitting.js';
import { changeBlocks, type History, type KeptChange } from './prompt/history.js';
import type { Screen } from './prompt/screen.js';
import { startWithin } from './prompt/window.js';
import type { Shortlist } from './search/shortlist.js';
import type { Checkpoint, TurnEnd, TurnIdentity, TurnTotals } from './store/tables.js';

/** Ends a turn as failed, for a reason that is no fault of the library's. */
export class TurnFailure extends Error {
  constructor(readonly code: TurnErrorCode) {
    super(code);
  }
}

/** What a chat, a run, a consultation or a replay gives the engine for one turn. */
export interface TurnDriver {
  caller: Caller;
  agent: Agent;
  instructions: Instructions;
  history: History;
  /** What earlier turns of the conversation have found by searching for tools. */
  foundToolIds?: readonly string[] | null;
  /** After a retry or an edit: what `turn.started` says has left the transcript. */
  replaced?: TurnEventData['turn.started']['replaced'];
  /** After a retry or an edit: what the earlier answers to its request have changed. */
  keptChanges?: readonly KeptChange[];
  thread: ThreadFacts | null;
  payer: Payer;
  /** Nobody waits for it, so it leaves half of what the budget has left to those who do. */
  isBackground?: boolean;
  openJournal(turn: Turn): Journal;
  /** In place of the configured limits of a turn. */
  limits?: { maxToolCalls: number; timeoutMs: number };
  /** Asked once the turn runs, so that a fault in it is recorded as the turn's end. */
  brief(): Promise<Briefing>;
  /** Must not throw or block. `toolId` comes with an event about a call. */
  emit(event: TurnEvent, toolId?: string): void;
  /** After the turn's final event, if it has completed. Must not throw or block. */
  onCompleted?(turn: Turn): void;
  /** Cancels the turn. */
  signal?: AbortSignal;
}

export type TurnListener = Pick<TurnDriver, 'emit' | 'signal'>;

export const CANCELLED: TurnEnd = { status: 'cancelled', errorCode: null };

export const AGENT_STOPPED: TurnEnd = { status: 'cancelled', errorCode: 'assistant-agent-stopped' };

export function failed(errorCode: TurnErrorCode): TurnEnd {
  return { status: 'failed', errorCode };
}

export function newCheckpoint(locale: string, screen: Screen | null = null): Checkpoint {
  return { version: 1, locale, screen, entries: [], refusals: {} };
}

/** A turn that begins now, of the driver's caller and agent. */
export function newTurn(
  ids: Omit<TurnIdentity, 'tenantId' | 'actorId' | 'agentId' | 'agentVersion' | 'channel'>,
  driver: TurnDriver,
  hasOutsideText: boolean,
  screen?: Screen | null,
): Turn {
  const { actor, channel, locale } = driver.caller;
  const { id: agentId, version: agentVersion } = driver.agent;
  return new Turn(
    { ...ids, tenantId: tenantKey(actor), actorId: actor.id, agentId, agentVersion, channel },
    driver,
    {
      checkpoint: newCheckpoint(locale, screen),
      context: null,
      parts: [],
      totals: { inputTokens: 0, outputTokens: 0, toolCalls: 0, cost: 0 },
      hasOutsideText,
    },
  );
}

/** For a consultation, a replay or a summary, which has no row in the table of turns. */
export function unstoredTurn(
  id: string,
  threadId: string,
  driver: TurnDriver,
  hasOutsideText = false,
): Turn {
  const ids = { id, conversationId: threadId, userMessageId: id, assistantMessageId: id };
  return newTurn({ ...ids, kind: 'thread', fence: 0 }, driver, hasOutsideText);
}

export function totalsOf({ inputTokens, outputTokens, toolCalls, cost }: TurnTotals): TurnTotals {
  return { inputTokens, outputTokens, toolCalls, cost };
}

function freeze(
  { driver, shortlist }: Turn,
  given: Contribution[],
  tools: ToolOffer[],
): FrozenContext {
  const { agent, instructions, history, keptChanges = [] } = driver;
  const { summary, maxMessages = Infinity } = history.stored ?? {};
  const isUsed = summary?.text && agent.summarize !== false;
  const windowStart = startWithin(history, summary?.windowStart ?? 0, {
    messages: maxMessages - 1,
  });
  // The model must know these however far the window has moved, and a summary has no arguments.
  const unseenChanges = keptChanges.filter(({ sequence }) => sequence < windowStart);
  return {
    version: 1,
    instructions,
    standing: given.flatMap(({ standing = [] }) => standing),
    blocks: [
      ...given.flatMap(({ blocks = [] }) => blocks),
      ...changeBlocks(unseenChanges, 'They were made before any that are listed above.'),
    ],
    toolIds: tools.map(({ toolId }) => toolId),
    foundToolIds: shortlist?.earlierIds,
    summary: isUsed ? { text: summary.text ?? '', coversBefore: summary.coversBefore } : null,
    unsettled: history.unsettled ?? {},
    windowStart,
  };
}

/** A turn while this process runs it: from its start or a decision, to its end or a pause. */
export class Turn {
  readonly checkpoint: Checkpoint;
  readonly journal: Journal;
  readonly parts: StoredPart[];
  readonly totals: TurnTotals;
  hasOutsideText: boolean;
  /** The number of the last event, counted across pauses. */
  sequence: number;
  /** Its final event has been sent. */
  hasEnded = false;
  /** Its last event was `message.thinking`. */
  isThinking = false;
  /** Passes each event on to the conversation's watchers, after the driver has had it. */
  onEvent?: TurnDriver['emit'];
  /** `null` until it has been gathered. */
  context: FrozenContext | null;
  /** Of the model's last step. */
  fitting?: Fitting;
  /** Only if it has more tools than the model is sent. */
  shortlist?: Shortlist;

  /** How many calls the model has made since the start or the last decision. */
  callsMade: number;
  /** Set once a call was refused for want of allowance or budget. The model then has to answer. */
  outOfCalls: TurnErrorCode | null = null;
  /** The first reason that the turn was given to stop. */
  stoppedAs?: TurnEnd;
  /** Taken before the database sets its deadline, so that the owner's timer fires first. */
  readonly startedAt = performance.now();
  private readonly stopping = new AbortController();

  constructor(
    readonly identity: TurnIdentity,
    readonly driver: TurnDriver,
    progress: Pick<Turn, 'checkpoint' | 'context' | 'parts' | 'totals' | 'hasOutsideText'>,
  ) {
    this.checkpoint = progress.checkpoint;
    this.context = progress.context;
    this.callsMade = progress.checkpoint.callsMade ?? 0;
    this.sequence = progress.checkpoint.lastEvent ?? 0;
    this.parts = progress.parts;
    this.totals = progress.totals;
    this.hasOutsideText = progress.hasOutsideText;
    this.journal = driver.openJournal(this);
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** The facts from the person's other chats that the model is given. They must not leave unapproved. */
  get memories(): string[] {
    return memoriesIn(this.context?.blocks ?? []);
  }

  get answerText(): string {
    return this.parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  }

  get lastStep(): ModelStep | undefined {
    return this.checkpoint.entries.findLast((entry) => entry.role === 'step');
  }

  /** All the calls of the model's last step. */
  get lastCalls(): OpenCall[] {
    return this.lastStep?.calls.map((call, place) => ({ ...call, place })) ?? [];
  }

  /** The calls of the model's last step that have no result yet. Results are added in order. */
  get openCalls(): OpenCall[] {
    const { entries } = this.checkpoint;
    const stepAt = entries.findLastIndex(({ role }) => role === 'step');
    return this.lastCalls.slice(entries.length - 1 - stepAt);
  }

  addStep(step: ModelStep): void {
    this.checkpoint.entries.push(step);
    delete this.checkpoint.invocationIds;
  }

  /** Asks the contributors what the model is to be given for its next step. */
  async gatherContext({ mandate, contributors }: Briefing): Promise<Fitting> {
    const { driver, signal, shortlist, context: frozen } = this;
    const { agentId, conversationId } = this.identity;
    const { locale, screen, entries } = this.checkpoint;
    const turn = { actor: driver.caller.actor, agentId, conversationId, locale, signal };
    const message = driver.history.asked;
    const { channel } = driver.caller;
    const request = {
      turn,
      channel,
      message,
      screen,
      mandate,
      searchable: shortlist?.searchable,
      frozen,
    };
    const given: Contribution[] = [];
    for (const contribute of contributors) given.push(await contribute(request));
    const offered = shortlist?.offered ?? given.flatMap(({ tools = [] }) => tools);
    const tools = offered.map(({ offer }) => offer);
    this.context ??= freeze(this, given, tools);
    this.fitting = new Fitting(this.context, driver.history, entries, tools);
    return this.fitting;
  }

  /** Gives the refusal for a call past the allowance. Refused calls count too, or a model could keep making them for ever. */
  countCall(request: RequestedCall, maxCalls: number): ToolOutcome | undefined {
    if (!this.takeSearch(request, maxCalls)) this.callsMade += 1;
    if (this.outOfCalls === 'assistant-budget-exhausted') return BUDGET_EXHAUSTED;
    if (this.callsMade > maxCalls) {
      this.outOfCalls ??= 'assistant-tool-call-limit-reached';
      return LIMIT_REACHED;
    }
    this.totals.toolCalls += 1;
    return undefined;
  }

  stop(end: TurnEnd): void {
    this.stoppedAs ??= end;
    this.stopping.abort();
  }

  emit(event: TurnEvent, toolId?: string): void {
    this.sequence += 1;
    this.hasEnded = event.type === 'turn.completed' || event.type === 'error';
    this.isThinking = event.type === 'message.thinking';
    this.driver.emit(event, toolId);
    this.onEvent?.(event, toolId);
  }

  /**
   * For events that may only be sent once something is stored. `commit` is given the number of the
   * last of them, from which the turn counts on when it is resumed. False if it lost its race.
   */
  async commitAndEmit<Result extends { outcome: string }>(
    commit: (lastEvent: number) => Promise<Result | LostRace>,
    events: readonly ((result: Result) => TurnEvent)[],
  ): Promise<boolean> {
    const result = await commit(this.sequence + events.length);
    if (result === LOST_RACE) return false;
    for (const eventOf of events) this.emit(eventOf(result as Result));
    return true;
  }

  say(text: string): void {
    const last = this.parts.at(-1);
    if (last?.type === 'text') last.text += text;
    else this.parts.push({ type: 'text', text });
    this.emit({
      type: 'message.delta',
      data: { messageId: this.identity.assistantMessageId, text },
    });
  }

  /** Each call may need a search first, so searches have an allowance of the same size. Further ones count as calls. */
  private takeSearch(request: RequestedCall, maxCalls: number): boolean {
    const { searchesMade = 0 } = this.checkpoint;
    if (!this.shortlist?.isSearch(request) || searchesMade >= maxCalls) return false;
    this.checkpoint.searchesMade = searchesMade + 1;
    return true;
  }
}
