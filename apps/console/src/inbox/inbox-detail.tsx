import { ArrowLeft, Bot, Box, Workflow } from 'lucide-react';
import type { Proposal } from 'nest-assistant/client';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { Link } from 'react-router';
import { subjectNameOf } from '../i18n/subject-name';
import { useTexts } from '../i18n/texts';
import { subjectPath, threadPath } from '../shell/paths';
import { useAgent } from '../shell/use-status';
import { codeOf, ErrorNotice } from '../ui/error-notice';
import { LoadState } from '../ui/load-state';
import { TimeAgo } from '../ui/time-ago';
import type { Done } from './proposal/decide';
import { ProposalCard } from './proposal/proposal-card';
import { useProposal } from './proposal/use-proposal';
import { useInboxTexts } from './texts';

interface Props {
  /** As the list had it. */
  listed: Proposal;
  hasShortcuts: boolean;
  /** Given when the list is out of sight. */
  onBack?: () => void;
  /** What the list would say, if it were in sight. */
  report: ReactNode;
  onNext: () => void;
  onDone: (done: Done) => void;
}

export function InboxDetail({ listed, onBack, report, ...actions }: Props) {
  const texts = useInboxTexts();
  const { data = listed, error } = useProposal(listed.approvalId);
  const reasonCode = codeOf(error);
  const isGone = reasonCode === 'assistant-approval-not-found';
  // Only one that was waiting can be shown as out of the person's hands.
  const isWithheld = isGone && data.status !== 'pending' && data.status !== 'execution-unknown';
  const proposal: Proposal = isGone
    ? { ...data, status: 'pending', canDecide: false, canReject: false, reasonCode }
    : data;
  const { agentId, subjectType, subjectId, subjectDisplayName, runId } = proposal;
  const subjectName = subjectNameOf(proposal, useTexts());
  const agent = useAgent(agentId);

  if (isWithheld) {
    return (
      <Frame onBack={onBack}>
        <ErrorNotice error={error} />
      </Frame>
    );
  }
  return (
    <Frame onBack={onBack}>
      {report}
      <p className="area-facts">
        {subjectType && subjectId && (
          <Link to={subjectPath(subjectType, subjectId)} state={subjectDisplayName}>
            <Box />
            {subjectName ?? subjectId}
          </Link>
        )}
        <span>
          <Bot />
          {agent.displayName}
        </span>
        <TimeAgo at={proposal.createdAt} />
        {subjectType && subjectId && runId && (
          <Link className="inbox-thread" to={threadPath({ agentId, subjectType, subjectId })}>
            <Workflow />
            {texts.proposal.thread}
          </Link>
        )}
      </p>
      <ProposalCard {...actions} proposal={proposal} mayResolve />
    </Frame>
  );
}

interface AddressedProps extends Pick<Props, 'onBack'> {
  approvalId: string;
  onFound: (proposal: Proposal) => void;
}

/** Stands in for a proposal that only the address names, until it has been fetched. */
export function AddressedProposal({ approvalId, onFound, onBack }: AddressedProps) {
  const query = useProposal(approvalId);
  const found = useEffectEvent(onFound);
  useEffect(() => {
    if (query.data) found(query.data);
  }, [query.data]);
  return (
    <Frame onBack={onBack}>
      <LoadState query={query} />
    </Frame>
  );
}

function Frame({ onBack, children }: Pick<Props, 'onBack'> & { children: ReactNode }) {
  const texts = useInboxTexts();
  return (
    <section className="area-scroll" aria-label={texts.detail}>
      <div className="area-column">
        {onBack && (
          <button type="button" className="button small inbox-back" onClick={onBack}>
            <ArrowLeft />
            {texts.back}
          </button>
        )}
        {children}
      </div>
    </section>
  );
}
