import type { Approval, Decision } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { useDraft } from '../state/use-draft';
import { editDraftKey } from './decision-drafts';

/** The steps that this person means to leave out. They are a plan's unsent edit, and kept as one. */
export function useSkippedSteps({ approvalId, steps }: Approval) {
  const [draft, setDraft] = useDraft(editDraftKey(approvalId));
  const skipped = steps && draft ? draft.split(' ') : [];
  const toggle = (id: string) =>
    setDraft(
      (skipped.includes(id) ? skipped.filter((each) => each !== id) : [...skipped, id]).join(' '),
    );
  return { skipped, toggle };
}

/** What the Approve button says and sends. There is no `decision` while every step is left out. */
export function useApproveButton(approval: Approval): { label: string; decision?: Decision } {
  const texts = useTexts();
  const { skipped } = useSkippedSteps(approval);
  const { steps, undoOf } = approval;
  if (undoOf || !steps) {
    const label = undoOf ? texts.undo.approve : texts.approval.approve;
    return { label, decision: { decision: 'approve' } };
  }
  const kept = steps.length - skipped.length;
  const skip = skipped.length > 0 ? skipped : undefined;
  return {
    label: skip ? texts.plan.approve(kept, steps.length) : texts.plan.approveAll(kept),
    decision: kept > 0 ? { decision: 'approve', skip } : undefined,
  };
}
