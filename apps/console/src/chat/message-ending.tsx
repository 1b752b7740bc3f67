import type { Message } from 'nest-assistant/client';
import { useTexts } from '../i18n/texts';
import { describeCode, Notice } from '../ui/error-notice';

interface Props {
  message: Message;
  /** Given when the request can be made again. */
  onRetry?: () => void;
}

/** Shows that an answer is still being written, or why it was cut short. */
export function MessageEnding({ message: { status, errorCode }, onRetry }: Props) {
  const texts = useTexts();
  if (status === 'running' || status === 'queued') {
    return (
      <div className="working" role="img" aria-label={texts.chat.working}>
        <span />
        <span />
        <span />
      </div>
    );
  }
  if (errorCode || status === 'failed') {
    const retry = onRetry && (
      <button type="button" className="button small" onClick={onRetry}>
        {texts.common.retry}
      </button>
    );
    return <Notice action={retry}>{describeCode(texts, errorCode ?? null)}</Notice>;
  }
  return status === 'cancelled' && <p className="message-note">{texts.chat.stopped}</p>;
}
