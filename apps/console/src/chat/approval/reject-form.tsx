import { useTexts } from '../../i18n/texts';
import { Field, fieldErrorsOf } from '../../ui/field';
import { Form } from '../../ui/form';
import { useDraft } from '../state/use-draft';
import { takeFocus } from '../take-focus';

const MAX_REASON_CHARS = 1000;

interface Props {
  approvalId: string;
  isPending: boolean;
  error: unknown;
  onReject: (reason: string | undefined) => void;
  onCancel: () => void;
}

export function RejectForm({ approvalId, onReject, ...form }: Props) {
  const texts = useTexts().approval;
  const [reason, setReason] = useDraft(`reason:${approvalId}`);
  return (
    <Form
      {...form}
      tone="danger"
      submitLabel={texts.confirmReject}
      onSubmit={() => onReject(reason.trim() || undefined)}
    >
      <Field label={texts.reason} hint={texts.reasonHint} errors={fieldErrorsOf(form.error).reason}>
        {(control) => (
          <textarea
            {...control}
            ref={takeFocus}
            rows={2}
            maxLength={MAX_REASON_CHARS}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        )}
      </Field>
    </Form>
  );
}
