// What the actions of a person's page are to a turn.
import type { Actor } from '../platform/index.js';
import { type Mandate, pageTool, type ToolCatalog } from '../tools/index.js';
import type { ActionRequest } from '../wire.js';
import type { Briefing } from './prompt/context.js';
import type { AwaitedAction } from './store/tables.js';
import type { OpenTurn } from './store/turns.repository.js';
import type { Turn } from './turn.js';

/** A page has this long to claim an action, and as long again to answer it. */
export const PAGE_WAIT_MS = 60_000;

/** Adds the page's actions, as the person's own. The agent may have lost one during a pause. */
export function withPageActions(turn: Turn, briefing: Briefing, catalog: ToolCatalog): Briefing {
  const { agent, caller, thread } = turn.driver;
  const allowed = turn.checkpoint.page?.actions.filter(({ name }) =>
    agent.pageActions?.includes(name),
  );
  if (!allowed?.length) return briefing;
  const tools = allowed.map((action) => pageTool(action, catalog));
  const { authorities, offered } = briefing.mandate;
  const mandate: Mandate = {
    ...briefing.mandate,
    // The last authority has to stay the last, since the search for tools joins that one.
    authorities: [{ source: thread && 'initiator', actor: caller.actor, tools }, ...authorities],
    offered: [...offered, ...tools],
  };
  return { ...briefing, mandate };
}

export function toActionRequest(action: AwaitedAction, expiresAt: Date): ActionRequest {
  return { ...action, expiresAt: expiresAt.toISOString() };
}

/** What an open turn waits for, if it is the actor's and waits for their page. */
export function pendingActionOf(
  open: OpenTurn | undefined,
  actor: Actor,
): ActionRequest | undefined {
  if (open?.status !== 'waiting-for-page' || open.actorId !== actor.id) return undefined;
  const action = open.checkpoint?.action;
  return action && open.deadlineAt ? toActionRequest(action, open.deadlineAt) : undefined;
}
