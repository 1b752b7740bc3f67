import { ChevronRight } from 'lucide-react';
import type { ApprovalStatus } from 'nest-assistant/client';
import { useId, useRef, type ReactNode } from 'react';
import { Preview } from '../../chat/preview';
import { sentenceFor } from '../../i18n/errors';
import { useTexts } from '../../i18n/texts';
import { Notice } from '../../ui/error-notice';
import { TimeAgo } from '../../ui/time-ago';
import { useInboxTexts } from '../texts';
import { isDecidable } from './obstacle';
import { usePresentation } from './presentation';
import { ProposalActions, type ProposalActionsProps } from './proposal-actions';
import { Tally, Votes } from './votes';
import '../../chat/approval/approval-card.css';
import './proposal.css';

const tones: Partial<Record<ApprovalStatus, 'success' | 'danger'>> = {
  approved: 'success',
  executing: 'success',
  executed: 'success',
  'execution-failed': 'danger',
  'execution-unknown': 'danger',
  stale: 'danger',
};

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
  const { toolDisplayName, summary, fields } = usePresentation(proposal);
  const tone = isDecidable(proposal) ? 'attention' : tones[status];
  const isWithOthers = status === 'pending' && !isDecidable(proposal);
  const failure = sentenceFor(texts.errors, proposal.resultCode) ?? texts.errors['ai-tool-failed'];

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
          <h2 id={titleId}>{toolDisplayName}</h2>
          {showsTime && <TimeAgo at={proposal.createdAt} />}
          <Tally proposal={proposal} />
          <span className="badge" data-tone={tone}>
            {isWithOthers ? texts.approval.deferred : texts.approval.status[status]}
          </span>
        </div>
        <p className="approval-summary">{summary}</p>
        {fields.length > 0 && (
          <dl className="approval-fields">
            {fields.map(({ label, value }, index) => (
              <div key={index}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        )}
        {tone === 'danger' && (
          <Notice>{status === 'execution-unknown' ? own.resolve.explanation : failure}</Notice>
        )}
        <Votes proposal={proposal} />
        <details className="approval-details">
          <summary>
            {texts.approval.details}
            <ChevronRight className="chevron" />
          </summary>
          <div>
            {/* The preview may be cut short, and a person has to be able to see all that they approve. */}
            <Preview
              label={texts.tool.arguments}
              json={
                proposal.arguments ? JSON.stringify(proposal.arguments) : proposal.argumentsPreview
              }
            />
            <code className="tool-id">{proposal.toolId}</code>
          </div>
        </details>
        {children}
      </div>
      <ProposalActions
        {...actions}
        onDone={(act) => {
          // The buttons are about to go, and would take the keyboard's place on the page with them.
          card.current?.focus({ preventScroll: true });
          onDone(act);
        }}
      />
    </div>
  );
}
