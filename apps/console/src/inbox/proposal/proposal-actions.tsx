import { useMutation } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import type { Decision, Proposal, ResolveRequest } from 'nest-assistant/client';
import { isEditable } from '../../chat/approval/card-parts';
import { forgetDecisionDrafts, reasonDraftKey } from '../../chat/approval/decision-drafts';
import { EditForm } from '../../chat/approval/edit-form';
import { ReasonForm } from '../../chat/approval/reason-form';
import { useDecisionForm } from '../../chat/approval/use-decision-form';
import { useApproveButton } from '../../chat/approval/use-skipped-steps';
import { Expiry } from '../../chat/expiry';
import { useChatStore } from '../../chat/state/chat-context';
import { useTexts } from '../../i18n/texts';
import { refreshWork } from '../../shell/agent-work';
import { CalmNotice } from '../../ui/calm-notice';
import { ErrorNotice } from '../../ui/error-notice';
import { submitOnModifiedEnter } from '../../ui/submit-keys';
import { useInboxTexts } from '../texts';
import { ActionButton } from '../../ui/action-button';
import { decide, type Done } from './decide';
import { describeObstacle, isDecidable, isRejectable } from './obstacle';

type FormName = 'edit' | 'reject' | ResolveRequest['action'];

export interface ProposalActionsProps {
  proposal: Proposal;
  mayResolve: boolean;
  hasShortcuts?: boolean;
  onDone?: (done: Done) => void;
  /** Offered when there turns out to be nothing left to do. */
  onNext?: () => void;
}

/** The foot of a proposal: what this person can do with it, or why they cannot. */
export function ProposalActions({
  proposal,
  mayResolve,
  hasShortcuts,
  onDone,
  onNext,
}: ProposalActionsProps) {
  const texts = useTexts();
  const own = useInboxTexts();
  const store = useChatStore();
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: async (request: Decision | ResolveRequest): Promise<Done> => {
      if ('decision' in request) return decide(store, proposal, request);
      await store.client.approvals.resolve(proposal.approvalId, request);
      return { act: request.action, proposal };
    },
    onSuccess: async (done) => {
      const refreshed = refreshWork(store.queries);
      forgetDecisionDrafts(store.drafts, proposal.approvalId);
      close();
      onDone?.(done);
      // The buttons stay busy until the card shows what became of the proposal.
      await refreshed;
    },
    onError: () => void refreshWork(store.queries),
  });

  const canDecide = isDecidable(proposal);
  const { openForm, cancelledForm, isRestored, show, close } = useDecisionForm<FormName>(
    proposal.approvalId,
    canDecide && isEditable(proposal),
    { isPending, reset },
  );
  const approve = useApproveButton(proposal);
  const canResolve = mayResolve && proposal.status === 'execution-unknown';
  const canOnlyReject = !canDecide && isRejectable(proposal);
  const isBlocked = !canDecide && !canResolve && !canOnlyReject;
  const isExplained =
    isBlocked &&
    !isPending &&
    Boolean(onNext ?? openForm ?? error ?? proposal.status === 'pending');
  if (isBlocked && !isExplained && !openForm) return null;

  // A form stays open when someone else decides first, so that what was typed can still be read.
  const form = {
    isPending: isPending || isBlocked || (canOnlyReject && openForm === 'edit'),
    error: isBlocked ? null : error,
    onCancel: () => show(undefined),
  };
  const opener = (name: FormName, label: string, shortcut?: string) => (
    <ActionButton
      shortcut={hasShortcuts ? shortcut : undefined}
      isBusy={isPending}
      autoFocus={cancelledForm === name}
      onPress={() => show(name)}
    >
      {label}
    </ActionButton>
  );

  return (
    <div
      className="decision"
      onKeyDown={(event) => {
        if (event.key === 'Escape' && openForm) show(undefined);
        submitOnModifiedEnter(event);
      }}
    >
      {isExplained && (
        <CalmNotice
          action={
            onNext && (
              <ActionButton className="small" onPress={onNext}>
                {own.proposal.next}
              </ActionButton>
            )
          }
        >
          {describeObstacle(proposal, texts, own.proposal)}
        </CalmNotice>
      )}
      {canOnlyReject && (
        <CalmNotice>{`${describeObstacle(proposal, texts, own.proposal)} ${own.proposal.onlyReject}`}</CalmNotice>
      )}
      {openForm === 'edit' && proposal.arguments && (
        <>
          {canDecide && proposal.decisions.length > 0 && (
            <p className="decision-hint">{own.proposal.editHint}</p>
          )}
          <EditForm
            approvalId={proposal.approvalId}
            {...form}
            proposed={proposal.arguments}
            takesFocus={!isRestored}
            onApprove={(edited) => mutate({ decision: 'approve', arguments: edited })}
          />
        </>
      )}
      {openForm === 'reject' && (
        <ReasonForm
          {...form}
          draftKey={reasonDraftKey(proposal.approvalId)}
          label={texts.approval.reason}
          hint={own.proposal.reasonHint}
          submitLabel={texts.approval.confirmReject}
          tone="danger"
          onSubmit={(reason) => mutate({ decision: 'reject', reason })}
        />
      )}
      {(openForm === 'mark-resolved' || openForm === 're-execute') && (
        <ReasonForm
          {...form}
          draftKey={reasonDraftKey(proposal.approvalId)}
          label={own.resolve.note}
          hint={own.resolve.hints[openForm]}
          submitLabel={own.resolve.actions[openForm]}
          tone="primary"
          onSubmit={(reason) => mutate({ action: openForm, reason })}
        />
      )}
      {!openForm && <ErrorNotice error={form.error} />}
      {!openForm && canDecide && (
        <div className="decision-bar">
          <Expiry at={proposal.expiresAt} />
          <div className="actions">
            {opener('reject', texts.approval.reject, 'R')}
            {isEditable(proposal) && opener('edit', texts.approval.edit, 'E')}
            <ActionButton
              className="primary"
              shortcut={hasShortcuts ? 'A' : undefined}
              decides={proposal.approvalId}
              isBusy={isPending || !approve.decision}
              onPress={() => approve.decision && mutate(approve.decision)}
            >
              <Check />
              {approve.label}
            </ActionButton>
          </div>
        </div>
      )}
      {!openForm && canOnlyReject && (
        <div className="decision-bar">
          <Expiry at={proposal.expiresAt} />
          <div className="actions">{opener('reject', texts.approval.reject, 'R')}</div>
        </div>
      )}
      {!openForm && canResolve && (
        <div className="actions">
          {opener('re-execute', own.resolve.actions['re-execute'])}
          {opener('mark-resolved', own.resolve.actions['mark-resolved'])}
        </div>
      )}
    </div>
  );
}
