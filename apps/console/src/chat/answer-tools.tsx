import { useMutation } from '@tanstack/react-query';
import { ThumbsDown, ThumbsUp } from 'lucide-react';
import type { Message, Rating, RatingRequest } from 'nest-assistant/client';
import { useRef, type KeyboardEvent, type ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { CopyButton } from '../ui/copy-button';
import { ErrorNotice } from '../ui/error-notice';
import { Field, fieldErrorsOf } from '../ui/field';
import { onFirstClick } from '../ui/first-click';
import { Form } from '../ui/form';
import { IconButton } from '../ui/icon-button';
import { isInputMethodKey } from '../ui/input-method';
import { submitOnModifiedEnter } from '../ui/submit-keys';
import { hasEnded, textOf } from './message-text';
import { useConversationActions } from './state/use-conversation-actions';
import { useDraft } from './state/use-draft';

interface Props {
  conversationId: string;
  message: Message;
  /** Further buttons. */
  children?: ReactNode;
}

/** Below an answer that has ended: copying and rating it. A rating shows only once it is saved. */
export function AnswerTools(props: Props) {
  return hasEnded(props.message) && <Tools {...props} />;
}

function Tools({ conversationId, message, children }: Props) {
  const { chat, common, rating: texts } = useTexts();
  const { rate } = useConversationActions(conversationId);
  const { id, rating } = message;
  const commentButton = useRef<HTMLButtonElement>(null);
  const wantsFocus = useRef(false);
  // As JSON, because an emptied field is a draft too.
  const [draft, setDraft] = useDraft(`rating.${id}`);
  const comment = rating && draft ? (JSON.parse(draft) as string) : undefined;
  const save = useMutation({
    mutationFn: (next: RatingRequest | null) => rate(message, next),
  });

  function choose(value: Rating['value']) {
    if (save.isPending) return;
    save.mutate(value === rating?.value ? null : { value, text: rating?.text ?? undefined });
  }

  function closeComment() {
    setDraft('');
    commentButton.current?.focus();
  }

  function cancelComment() {
    save.reset();
    closeComment();
  }

  function handleKey(event: KeyboardEvent) {
    submitOnModifiedEnter(event);
    if (event.key !== 'Escape' || isInputMethodKey(event)) return;
    event.stopPropagation();
    cancelComment();
  }

  function focusOnce(field: HTMLElement | null) {
    if (!field || !wantsFocus.current) return;
    wantsFocus.current = false;
    field.focus();
    field.closest('form')?.scrollIntoView({ block: 'nearest' });
  }

  const thumb = (value: Rating['value'], icon: typeof ThumbsUp) => (
    <IconButton
      className="small"
      icon={icon}
      label={texts[value]}
      aria-pressed={rating?.value === value}
      aria-disabled={save.isPending}
      onClick={onFirstClick(() => choose(value))}
    />
  );
  return (
    <>
      <div className="message-tools">
        {textOf(message) !== '' && (
          <CopyButton label={chat.copyAnswer} getText={() => textOf(message)} />
        )}
        {thumb('up', ThumbsUp)}
        {thumb('down', ThumbsDown)}
        {children}
        {rating && (
          <button
            ref={commentButton}
            type="button"
            className="link-button"
            aria-expanded={comment !== undefined}
            onClick={() => {
              wantsFocus.current = true;
              setDraft(draft || JSON.stringify(rating.text ?? ''));
            }}
          >
            {rating.text ? texts.change : texts.add}
          </button>
        )}
        <span className="sr-only" aria-live="polite">
          {save.isSuccess && (rating ? texts.saved : texts.removed)}
        </span>
      </div>
      {rating && comment !== undefined ? (
        <Form
          submitLabel={common.save}
          isPending={save.isPending}
          error={save.error}
          onSubmit={() =>
            save.mutate(
              { value: rating.value, text: comment.trim() || undefined },
              { onSuccess: closeComment },
            )
          }
          onCancel={cancelComment}
        >
          <Field label={texts.comment} hint={texts.readers} errors={fieldErrorsOf(save.error).text}>
            {(control) => (
              <textarea
                {...control}
                ref={focusOnce}
                dir="auto"
                rows={2}
                readOnly={save.isPending}
                value={comment}
                onChange={(event) => setDraft(JSON.stringify(event.target.value))}
                onKeyDown={handleKey}
              />
            )}
          </Field>
        </Form>
      ) : (
        <>
          {rating?.text && (
            <p className="message-note rating-comment">
              <bdi>{rating.text}</bdi>
            </p>
          )}
          {save.isSuccess && rating && !rating.text && (
            <p className="message-note">{texts.readers}</p>
          )}
          <ErrorNotice error={save.error} />
        </>
      )}
    </>
  );
}
