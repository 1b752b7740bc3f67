import { useMutation } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import type { Approval, Decision } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { ErrorNotice } from '../../ui/error-notice';
import { useGestureGuard } from '../../ui/gesture-guard';
import { isEditable } from './card-parts';
import { EditForm } from './edit-form';
import { Expiry } from '../expiry';
import { takeFocus } from '../take-focus';
import { ReasonForm } from './reason-form';
import { forgetDecisionDrafts, reasonDraftKey } from './decision-drafts';
import { useDecisionForm } from './use-decision-form';
import { useApproveButton } from './use-skipped-steps';
import { useChatStore } from '../state/chat-context';
import { CalmNotice } from '../../ui/calm-notice';

type Form = 'edit' | 'reject';

interface Props {
  approval: Approval;
  onDecide: (decision: Decision) => Promise<void>;
}

export function DecisionPanel({ approval, onDecide }: Props) {
  const { approval: texts, errors } = useTexts();
  const { drafts } = useChatStore();
  const { mutate, reset, error, status } = useMutation({
    mutationFn: onDecide,
    onSuccess: () => forgetDecisionDrafts(drafts, approval.approvalId),
  });
  // An accepted decision stays pending here until the stream says what became of the proposal.
  const isPending = status === 'pending' || status === 'success';

  const isOver = approval.status !== 'pending';
  const proposed = approval.arguments;
  const { openForm, cancelledForm, isRestored, show } = useDecisionForm<Form>(
    approval.approvalId,
    !isOver && isEditable(approval),
    { isPending, reset },
  );
  const { isHeld, admit } = useGestureGuard(isOver ? undefined : approval.approvalId);
  const approve = useApproveButton(approval);
  const hasExpired = approval.status === 'expired';
  // A form stays open when something else settles the proposal, so that what was typed can still be read.
  if (isOver && (!openForm || isPending)) {
    // The end of its message already explains an expiry.
    if (hasExpired) return null;
    // Says why a decision came too late, after the card has caught up with what happened.
    return (
      error && (
        <div className="decision">
          <ErrorNotice error={error} />
        </div>
      )
    );
  }

  const form = {
    isPending: isPending || isOver,
    error: isOver ? null : error,
    onCancel: () => show(undefined),
  };
  const decider = (decision: Decision | undefined) => ({
    'aria-disabled': isPending || isHeld || !decision,
    onClick: () => {
      if (decision && admit() && !isPending) mutate(decision);
    },
  });
  const opener = (name: Form) => (
    <button
      type="button"
      className="button"
      aria-disabled={isPending}
      ref={cancelledForm === name ? takeFocus : undefined}
      onClick={() => show(name)}
    >
      {texts[name]}
    </button>
  );

  return (
    <div className="decision">
      {isOver && (
        <CalmNotice>
          {errors[hasExpired ? 'assistant-approval-expired' : 'assistant-approval-not-pending']}
        </CalmNotice>
      )}
      {openForm === 'edit' && proposed && (
        <EditForm
          {...form}
          approvalId={approval.approvalId}
          proposed={proposed}
          takesFocus={!isRestored}
          onApprove={(edited) => mutate({ decision: 'approve', arguments: edited })}
        />
      )}
      {openForm === 'reject' && (
        <ReasonForm
          {...form}
          draftKey={reasonDraftKey(approval.approvalId)}
          label={texts.reason}
          hint={texts.reasonHint}
          submitLabel={texts.confirmReject}
          tone="danger"
          onSubmit={(reason) => mutate({ decision: 'reject', reason })}
        />
      )}
      {!openForm && (
        <>
          <ErrorNotice error={error} />
          <div className="decision-bar">
            <Expiry at={approval.expiresAt} />
            {approval.consultation?.leaveRoute && (
              <button
                type="button"
                className="leave"
                title={texts.leaveHint}
                {...decider({ decision: 'leave' })}
              >
                {texts.leave}
              </button>
            )}
            <div className="actions">
              {opener('reject')}
              {isEditable(approval) && opener('edit')}
              <button type="button" className="button primary" {...decider(approve.decision)}>
                <Check />
                {approve.label}
              </button>
            </div>
          </div>
        </>
      )}
    </div>
  );
}
