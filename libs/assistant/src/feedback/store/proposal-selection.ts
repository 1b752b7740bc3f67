import { PROPOSALS_VIEW } from '../../approvals/index.js';
import { OWN_SAY, type Period, visibleTo, within } from '../../governance/index.js';
import {
  type Actor,
  anyOf,
  type Condition,
  condition,
  ifGiven,
  not,
  oneOf,
} from '../../platform/index.js';
import type { FeedbackQuery } from '../../wire.js';
import { inScope } from './scope.js';

/** The proposals of one agent that an administrator asks about. */
export interface Selection extends Pick<FeedbackQuery, 'scopeKey' | 'toolId' | 'agentVersion'> {
  reader: Actor;
  agentId: string;
  period: Period;
}

/** Leaves out what was for one person to decide, in their own chat or over MCP. */
export const IS_NOT_PRIVATE = not(
  anyOf(
    PROPOSALS_VIEW.matches({ origin: oneOf(['chat', 'consultation']), mode: 'inline' }),
    condition`${PROPOSALS_VIEW.c.policy} ->> 'id' = ${OWN_SAY.id}`,
  ),
);

export const WAS_APPROVED = condition`${PROPOSALS_VIEW.c.status} IN ('approved', 'executing',
  'awaiting-application', 'executed', 'execution-failed', 'execution-unknown', 'resolved', 'stale')`;
export const WAS_REJECTED = PROPOSALS_VIEW.matches({ status: 'rejected' });

export function isSelected(selection: Selection): Condition {
  const { reader, agentId, period, scopeKey, toolId, agentVersion } = selection;
  return PROPOSALS_VIEW.matches(
    { agentId, toolId: ifGiven(toolId), agentVersion: ifGiven(agentVersion) },
    visibleTo(reader),
    within(PROPOSALS_VIEW.c.createdAt, period),
    inScope(scopeKey, PROPOSALS_VIEW.c),
  );
}
