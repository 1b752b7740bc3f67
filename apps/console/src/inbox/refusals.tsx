import { useTexts } from '../i18n/texts';
import { describeCode } from '../ui/error-notice';
import type { BulkResult } from './bulk-dialog';
import { UNSENT_EDIT } from './proposal/decide-many';
import { lineOf } from './proposal/presentation';
import { Report } from './report';
import { useInboxTexts } from './texts';
import { describeVerdict } from './verdict';

interface Props {
  refused: BulkResult['refused'];
  onDismiss: () => void;
}

/** What a decision on many left undecided, and why. */
export function Refusals({ refused, onDismiss }: Props) {
  const texts = useTexts();
  const own = useInboxTexts();
  if (refused.length === 0) return null;
  const reasonOf = ({ code, verdict }: Props['refused'][number]) => {
    if (verdict) return own.bulk.overtaken(describeVerdict(verdict, own, texts.locale));
    return code === UNSENT_EDIT ? own.bulk.unsentEdit : describeCode(texts, code);
  };
  const lines = refused.map((each) => ({ ...lineOf(each.proposal), reason: reasonOf(each) }));
  return <Report title={own.bulk.refused(refused.length)} lines={lines} onDismiss={onDismiss} />;
}
