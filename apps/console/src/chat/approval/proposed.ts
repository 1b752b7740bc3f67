import type { Approval, Part, PlanStep, ToolCallPart } from 'nest-assistant/client';

/** Calls and their approvals are one thing to a person, so they share one card. */
export interface Proposed {
  /** Of a plan, the first. */
  call: ToolCallPart;
  approval: Approval;
  /** What the agent proposed, when `approval` is an edit of it. */
  original?: Approval;
  /** Those of a plan's steps. */
  calls?: ToolCallPart[];
}

/** The card that stands in a call's place. It is `in-plan` for a call that an earlier card shows. */
export function proposedBy(call: ToolCallPart, parts: Part[]): Proposed | 'in-plan' | undefined {
  const approvals = parts.filter((part) => part.type === 'approval');
  const first = approvals.find((approval) => isAbout(approval, call));
  if (!first) return undefined;
  if (first.invocationId !== call.invocationId) return 'in-plan';
  // A plan that has lost its first step goes by the id of the next.
  const approval = approvals.findLast((revision) => isAbout(first, revision)) ?? first;
  return {
    call,
    approval,
    original: approval === first ? undefined : first,
    calls: parts.filter((part) => part.type === 'tool-call').filter((each) => isAbout(first, each)),
  };
}

function isAbout(approval: Approval, { invocationId }: { invocationId: string }): boolean {
  return (approval.steps ?? [approval]).some((each) => each.invocationId === invocationId);
}

/** A step that stays is shown as it was previewed again, since it may have built on one that is left out. */
export function withLeftOut(kept: PlanStep[], all = kept): PlanStep[] {
  return all.map((step) => kept.find((each) => each.invocationId === step.invocationId) ?? step);
}
