import type { Instructions } from '../../agents/index.js';
import type { ContentPart } from '../../models/index.js';
import type { Actor } from '../../platform/index.js';
import type { CatalogTool, Mandate } from '../../tools/index.js';
import type { Outcomes } from './history.js';
import type { Screen } from './screen.js';

export interface TurnContext {
  actor: Actor;
  agentId: string;
  conversationId: string;
  locale: string;
  signal: AbortSignal;
}

/**
 * What the model is given in every step of one turn, also after a pause. Providers cache a prompt's
 * start, and some bind signed reasoning to it. A stored format.
 */
export interface FrozenContext {
  version: 1;
  instructions: Instructions;
  standing: string[];
  blocks: string[];
  /** Those of the first step. Only a search adds to them. */
  toolIds: string[];
  /** Only in a turn that can search for tools: what its conversation had found before it. */
  foundToolIds?: readonly string[];
  summary: { text: string; coversBefore: number } | null;
  unsettled: Outcomes;
  // The rest changes only when the prompt does not fit.
  windowStart: number;
  /** The most that one message of the window may take. */
  messageTokens?: number;
  /** The most that one block, step or result may take, or a run's inputs together. */
  pieceTokens?: number;
  /** The most images that are shown of the window, and of the turn's results. */
  maxImages?: number;
  /** `windowStart`, if a provider has refused the history before it as too long. */
  overflowStart?: number;
}

/** What a contributor can see before a step of the model. */
export interface ContextRequest {
  turn: TurnContext;
  channel: string;
  /** The message that the turn answers. */
  message: readonly ContentPart[];
  screen: Screen | null;
  mandate: Mandate;
  /** Only if the mandate has more tools than the model is sent: those that a search may find. */
  searchable?: readonly CatalogTool[];
  /** `null` before the turn's first step. */
  frozen: FrozenContext | null;
}

/** Only the first step's blocks count. */
export interface Contribution {
  /** For the system prompt. A change to them costs the cache of the whole history. */
  standing?: readonly string[];
  /** Marked data that may differ in each turn. It goes with the turn's message. */
  blocks?: readonly string[];
  /** To offer to the model, unless it has to search. The invoker refuses a call of one that the mandate does not have. */
  tools?: readonly CatalogTool[];
}

/** Asked before each step of the model. */
export type ContextContributor = (request: ContextRequest) => Contribution | Promise<Contribution>;

/** What an agent may do in a turn, and where its context comes from. */
export interface Briefing {
  mandate: Mandate;
  /** In the order of the prompt. */
  contributors: readonly ContextContributor[];
}
