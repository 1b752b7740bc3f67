import type { Agent } from '../agents/agent.js';
import type { Caller } from '../core/actor.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import type { ToolOutcome } from '../tools/calls/tool-outcome.js';
import type { StoredProposal } from './proposal.entity.js';
import type { FoundProposal } from './proposals.repository.js';

/** A proposal before someone who is among its deciders. */
export interface Case {
  caller: Caller;
  agent: Agent;
  proposal: FoundProposal;
  call: ToolCall;
}

/** What a decision comes to, once its change is committed. */
export interface Verdict {
  /** As it is to run, if it is. */
  call: ToolCall;
  /** Still pending when it needs more votes, or other people's. */
  proposal: StoredProposal;
  /** The proposal that an edit replaced. */
  superseded?: StoredProposal;
  /** Why the call does not run: it was rejected, or left to others. */
  rejection?: ToolOutcome;
}
