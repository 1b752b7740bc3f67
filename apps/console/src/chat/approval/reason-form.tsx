import { Field, fieldErrorsOf } from '../../ui/field';
import { Form } from '../../ui/form';
import { useLengthLimit } from '../../ui/use-length-limit';
import { useDraft } from '../state/use-draft';
import { takeFocus } from '../take-focus';

const MAX_REASON_CHARS = 1000;

interface Props {
  draftKey: string;
  label: string;
  hint: string;
  submitLabel: string;
  tone: 'primary' | 'danger';
  isPending: boolean;
  error: unknown;
  onSubmit: (reason: string | undefined) => void;
  onCancel: () => void;
}

export function ReasonForm({ draftKey, label, hint, onSubmit, ...form }: Props) {
  const [reason, setReason] = useDraft(draftKey);
  const limit = useLengthLimit(MAX_REASON_CHARS);
  return (
    <Form {...form} isDecision onSubmit={() => onSubmit(reason.trim() || undefined)}>
      <Field label={label} hint={hint} errors={fieldErrorsOf(form.error).reason}>
        {(control) => (
          <textarea
            {...control}
            ref={takeFocus}
            data-initial-focus
            dir="auto"
            rows={2}
            onInput={limit}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        )}
      </Field>
    </Form>
  );
}
