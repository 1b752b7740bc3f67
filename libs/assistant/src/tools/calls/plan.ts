// A plan is proposed, approved, leased and run as one call of its own. Each of its steps is a call too,
// which starts and ends together with that one.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type CatalogTool, displayNameOf } from '../catalog/tool-source.js';
import { type Classification, defineTool } from '../definition/tool-definition.js';
import type { Preview } from '../previews/preview.js';
import type { ToolCall } from '../store/tables.js';
import type { Admitted, Step } from './call-site.js';
import { proposalHashOf } from './call-views.js';
import { outcome, type ToolOutcome } from './tool-outcome.js';

export const PLAN_TOOL_ID = 'assistant.plan';
export const MAX_PLAN_STEPS = 100;

/** No model is offered it. Its arguments are a stored format. */
export const planTool = defineTool({
  id: PLAN_TOOL_ID,
  displayName: 'Plan',
  description: 'Makes several changes, all or none.',
  input: z.object({ steps: z.array(z.object({ id: z.string(), hash: z.string() })) }),
  effect: 'mutation',
  execution: 'transactional',
});

export const SKIPPED = outcome(
  'rejected',
  'assistant-approval-rejected',
  'The person left this step out of the plan, so it was not run. Do not repeat it.',
);

export const ANOTHER_STEP_FAILED = outcome(
  'not-executed',
  'ai-tool-failed',
  'Not proposed: another step of this plan was refused, and a plan is made whole or not at all.',
);

export const NO_COMMON_APPROVER = outcome(
  'not-executed',
  'ai-tool-not-authorized',
  'Not proposed: these changes are on several objects, and too few people may approve on all of them. ' +
    'If they need not be made together, ask for those of one object at a time.',
);

const FROM_LEAST_SECRET: Classification[] = ['public', 'internal', 'confidential', 'restricted'];

export function isPlan({ toolId }: Pick<ToolCall, 'toolId'>): boolean {
  return toolId === PLAN_TOOL_ID;
}

/** Whether a call of this tool can be a step. */
export function isPlannable(tool: CatalogTool | undefined): tool is CatalogTool {
  return tool?.execution === 'transactional' && !tool.isOwn && !tool.executeInApplication;
}

export function stepsNamedBy(plan: Pick<ToolCall, 'arguments'>): { id: string; hash: string }[] {
  return (JSON.parse(plan.arguments) as z.output<typeof planTool.input>).steps;
}

/** The hash of a plan's call covers these, and so the tool and the arguments of every step. */
function argumentsOfPlan(steps: readonly ToolCall[]): string {
  return JSON.stringify({ steps: steps.map((step) => ({ id: step.id, hash: hashOfStep(step) })) });
}

/** A step's preview is the plan's to keep, since it changes when an earlier step is left out. */
export function hashOfStep(step: ToolCall): string {
  return proposalHashOf({ ...step, preview: null });
}

export function previewOfPlan(steps: readonly ToolCall[]): Preview | null {
  const binding = Object.fromEntries(steps.map(({ id, preview }) => [id, preview]));
  const subjects = steps.flatMap(({ preview }) => preview?.subjects ?? []);
  return steps.some(({ preview }) => preview)
    ? {
        changes: [],
        omitted: 0,
        binding: binding as Preview['binding'],
        ...(subjects.length > 0 && { subjects }),
      }
    : null;
}

/** The step, with the preview that `plan` keeps for it. */
export function asStepOf(plan: ToolCall, step: ToolCall): ToolCall {
  const previews = plan.preview?.binding as Record<string, Preview | null> | undefined;
  return { ...step, approvalId: plan.approvalId, preview: previews?.[step.id] ?? null };
}

/** Makes a plan of calls that are admitted with one actor's rights, and are not on record yet. */
export function newPlan(given: readonly [Step, ...Step[]], tool: CatalogTool): Step {
  const [id, approvalId] = [randomUUID(), randomUUID()];
  const steps = given.map(({ call, admitted }) => ({
    admitted,
    call: { ...call, planId: id, approvalId, status: 'awaiting-approval' as const },
  }));
  const calls = steps.map(({ call }) => call);
  const classification = FROM_LEAST_SECRET.findLast((level) =>
    calls.some((step) => step.classification === level),
  );
  const first = given[0].call;
  const call: ToolCall = {
    ...first,
    id,
    approvalId,
    toolId: tool.id,
    toolVersion: tool.version,
    displayName: displayNameOf(tool, first.locale),
    classification: classification ?? first.classification,
    arguments: argumentsOfPlan(calls),
    subject: null,
  };
  return { call, admitted: admittedPlan(call.arguments, steps, tool) };
}

/** It is about a subject only if all of its steps are about the same one. `steps` must not be empty. */
export function admittedPlan(json: string, steps: Step[], tool: CatalogTool): Admitted {
  const [{ admitted: first }] = steps as [Step];
  const { subject, setting, request } = first;
  const isShared = steps.every(
    ({ admitted }) =>
      admitted.subject?.type === subject?.type && admitted.subject?.id === subject?.id,
  );
  return {
    verdict: 'admitted',
    tool,
    json,
    input: JSON.parse(json),
    subject: isShared ? subject : undefined,
    setting: { ...setting, target: isShared ? setting.target : undefined },
    request,
    steps,
  };
}

/** A plan ends as its steps at fault do, and its other steps end as `others`. */
export function failedAt(
  steps: readonly Step[],
  isAtFault: (at: number) => boolean,
  failure: ToolOutcome,
  others: ToolOutcome = ANOTHER_STEP_FAILED,
): ToolOutcome {
  const each = steps.map(({ call }, at) => [call.id, isAtFault(at) ? failure : others] as const);
  return { ...failure, steps: Object.fromEntries(each) };
}

/** The calls that make up the change: a plan's steps, or the call itself. */
export function stepsOf(call: ToolCall, admitted: Admitted): Step[] {
  return admitted.steps ?? [{ call, admitted }];
}
