import type { ApprovalStatus, HistoryEntry, Proposal } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { TimeAgo } from '../../ui/time-ago';
import { Value } from './change-table';
import './history.css';

/** The entries that end a proposal, and the status that each leaves it in. */
const ENDINGS: Partial<Record<string, ApprovalStatus>> = {
  rejected: 'rejected',
  expired: 'expired',
  withdrawn: 'withdrawn',
  executed: 'executed',
  failed: 'execution-failed',
  stale: 'stale',
  unknown: 'execution-unknown',
  resolved: 'resolved',
};

/** What has become of a proposal that was left to the approvers, once something has. */
export function outcomeAfterLeaving({ history, replacedBy }: Proposal): ApprovalStatus | undefined {
  if (replacedBy?.how !== 'left') return undefined;
  const last = history.findLast(({ type }) => type in ENDINGS || type === 're-executed');
  return last && ENDINGS[last.type];
}

interface Props {
  proposal: Proposal;
  /** For an undo, where nothing else on the card says who asked for it. */
  namesAsker?: boolean;
}

/** Who did what with a proposal, and why. It leaves out what only repeats the card's status. */
export function History({ proposal, namesAsker }: Props) {
  const texts = useTexts().story;
  const labels: Partial<Record<string, string>> = {
    ...texts.types,
    proposed: namesAsker ? texts.asked : undefined,
  };
  const { history, approvalId } = proposal;
  const repeatsStatus = (entry: HistoryEntry) =>
    entry.approvalId === approvalId &&
    ENDINGS[entry.type] === proposal.status &&
    !entry.reason &&
    (!entry.actorName || entry.type === 'executed');
  const told = history.filter((entry) => labels[entry.type] && !repeatsStatus(entry));
  if (told.length === 0) return null;
  return (
    <ol className="card-history" aria-label={texts.label}>
      {told.map((entry, index) => (
        <li key={index}>
          {labels[entry.type]}
          {entry.actorName && (
            <>
              {` ${texts.by} `}
              <bdi className="person">{entry.actorName}</bdi>
            </>
          )}
          {' · '}
          <TimeAgo at={entry.at} />
          <Particulars {...entry} />
        </li>
      ))}
    </ol>
  );
}

function Particulars({ type, code = '', reason, fields, skipped }: HistoryEntry) {
  const texts = useTexts();
  const categories: Partial<Record<string, string>> = texts.story.categories;
  const category = type === 'feedback' && categories[code];
  return (
    <>
      {category && (
        <p>
          <span className="badge">{category}</span>
        </p>
      )}
      {reason && (
        <blockquote>
          <Value text={reason} />
        </blockquote>
      )}
      {fields?.map(({ label, before, after }, index) => (
        <p key={index}>
          <bdi>{label}</bdi>: <Value text={before} /> {texts.direction === 'rtl' ? '←' : '→'}{' '}
          <Value text={after} />
        </p>
      ))}
      {skipped && skipped.length > 0 && (
        <p>
          {texts.plan.leftOut}: <Value text={skipped.join(' · ')} />
        </p>
      )}
    </>
  );
}
