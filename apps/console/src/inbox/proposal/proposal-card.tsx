import { useId, useRef, type ReactNode } from 'react';
import { CardContent } from '../../chat/approval/card-content';
import { EditedBadge, OutcomeAfterLeaving, tones, Trouble } from '../../chat/approval/card-parts';
import { History } from '../../chat/approval/history';
import { UndoPanel } from '../../chat/approval/undo-panel';
import { useUndo } from '../../chat/approval/use-undo';
import { useTexts } from '../../i18n/texts';
import { Notice } from '../../ui/error-notice';
import { TimeAgo } from '../../ui/time-ago';
import { useInboxTexts } from '../texts';
import { isDecidable, isHalted } from './obstacle';
import { Origin } from './origin';
import { usePresentation } from './presentation';
import { ProposalActions, type ProposalActionsProps } from './proposal-actions';
import { Tally } from './votes';
import '../../chat/approval/approval-card.css';
import './proposal.css';

interface Props extends ProposalActionsProps {
  /** Where nothing around the card says when it was proposed. */
  showsTime?: boolean;
  /** They go at the end of its body. */
  children?: ReactNode;
}

export function ProposalCard({ showsTime, children, onDone, ...actions }: Props) {
  const { proposal } = actions;
  const { status } = proposal;
  const texts = useTexts();
  const own = useInboxTexts();
  const titleId = useId();
  const card = useRef<HTMLDivElement>(null);
  const presentation = usePresentation(proposal);
  const undoing = useUndo(proposal);
  const isWithOthers = status === 'pending' && !isDecidable(proposal);
  const restingTone = isWithOthers || undoing.isUndone ? undefined : tones[status];
  const tone = isDecidable(proposal) ? 'attention' : restingTone;
  const waiting = isHalted(proposal)
    ? own.proposal.halted[proposal.reasonCode]
    : texts.approval.deferred;
  const statusText =
    (undoing.isUndone && texts.undo.done) ||
    (proposal.replacedBy?.how === 'left' && texts.approval.left) ||
    (isWithOthers ? waiting : texts.approval.status[status]);
  // The buttons are about to go, and would take the keyboard's place on the page with them.
  const keepFocus = () => card.current?.focus({ preventScroll: true });

  return (
    <div
      ref={card}
      className="approval proposal"
      role="group"
      aria-labelledby={titleId}
      tabIndex={-1}
      data-tone={tone}
    >
      <div className="approval-body">
        <div className="approval-head">
          <h2 id={titleId}>
            <bdi>{presentation.toolDisplayName}</bdi>
          </h2>
          {showsTime && <TimeAgo at={proposal.createdAt} />}
          {proposal.editedBy && <EditedBadge editor={proposal.editedBy} />}
          <Tally proposal={proposal} />
          <span className="badge" data-tone={tone}>
            {statusText}
          </span>
          <OutcomeAfterLeaving proposal={proposal} />
        </div>
        <CardContent
          approval={proposal}
          presentation={presentation}
          canDecide={isDecidable(proposal)}
        >
          {status === 'execution-unknown' ? (
            <Notice>{own.resolve.explanation}</Notice>
          ) : (
            <Trouble {...proposal} />
          )}
          <Origin proposal={proposal} />
          <History proposal={proposal} />
        </CardContent>
        {children}
      </div>
      <ProposalActions
        {...actions}
        onDone={(done) => {
          keepFocus();
          onDone?.(done);
        }}
      />
      <UndoPanel {...undoing} onDecided={keepFocus} />
    </div>
  );
}
