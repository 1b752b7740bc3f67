import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { Field, fieldErrorsOf } from '../../ui/field';
import { Form } from '../../ui/form';
import { useDraft } from '../state/use-draft';
import { takeFocus } from '../take-focus';
import {
  type ArgumentField,
  errorsFor,
  isWellFormed,
  toArguments,
  toFields,
} from './argument-fields';

interface Props {
  approvalId: string;
  proposed: Record<string, unknown>;
  isPending: boolean;
  error: unknown;
  /** Gets `undefined` when nothing was changed. */
  onApprove: (edited: Record<string, unknown> | undefined) => void;
  onCancel: () => void;
}

export function EditForm({ approvalId, proposed, onApprove, onCancel, ...form }: Props) {
  const texts = useTexts();
  const [draft, setDraft] = useDraft(`edit:${approvalId}`);
  const fields = draft === '' ? toFields(proposed) : (JSON.parse(draft) as ArgumentField[]);
  const [wasSubmitted, setSubmitted] = useState(false);
  const serverErrors = fieldErrorsOf(form.error);

  function submit() {
    setSubmitted(true);
    if (!fields.every(isWellFormed)) return;
    const edited = toArguments(proposed, fields);
    onApprove(JSON.stringify(edited) === JSON.stringify(proposed) ? undefined : edited);
  }

  return (
    <Form
      {...form}
      submitLabel={texts.approval.approveEdit}
      onSubmit={submit}
      onCancel={() => {
        setDraft('');
        onCancel();
      }}
    >
      {fields.map((field, index) => {
        const change = (input: string) =>
          setDraft(JSON.stringify(fields.with(index, { ...field, input })));
        const isMalformed = wasSubmitted && !isWellFormed(field);
        return (
          <Field
            key={index}
            label={field.label}
            hint={
              field.kind === 'json' || field.kind === 'lines'
                ? texts.approval[field.kind]
                : undefined
            }
            errors={isMalformed ? ['invalid'] : errorsFor(field, serverErrors)}
          >
            {(control) => {
              const shared = { ...control, ref: index === 0 ? takeFocus : undefined };
              if (field.kind === 'boolean') {
                return (
                  <input
                    {...shared}
                    type="checkbox"
                    checked={field.input === 'true'}
                    onChange={(event) => change(String(event.target.checked))}
                  />
                );
              }
              const typed = {
                ...shared,
                value: field.input,
                onChange: (event: { target: { value: string } }) => change(event.target.value),
              };
              return field.kind === 'number' ? (
                <input {...typed} type="number" step="any" />
              ) : (
                <textarea
                  {...typed}
                  rows={field.kind === 'lines' || field.input.length > 60 ? 4 : 1}
                />
              );
            }}
          </Field>
        );
      })}
    </Form>
  );
}
