import type {
  Approval,
  ApprovalStatus,
  Person,
  Presentation,
  Proposal,
} from 'nest-assistant/client';
import { sentenceFor } from '../../i18n/errors';
import { useTexts } from '../../i18n/texts';
import { Notice } from '../../ui/error-notice';
import { outcomeAfterLeaving } from './history';

export const tones: Partial<Record<ApprovalStatus, 'attention' | 'success' | 'danger'>> = {
  pending: 'attention',
  approved: 'success',
  executing: 'success',
  executed: 'success',
  'execution-failed': 'danger',
  'execution-unknown': 'danger',
  stale: 'danger',
};

export function PresentedFields({ fields }: Pick<Presentation, 'fields'>) {
  if (fields.length === 0) return null;
  return (
    <dl className="approval-fields">
      {fields.map(({ label, value }, index) => (
        <div key={index}>
          <dt>
            <bdi>{label}</bdi>
          </dt>
          <dd>
            <bdi>{value}</bdi>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function EditedBadge({ editor }: { editor?: Person | null }) {
  const { approval, story } = useTexts();
  return (
    <span className="badge edited">
      {approval.edited}
      {editor && (
        <>
          {` ${story.by} `}
          <bdi>{editor.name}</bdi>
        </>
      )}
    </span>
  );
}

export function OutcomeAfterLeaving({ proposal }: { proposal: Proposal }) {
  const texts = useTexts().approval;
  const outcome = outcomeAfterLeaving(proposal);
  return (
    outcome && (
      <span className="badge" data-tone={tones[outcome]}>
        {texts.status[outcome]}
      </span>
    )
  );
}

type TroubleProps = Pick<Proposal, 'status' | 'undoOf' | 'resultCode'> & { isStale?: boolean };

/** Why it was not carried out, or would not be. */
export function Trouble({ status, undoOf, resultCode, isStale }: TroubleProps) {
  const { approval, errors, undo } = useTexts();
  if (status === 'pending') return isStale && <Notice role="alert">{approval.isStale}</Notice>;
  if (status === 'stale')
    return <Notice>{undoOf ? undo.stale : errors['assistant-approval-stale']}</Notice>;
  return (
    tones[status] === 'danger' && (
      <Notice>{sentenceFor(errors, resultCode) ?? errors['ai-tool-failed']}</Notice>
    )
  );
}

/** A plan has its steps instead, and an undo has the arguments of what it undoes. */
export function isEditable({ arguments: values, steps, undoOf }: Approval): boolean {
  return !steps && !undoOf && Object.keys(values ?? {}).length > 0;
}

/** A card that has no fields, or not all of them, does not say what would be approved. */
export function needsArguments({ presentation, arguments: values }: Approval): boolean {
  if (Object.keys(values ?? {}).length === 0) return false;
  return (
    presentation === null || presentation.isPartial === true || presentation.fields.length === 0
  );
}

/** The preview may be cut short, and a person has to be able to see all that they approve. */
export function exactArguments(approval: Pick<Approval, 'arguments' | 'argumentsPreview'>): string {
  return approval.arguments ? JSON.stringify(approval.arguments) : approval.argumentsPreview;
}
