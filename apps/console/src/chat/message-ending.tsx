import type { Message, TurnErrorCode } from 'nest-assistant/client';
import { endingCodeOf } from '../i18n/errors';
import { useTexts } from '../i18n/texts';
import { describeCode, Notice } from '../ui/error-notice';
import { onFirstClick } from '../ui/first-click';

/** After these the same message would fail in the same way. */
const LASTING_FAILURES: readonly (string | undefined)[] = [
  'assistant-model-quota',
  'assistant-model-misconfigured',
  'assistant-model-refused',
  'assistant-model-refused-image',
  'assistant-images-not-supported',
  'assistant-context-too-long',
  'assistant-budget-exhausted',
] satisfies TurnErrorCode[];

/** Whether the notice of a failure has a button to try again. */
export function offersRetry({ status, errorCode }: Message): boolean {
  return status === 'failed' && !LASTING_FAILURES.includes(errorCode);
}

interface Props {
  message: Message;
  /** Given when the request can be made again. */
  onRetry?: () => void;
}

/** Shows that an answer is still being written, or why it was cut short. */
export function MessageEnding({ message, onRetry }: Props) {
  const texts = useTexts();
  const { status, errorCode, isThinking } = message;
  const isWaiting = status === 'waiting-for-page';
  if (status === 'running' || status === 'queued' || isWaiting) {
    const note = isWaiting
      ? texts.chat.waitingForPage
      : isThinking
        ? texts.chat.thinking
        : undefined;
    return (
      <div className="working" role="img" aria-label={note ?? texts.chat.working}>
        <span />
        <span />
        <span />
        {note && <p className="message-note">{note}</p>}
      </div>
    );
  }
  if (errorCode || status === 'failed') {
    const retry = onRetry && offersRetry(message) && (
      <button type="button" className="button small" onClick={onFirstClick(onRetry)}>
        {texts.common.retry}
      </button>
    );
    return (
      <Notice action={retry}>{describeCode(texts, endingCodeOf({ status, errorCode }))}</Notice>
    );
  }
  return status === 'cancelled' && <p className="message-note">{texts.chat.stopped}</p>;
}
