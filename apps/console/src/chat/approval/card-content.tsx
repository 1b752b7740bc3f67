import { ChevronRight, Undo2 } from 'lucide-react';
import type { Presentation } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useTexts } from '../../i18n/texts';
import { MemoryButton } from '../memory/memory-button';
import { memoryChangeOf } from '../memory/memory-change';
import { Preview } from '../preview';
import { exactArguments, needsArguments, PresentedFields } from './card-parts';
import { ChangeTable } from './change-table';
import { PlanSteps } from './plan-steps';
import { type Proposed, withLeftOut } from './proposed';
import '../card-note.css';

interface Props extends Pick<Proposed, 'approval'>, Partial<Omit<Proposed, 'approval'>> {
  presentation: Presentation;
  canDecide: boolean;
  /** What has become of it. */
  children: ReactNode;
}

/** What a proposal would do, as every card shows it. */
export function CardContent({ approval, presentation, canDecide, children, ...inChat }: Props) {
  const texts = useTexts();
  const { call, calls, original } = inChat;
  const { steps, status, undoOf, isUndoable } = approval;
  const isPending = status === 'pending';
  const isMemory = !steps && memoryChangeOf(approval) !== undefined;
  const canSkip = canDecide && !undoOf && (steps?.length ?? 0) > 1;
  return (
    <>
      <p className="approval-summary">
        <bdi>{presentation.summary}</bdi> {canSkip && texts.plan.skipHint}
      </p>
      <PresentedFields fields={presentation.fields} />
      {steps ? (
        <PlanSteps
          plan={approval}
          steps={withLeftOut(steps, original?.steps)}
          {...{ calls, canSkip }}
        />
      ) : (
        <ChangeTable {...approval} isMade={status === 'executed'} />
      )}
      {children}
      {isMemory && (
        <div className="card-note">
          <MemoryButton className="link-button">{texts.memory.open}</MemoryButton>
        </div>
      )}
      {isPending && !undoOf && !isMemory && (
        <p className="card-note">
          {isUndoable && <Undo2 />}
          {isUndoable ? texts.undo.possible : texts.undo.impossible}
        </p>
      )}
      {!steps && !undoOf && !isMemory && (
        <details className="approval-details" open={isPending && needsArguments(approval)}>
          <summary>
            {texts.approval.details}
            <ChevronRight className="chevron" />
          </summary>
          <div>
            <Preview label={texts.tool.arguments} json={exactArguments(approval)} />
            {original && (
              <Preview label={texts.approval.original} json={exactArguments(original)} />
            )}
            {call?.resultPreview && <Preview label={texts.tool.result} json={call.resultPreview} />}
            <code className="tool-id">{approval.toolId}</code>
          </div>
        </details>
      )}
    </>
  );
}
