import { X } from 'lucide-react';
import { useTexts } from '../i18n/texts';
import { describeCode } from '../ui/error-notice';
import { IconButton } from '../ui/icon-button';
import type { BulkResult } from './bulk-dialog';
import { UNSENT_EDIT } from './proposal/decide';
import { nameOf } from './proposal/presentation';
import { useInboxTexts } from './texts';

interface Props {
  refused: BulkResult['refused'];
  onDismiss: () => void;
}

/** What a decision on many left undecided, and why. */
export function Refusals({ refused, onDismiss }: Props) {
  const texts = useTexts();
  const own = useInboxTexts().bulk;
  if (refused.length === 0) return null;
  return (
    <div className="inbox-refusals">
      <div role="alert">
        <strong>{own.refused(refused.length)}</strong>
        {refused.map(({ proposal, code }) => (
          <p key={proposal.approvalId}>
            {nameOf(proposal)}: {code === UNSENT_EDIT ? own.unsentEdit : describeCode(texts, code)}
          </p>
        ))}
      </div>
      <IconButton className="small" icon={X} label={texts.common.close} onClick={onDismiss} />
    </div>
  );
}
