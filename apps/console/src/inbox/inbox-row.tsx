import type { Proposal } from 'nest-assistant/client';
import { tones } from '../chat/approval/card-parts';
import { Expiry } from '../chat/expiry';
import { subjectNameOf } from '../i18n/subject-name';
import { useTexts } from '../i18n/texts';
import { useAgent } from '../shell/use-status';
import { TimeAgo } from '../ui/time-ago';
import { useNow } from '../ui/use-now';
import { Marks } from './proposal/marks';
import { nameOf, titleOf, useGist } from './proposal/presentation';
import { Tally } from './proposal/votes';
import { useInboxTexts } from './texts';
import type { Selection } from './use-selection';
import { describeVerdict, verdictOn } from './verdict';

const EXPIRES_SOON_MS = 24 * 60 * 60_000;

interface Props {
  proposal: Proposal;
  /** It is in the list of decided proposals. */
  isDecided: boolean;
  isOpen: boolean;
  selection: Selection | undefined;
  onOpen: () => void;
}

export function InboxRow({ proposal, isDecided, isOpen, selection, onOpen }: Props) {
  const texts = useInboxTexts();
  const shared = useTexts();
  const { locale, approval, undo } = shared;
  const verdict = isDecided ? verdictOn(proposal) : undefined;
  const { status, history } = proposal;
  const isUndone = history.some(({ type }) => type === 'undone');
  const agent = useAgent(proposal.agentId);
  const gist = useGist(proposal);
  const timeLeft = Date.parse(proposal.expiresAt) - useNow(60_000);
  return (
    <li className="inbox-row">
      {selection && (
        <label className="inbox-check">
          <input
            className="input"
            type="checkbox"
            aria-label={texts.bulk.select(nameOf(proposal))}
            checked={selection.has(proposal)}
            onChange={() => selection.toggle(proposal)}
          />
        </label>
      )}
      <button type="button" aria-current={isOpen || undefined} onClick={onOpen}>
        <span className="inbox-row-head">
          <strong>
            <bdi>{titleOf(proposal)}</bdi>
          </strong>
          <TimeAgo at={verdict?.at ?? proposal.createdAt} />
        </span>
        <span className="inbox-row-gist">
          <bdi>{gist}</bdi>
        </span>
        <span className="area-facts">
          <span>
            {[subjectNameOf(proposal, shared), agent.displayName].filter(Boolean).join(' · ')}
          </span>
          <Marks proposal={proposal} />
          {!isDecided && <Tally proposal={proposal} />}
          {status === 'pending' && timeLeft < EXPIRES_SOON_MS && <Expiry at={proposal.expiresAt} />}
        </span>
        {isDecided && (
          <span className="area-facts">
            {verdict && <b>{describeVerdict(verdict, texts, locale)}</b>}
            {/* What came of an approval is news. Any other status repeats the verdict. */}
            {(verdict?.type ?? 'approved') === 'approved' && (
              <span className="badge" data-tone={isUndone ? undefined : tones[status]}>
                {isUndone ? undo.done : approval.status[status]}
              </span>
            )}
          </span>
        )}
      </button>
    </li>
  );
}
