import { AssistantClientError, type FieldError } from 'nest-assistant/client';
import { useId, type ReactNode } from 'react';
import { useTexts } from '../i18n/texts';

export interface ControlProps {
  id: string;
  className: string;
  'aria-invalid': boolean;
  'aria-describedby': string;
}

interface Props {
  label: string;
  hint?: string;
  errors?: FieldError[];
  children: (control: ControlProps) => ReactNode;
}

export function fieldErrorsOf(error: unknown): Record<string, FieldError[]> {
  return error instanceof AssistantClientError ? error.errors : {};
}

/** Ties a label, a hint and errors to the control that `children` renders. */
export function Field({ label, hint, errors = [], children }: Props) {
  const texts = useTexts();
  const id = useId();
  const isInvalid = errors.length > 0;
  const noteId = `${id}-note`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: 'input', 'aria-invalid': isInvalid, 'aria-describedby': noteId })}
      <p id={noteId} className={isInvalid ? 'field-note invalid' : 'field-note'}>
        {isInvalid ? errors.map((error) => texts.fieldErrors[error]).join(' ') : hint}
      </p>
    </div>
  );
}
