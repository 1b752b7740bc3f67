import { useMutation } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import type { Message } from 'nest-assistant/client';
import { useId, useLayoutEffect, useRef, type KeyboardEvent } from 'react';
import { useTexts } from '../../i18n/texts';
import { Form } from '../../ui/form';
import { IconButton } from '../../ui/icon-button';
import { isInputMethodKey } from '../../ui/input-method';
import { isSendKey } from '../../ui/submit-keys';
import { excessOf } from '../../ui/use-length-limit';
import { filesOf, textOf } from '../message-text';

export interface Editing {
  maxChars: number;
  /** Without a text, it closes the edit. */
  setDraft: (message: Message, text?: string) => void;
  send: (message: Message, text: string) => Promise<void>;
}

interface Props {
  message: Message;
  editing: Editing;
  canEdit: boolean;
  /** Present while the message is being edited. */
  draft: string | undefined;
}

/** The words of a person's message, or in their place the form that edits them. */
export function OwnMessage({ message, editing, canEdit, draft }: Props) {
  const texts = useTexts().chat;
  const text = textOf(message);
  const isOpen = draft !== undefined;
  // An edit that opens by itself, after a reload, leaves the focus where it is.
  const pressedIn = useRef<Element | null>(null);
  const toggle = (control: Element, next?: string) => {
    pressedIn.current = control.closest('.message');
    editing.setDraft(message, next);
  };
  useLayoutEffect(() => {
    const field = pressedIn.current?.querySelector('textarea');
    field?.setSelectionRange(field.value.length, field.value.length);
    (field ?? pressedIn.current?.querySelector<HTMLElement>('.edit-message'))?.focus();
    pressedIn.current?.scrollIntoView({ block: 'nearest' });
    pressedIn.current = null;
  }, [isOpen]);

  if (isOpen) return <EditForm {...{ message, editing, draft }} onCancel={toggle} />;
  return (
    <>
      {text !== '' && <p dir="auto">{text}</p>}
      {canEdit && (
        <IconButton
          className="small edit-message"
          icon={Pencil}
          label={texts.edit}
          data-unfolds
          onClick={({ currentTarget }) => toggle(currentTarget, text)}
        />
      )}
    </>
  );
}

interface FormProps extends Pick<Props, 'message' | 'editing'> {
  draft: string;
  onCancel: (control: Element) => void;
}

function EditForm({ message, editing, draft, onCancel }: FormProps) {
  const texts = useTexts();
  const hintId = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const text = draft.trim();
  const { mutate, isPending, error } = useMutation({
    mutationFn: (edited: string) => editing.send(message, edited),
  });
  const excess = excessOf(text, editing.maxChars);
  const cancel = () => field.current && onCancel(field.current);

  function handleKey(event: KeyboardEvent<HTMLTextAreaElement>) {
    const isCancelKey = event.key === 'Escape' && !isInputMethodKey(event);
    if (!isCancelKey && !isSendKey(event)) return;
    // The page may close a panel around the widget on Escape.
    event.stopPropagation();
    event.preventDefault();
    if (isCancelKey) cancel();
    // The Enter that has opened the form repeats while it is held.
    else if (!event.repeat) event.currentTarget.form?.requestSubmit();
  }

  const isEmpty = text === '' && filesOf(message).length === 0;
  const problem =
    excess > 0 ? texts.composer.tooLong(excess) : isEmpty && texts.fieldErrors.required;
  return (
    <Form
      submitLabel={texts.chat.sendEdit}
      isPending={isPending || problem !== false}
      error={error}
      onSubmit={() => mutate(text)}
      onCancel={cancel}
    >
      <textarea
        ref={field}
        className="input"
        dir="auto"
        rows={2}
        aria-label={texts.chat.edit}
        aria-describedby={hintId}
        aria-invalid={problem !== false}
        readOnly={isPending}
        value={draft}
        onChange={(event) => editing.setDraft(message, event.target.value)}
        onKeyDown={handleKey}
      />
      <p id={hintId} className={problem ? 'field-note invalid' : 'field-note'}>
        {problem || texts.chat.editHint}
      </p>
    </Form>
  );
}
