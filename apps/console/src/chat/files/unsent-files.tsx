import { RotateCw, X } from 'lucide-react';
import { AssistantClientError } from 'nest-assistant/client';
import { useTexts, type Texts } from '../../i18n/texts';
import { codeOf, describeCode } from '../../ui/error-notice';
import { onFirstClick } from '../../ui/first-click';
import { IconButton } from '../../ui/icon-button';
import { MAX_FILES, type Attachment } from '../state/attachments';
import { useChatStore } from '../state/chat-context';
import { FileFace, formatSize, plainName } from './file-face';

interface Props {
  items: Attachment[];
  onRetry: (item: Attachment) => void;
  onRemove: (item: Attachment) => void;
}

export function UnsentFiles({ items, onRetry, onRemove }: Props) {
  const texts = useTexts();
  const { maxBytes } = useChatStore().attachments;
  return (
    <ul className="files" aria-label={texts.files.unsent}>
      {items.map((item) => {
        // The bar has no value while the server reads the file, or if the host's `fetch` tells none.
        const { id, file, status, error, progress = 1 } = item;
        const name = plainName(file.name);
        const isRefused = status === 'refused';
        return (
          <li key={id} className="file" data-status={status}>
            <FileFace id={id} name={name} mediaType={file.type} read={() => file}>
              {isRefused ? (
                <small key="cause" ref={reveal} role="alert">
                  <span className="sr-only">{name}: </span>
                  {causeOf(error, texts, maxBytes)}
                </small>
              ) : (
                <small>
                  {formatSize(file.size, texts.locale)}
                  {item.isScaled && ` · ${texts.files.scaled}`}
                </small>
              )}
              {status === 'uploading' && (
                <progress
                  key={String(progress < 1)}
                  aria-label={name}
                  {...(progress < 1 && { value: progress })}
                />
              )}
            </FileFace>
            {isRefused && error !== 'too-large' && (
              <IconButton
                className="small"
                icon={RotateCw}
                label={`${texts.common.retry}: ${name}`}
                onClick={() => onRetry(item)}
              />
            )}
            <IconButton
              className="small"
              icon={X}
              label={texts.approval.removeValue(name)}
              onClick={onFirstClick(() => onRemove(item))}
            />
          </li>
        );
      })}
    </ul>
  );
}

/** A long list scrolls, and would hide why the message cannot go. */
function reveal(cause: HTMLElement | null): void {
  cause?.closest('li')?.scrollIntoView({ block: 'nearest' });
}

function causeOf(error: unknown, texts: Texts, maxBytes: number): string {
  if (error === 'too-many') return texts.files.tooMany(MAX_FILES);
  if (error === 'unreadable') return texts.files.unreadable;
  if (error === 'too-large') return texts.files.tooLarge(formatSize(maxBytes, texts.locale));
  // A proxy in front of the host has a limit of its own, and its own words for it.
  const isTooLarge = error instanceof AssistantClientError && error.status === 413;
  return describeCode(texts, isTooLarge ? 'assistant-file-too-large' : codeOf(error));
}
