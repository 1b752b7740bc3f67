import { ChevronRight } from 'lucide-react';
import type {
  Approval,
  ApprovalStatus,
  PlanStep,
  ToolCallPart,
  ToolCallStatus,
} from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { Preview } from '../preview';
import { takeFocus } from '../take-focus';
import { listArguments } from './argument-labels';
import { PresentedFields } from './card-parts';
import { ChangeTable } from './change-table';
import { useSkippedSteps } from './use-skipped-steps';
import './plan-steps.css';

const FIRST_STEPS = 8;

/** Steps run all or none, so without their calls at hand the plan's status tells of each. */
const STEP_STATUSES: Partial<Record<ApprovalStatus, ToolCallStatus>> = {
  executed: 'succeeded',
  'execution-failed': 'not-executed',
  stale: 'not-executed',
};

const TONES: Partial<Record<ToolCallStatus, string>> = {
  succeeded: 'success',
  failed: 'danger',
  unknown: 'danger',
};

interface Props {
  plan: Approval;
  /** With those that an edit has left out. */
  steps: PlanStep[];
  calls?: ToolCallPart[];
  canSkip: boolean;
}

export function PlanSteps({ plan, steps, calls, canSkip }: Props) {
  const texts = useTexts().plan;
  const { skipped, toggle } = useSkippedSteps(plan);
  /** The first step that came into sight by unfolding, which takes over the focus from the button. */
  const [unfoldedAt, setUnfoldedAt] = useState<number>();
  const kept = new Set(plan.steps?.map(({ invocationId }) => invocationId));
  const rows = steps.map((step, index) => {
    const { invocationId: id } = step;
    const call = calls?.find(({ invocationId }) => invocationId === id);
    const status = STEP_STATUSES[plan.status] && (call?.status ?? STEP_STATUSES[plan.status]);
    const isLeftOut = !kept.has(id) || (canSkip && skipped.includes(id));
    return { step, index, call, status, isLeftOut };
  });
  // What sets a step apart from the others is never folded away.
  const folded = rows.filter(
    ({ index, status, isLeftOut }) => index >= FIRST_STEPS && !isLeftOut && status !== 'failed',
  );
  const [isLong] = useState(steps.length > FIRST_STEPS + 2);
  const isFolded = isLong && unfoldedAt === undefined && folded.length > 0;

  return (
    <>
      {isLong && <p className="plan-kinds">{countKinds(plan.steps ?? [])}</p>}
      <ol className="plan-steps">
        {rows
          .filter((row) => !isFolded || !folded.includes(row))
          .map((row) => (
            <Step
              key={row.step.invocationId}
              {...row}
              takesFocus={row.index === unfoldedAt}
              onToggle={canSkip ? () => toggle(row.step.invocationId) : undefined}
            />
          ))}
      </ol>
      {isFolded && (
        <button
          type="button"
          className="button small"
          data-unfolds
          onClick={() => setUnfoldedAt(folded[0]?.index)}
        >
          {texts.showAll(steps.length)}
        </button>
      )}
      {canSkip && skipped.length === steps.length && (
        <p className="field-note invalid" role="alert">
          {texts.noneKept}
        </p>
      )}
    </>
  );
}

interface StepProps {
  step: PlanStep;
  index: number;
  call?: ToolCallPart;
  status?: ToolCallStatus;
  isLeftOut: boolean;
  takesFocus: boolean;
  onToggle?: () => void;
}

function Step({ step, index, call, status, isLeftOut, takesFocus, onToggle }: StepProps) {
  const texts = useTexts();
  const { presentation, changes } = step;
  const presented = presentation?.fields ?? [];
  const fields = presented.length > 0 ? presented : listArguments(step.arguments ?? {});
  // Changes with their values say what the card's fields say, and more.
  const hasValues = changes?.some((change) => change.fields.length > 0);
  const name = nameOf(step);
  const label = [name, presentation?.summary].filter(Boolean).join(' · ');
  return (
    <li value={index + 1} data-left-out={isLeftOut || undefined}>
      {onToggle ? (
        <label className="step-mark">
          <input
            type="checkbox"
            aria-label={texts.plan.step(index + 1, label)}
            checked={!isLeftOut}
            onChange={onToggle}
          />
        </label>
      ) : (
        <span className="step-mark">{index + 1}</span>
      )}
      <details open={onToggle && presentation?.isPartial}>
        <summary ref={takesFocus ? takeFocus : undefined}>
          <span>
            <strong>
              <bdi>{name}</bdi>
            </strong>{' '}
            <bdi>{presentation?.summary}</bdi>
          </span>
          <ChevronRight className="chevron" />
          {isLeftOut && <span className="badge">{texts.plan.leftOut}</span>}
          {!isLeftOut && status && (
            <span className="badge" data-tone={TONES[status]}>
              {texts.tool.status[status]}
            </span>
          )}
        </summary>
        <div>
          {hasValues && <PresentedFields fields={fields} />}
          <Preview
            label={texts.tool.arguments}
            json={step.arguments ? JSON.stringify(step.arguments) : '[redacted]'}
          />
          {call?.resultPreview && <Preview label={texts.tool.result} json={call.resultPreview} />}
          <code className="tool-id">{step.toolId}</code>
        </div>
      </details>
      {!hasValues && <PresentedFields fields={fields} />}
      <ChangeTable {...step} isMade={!isLeftOut && status === 'succeeded'} />
    </li>
  );
}

function nameOf({ presentation, displayName }: PlanStep): string {
  return presentation?.toolDisplayName ?? displayName;
}

/** One odd step among a hundred must show without unfolding them. */
export function countKinds(steps: PlanStep[]): string {
  const names = steps.map(nameOf);
  return [...new Set(names)]
    .map((name) => `${names.filter((each) => each === name).length} × ${name}`)
    .join(' · ');
}
