import type { AgentWork, Proposal } from 'nest-assistant/client';
import { useEffect, useRef, useState } from 'react';
import { ProposalCard } from '../../inbox/proposal/proposal-card';
import { useProposal } from '../../inbox/proposal/use-proposal';
import { useInboxTexts } from '../../inbox/texts';
import { isDenied } from '../../react/loading';
import { useOpenProposals } from '../../react/use-open-proposals';
import { useAgent } from '../../shell/use-status';
import { ErrorNotice } from '../../ui/error-notice';
import { holdDecisions } from '../../ui/gesture-guard';
import { Skeleton } from '../../ui/skeleton';

interface Props {
  type: string;
  id: string;
  onChange: (proposal: Proposal) => void;
}

/**
 * A proposal that is settled elsewhere leaves the list. One that the person has acted on here stays,
 * to say what became of it. Give this the subject as its `key`.
 */
export function SubjectProposals({ type, id, onChange }: Props) {
  const texts = useInboxTexts().subject;
  const { proposals, agents, role, isLoading, error, reload } = useOpenProposals(type, id);
  // In the order of their arrival, so that a new one does not push the others from under the pointer.
  const [followed, setFollowed] = useState<Proposal[]>([]);
  const [keptIds, setKeptIds] = useState<string[]>([]);
  const arrived = proposals.filter((proposal) => !followed.some(isSame(proposal)));
  if (arrived.length > 0) setFollowed([...followed, ...arrived]);
  // The click that opened the page may have a second half.
  useEffect(holdDecisions, [isLoading]);

  if (isLoading) return <Skeleton lines={2} />;
  if (role === undefined) return <ErrorNotice error={error} onRetry={reload} />;
  const working = agents.filter(isWorking);
  return (
    <>
      <ErrorNotice error={error} onRetry={reload} />
      {followed.map((first) => (
        <Followed
          key={first.approvalId}
          first={first}
          listed={proposals.find(isSame(first))}
          isKept={keptIds.includes(first.approvalId)}
          isInOtherCard={keptIds.includes(first.undoOf ?? '')}
          mayResolve={role === 'approver'}
          onPress={() => setKeptIds((ids) => [...ids, first.approvalId])}
          onChange={onChange}
          onGone={() => setFollowed((all) => all.filter((each) => each !== first))}
        />
      ))}
      <div className="cards-note" role="status">
        {working.map(({ agentId }) => (
          <Working key={agentId} agentId={agentId} />
        ))}
        {working.length === 0 && proposals.length === 0 && <p>{texts.none}</p>}
      </div>
    </>
  );
}

interface FollowedProps extends Pick<Props, 'onChange'> {
  first: Proposal;
  /** While it is open. */
  listed: Proposal | undefined;
  isKept: boolean;
  /** It is an undo, which the card of its original shows. */
  isInOtherCard: boolean;
  mayResolve: boolean;
  onPress: () => void;
  onGone: () => void;
}

function Followed(props: FollowedProps) {
  const { first, listed, isKept, isInOtherCard, mayResolve, onPress, onChange, onGone } = props;
  const { data, error } = useProposal(first.approvalId, { enabled: !listed });
  const [proposal, setProposal] = useState(first);
  const latest = listed ?? data ?? proposal;
  if (latest !== proposal) setProposal(latest);

  const told = useRef(first);
  const isGone = !listed && (isDenied(error) || (!isKept && data !== undefined));
  useEffect(() => {
    const { status, history } = told.current;
    told.current = proposal;
    if (proposal.status !== status || proposal.history.length !== history.length)
      onChange(proposal);
    if (isGone) onGone();
  });

  if (isInOtherCard || isGone || !(listed ?? isKept)) return null;
  return (
    <div
      onClickCapture={({ target }) => {
        if (!isKept && (target as Element).closest('button')) onPress();
      }}
    >
      <ProposalCard proposal={proposal} showsTime mayResolve={mayResolve} />
    </div>
  );
}

function Working({ agentId }: { agentId: string }) {
  return <p>{useInboxTexts().subject.working(useAgent(agentId).displayName)}</p>;
}

function isWorking({ activeRun, haltedAgent }: AgentWork): boolean {
  return !haltedAgent && (activeRun?.status === 'queued' || activeRun?.status === 'running');
}

function isSame({ approvalId }: Proposal) {
  return (other: Proposal) => other.approvalId === approvalId;
}
