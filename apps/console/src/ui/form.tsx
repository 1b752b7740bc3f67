import type { ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { ErrorNotice } from './error-notice';
import { useGestureGuard } from './gesture-guard';
import { leaveKeyToInputMethod } from './input-method';

interface Props {
  submitLabel: string;
  tone?: 'primary' | 'danger';
  /** The gesture that opened such a form cannot also send it. */
  isDecision?: boolean;
  isPending: boolean;
  error: unknown;
  onSubmit: () => void;
  onCancel: () => void;
  children: ReactNode;
}

export function Form({ submitLabel, tone = 'primary', isPending, error, ...props }: Props) {
  const texts = useTexts();
  const { isHeld, admit } = useGestureGuard(props.isDecision ? 'form' : undefined);
  return (
    <form
      className="form"
      onKeyDownCapture={leaveKeyToInputMethod}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) props.onSubmit();
      }}
    >
      {props.children}
      <ErrorNotice error={error} />
      <div className="actions">
        <button type="button" className="button" onClick={props.onCancel}>
          {texts.common.cancel}
        </button>
        {/* Not `disabled`, which would drop the keyboard's focus. */}
        <button
          className={`button ${tone}`}
          aria-disabled={isPending || isHeld}
          onClick={(event) => {
            if (!admit()) event.preventDefault();
          }}
        >
          {submitLabel}
        </button>
      </div>
    </form>
  );
}
