import type { Approval, Decision } from 'nest-assistant/client';
import { useId, useRef } from 'react';
import { useTexts } from '../../i18n/texts';
import { useInView } from '../../ui/use-in-view';
import { Expiry } from '../expiry';
import { Markdown } from '../markdown';
import { CardContent } from './card-content';
import { EditedBadge, OutcomeAfterLeaving, tones, Trouble } from './card-parts';
import { presentationOf } from './card-presentation';
import { DecisionPanel } from './decision-panel';
import { History } from './history';
import type { Proposed } from './proposed';
import { UndoPanel } from './undo-panel';
import { useCardProposal } from './use-card-proposal';
import { useUndo } from './use-undo';
import './approval-card.css';

interface Props extends Proposed {
  onDecide: (approval: Approval, decision: Decision) => Promise<void>;
}

export function ApprovalCard({ onDecide, ...proposed }: Props) {
  const { call, calls, approval, original } = proposed;
  const { status } = approval;
  const texts = useTexts();
  const titleId = useId();
  const card = useRef<HTMLDivElement>(null);
  const isDeferred = approval.mode === 'deferred';
  const canDecide = status === 'pending' && !isDeferred;
  // A long transcript has many cards, so only those in sight ask for more than their message says.
  const enabled = useInView(card) || canDecide;
  const { data: proposal } = useCardProposal(approval.approvalId, { enabled, status });
  const undoing = useUndo(proposal);

  const { genericSummary, confidentialSummary } = texts.approval;
  const presentation = presentationOf(texts, approval, {
    displayName: call.displayName,
    summary: approval.arguments ? genericSummary : confidentialSummary,
  });
  const isWithApprovers = isDeferred && status === 'pending';
  const isLeft = call.resultCode === 'assistant-consult-proposal-left';
  const tone = isWithApprovers || undoing.isUndone ? undefined : tones[status];
  const statusText =
    (undoing.isUndone && texts.undo.done) ||
    (isLeft && texts.approval.left) ||
    (isWithApprovers ? texts.approval.deferred : texts.approval.status[status]);
  const failedCall = calls?.find((each) => each.status === 'failed') ?? call;

  // The buttons are about to go, and would take the keyboard's place on the page with them.
  const keepFocus = () => card.current?.focus({ preventScroll: true });
  async function decide(decision: Decision) {
    await onDecide(approval, decision);
    keepFocus();
  }

  return (
    <div
      ref={card}
      className="approval"
      role="group"
      aria-labelledby={titleId}
      tabIndex={-1}
      data-tone={tone}
    >
      {approval.consultation?.answer && (
        <figure className="approval-answer">
          <figcaption>{texts.approval.consulted}</figcaption>
          <Markdown text={approval.consultation.answer} />
        </figure>
      )}
      <div className="approval-body">
        <div className="approval-head">
          <h2 id={titleId}>
            <bdi>{presentation.toolDisplayName}</bdi>
          </h2>
          {original && <EditedBadge editor={proposal?.editedBy} />}
          <span className="badge" data-tone={tone}>
            {statusText}
          </span>
          {proposal && <OutcomeAfterLeaving proposal={proposal} />}
        </div>
        <CardContent {...proposed} {...{ presentation, canDecide }}>
          <Trouble {...approval} resultCode={failedCall.resultCode} isStale={proposal?.isStale} />
          {proposal && <History proposal={proposal} />}
        </CardContent>
      </div>
      {isWithApprovers && (
        <div className="decision">
          <div className="decision-bar">
            <Expiry at={approval.expiresAt} />
            <p className="decision-hint">{texts.approval.deferredHint}</p>
          </div>
        </div>
      )}
      {isLeft && <p className="decision decision-hint">{texts.approval.leftHint}</p>}
      {!isDeferred && (
        <DecisionPanel key={approval.approvalId} approval={approval} onDecide={decide} />
      )}
      <UndoPanel {...undoing} onDecided={keepFocus} />
    </div>
  );
}
