import type { Message, TurnErrorCode } from 'nest-assistant/client';
import { endingCodeOf } from '../i18n/errors';
import { useTexts } from '../i18n/texts';
import { describeCode, Notice } from '../ui/error-notice';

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

interface Props {
  message: Message;
  /** Given when the request can be made again. */
  onRetry?: () => void;
}

/** Shows that an answer is still being written, or why it was cut short. */
export function MessageEnding({ message: { status, errorCode, isThinking }, onRetry }: Props) {
  const texts = useTexts();
  if (status === 'running' || status === 'queued') {
    return (
      <div
        className="working"
        role="img"
        aria-label={isThinking ? texts.chat.thinking : texts.chat.working}
      >
        <span />
        <span />
        <span />
        {isThinking && <p className="message-note">{texts.chat.thinking}</p>}
      </div>
    );
  }
  if (errorCode || status === 'failed') {
    const retry = onRetry && !LASTING_FAILURES.includes(errorCode) && (
      <button type="button" className="button small" onClick={onRetry}>
        {texts.common.retry}
      </button>
    );
    return (
      <Notice action={retry}>{describeCode(texts, endingCodeOf({ status, errorCode }))}</Notice>
    );
  }
  return status === 'cancelled' && <p className="message-note">{texts.chat.stopped}</p>;
}
