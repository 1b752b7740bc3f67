import type { Agent } from '../agents/agent.js';
import type { Seat } from '../threads/conversation-access.service.js';
import type { Asking } from '../turns/consultant.js';
import type { KnownConsultation } from './configuration/known-consultations.service.js';

/** A call that has found its agent and its subject. */
export interface Addressed extends Asking {
  agent: Agent;
  consultation: KnownConsultation;
  seat: Seat;
  text: string;
}

/** Whoever stands behind the asker counts too, so that no one gets around four eyes through an agent. */
export function initiatorsOf({ caller, call }: Asking): string[] {
  return [...new Set([caller.actor.id, ...(call.thread?.initiatorIds ?? [])])];
}
