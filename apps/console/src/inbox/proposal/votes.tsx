import { Check, X } from 'lucide-react';
import type { Proposal } from 'nest-assistant/client';
import { TimeAgo } from '../../ui/time-ago';
import { useInboxTexts } from '../texts';

/** How far a proposal is on its way to a quorum. Nothing for one that a single person decides. */
export function Tally({ proposal: { decisions, approvalsNeeded } }: { proposal: Proposal }) {
  const texts = useInboxTexts().proposal;
  const given = decisions.filter(({ decision }) => decision === 'approve').length;
  return (
    approvalsNeeded > 1 && <span className="badge">{texts.votes(given, approvalsNeeded)}</span>
  );
}

export function Votes({ proposal: { decisions } }: { proposal: Proposal }) {
  const texts = useInboxTexts().proposal;
  return (
    decisions.length > 0 && (
      <ul className="proposal-votes">
        {decisions.map(({ actorId, decision, at }, index) => (
          <li key={index} data-decision={decision}>
            {decision === 'approve' ? <Check /> : <X />}
            <span>
              {texts.votedBy[decision](actorId)} · <TimeAgo at={at} />
            </span>
          </li>
        ))}
      </ul>
    )
  );
}
