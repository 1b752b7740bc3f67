import { ArrowUp, Paperclip, Square } from 'lucide-react';
import {
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useId,
  useLayoutEffect,
  useRef,
  useSyncExternalStore,
} from 'react';
import { useTexts } from '../i18n/texts';
import { onFirstClick } from '../ui/first-click';
import { IconButton } from '../ui/icon-button';
import { isSendKey, TOUCH_SCREEN } from '../ui/submit-keys';
import { excessOf } from '../ui/use-length-limit';
import { useMediaQuery } from '../ui/use-media-query';
import { pastedFiles, useFileDrops } from './files/file-drops';
import { UnsentFiles } from './files/unsent-files';
import type { Attachment } from './state/attachments';
import { useChatStore } from './state/chat-context';
import { useAttachments, useMessageDraft } from './state/use-draft';
import './composer.css';

interface Props {
  conversationId?: string;
  maxChars: number;
  /** The next message can then be typed, but not yet sent. */
  isBusy: boolean;
  hint?: ReactNode;
  /** When it appears. It does unless this is false. */
  takesFocus?: boolean;
  onSend: (text: string) => void;
  /** Given while there is an answer to stop. */
  onStop?: () => void;
}

export function Composer(props: Props) {
  const { conversationId, maxChars, isBusy, hint, takesFocus = true, onSend, onStop } = props;
  const { composer: texts, files: fileTexts } = useTexts();
  const { drafts, messages, attachments } = useChatStore();
  const draft = useMessageDraft(conversationId);
  const placeLeft = useSyncExternalStore(drafts.subscribe, () =>
    messages.placeLeft(conversationId),
  );
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const hintId = useId();
  const files = useAttachments(conversationId);
  const refused = files.filter(({ status }) => status === 'refused');
  const awaitsFiles = useSyncExternalStore(drafts.subscribe, () =>
    attachments.areAwaited(conversationId),
  );
  const attach = useCallback(
    (added: File[]) => attachments.add(conversationId, added),
    [attachments, conversationId],
  );
  const isDropping = useFileDrops(input, attach);
  // On a touch screen, focus brings up a keyboard.
  const isTouchScreen = useMediaQuery(TOUCH_SCREEN);
  useLayoutEffect(() => {
    if (takesFocus && !isTouchScreen) input.current?.focus();
  }, [takesFocus, isTouchScreen]);

  const text = draft.trim();
  const excess = excessOf(text, maxChars);
  const isReady = (text !== '' || files.length > 0) && excess <= 0 && !isBusy && !awaitsFiles;
  const canSend = isReady && refused.length === 0;

  function send() {
    if (canSend) onSend(text);
    returnFocus();
  }

  function returnFocus() {
    if (!isTouchScreen) input.current?.focus();
  }

  function remove(items: Attachment[]) {
    attachments.remove(conversationId, items);
    returnFocus();
  }

  function retry(item: Attachment) {
    // In the new chat only sending uploads a file, so that is what is tried again.
    const wasSent = !conversationId && item.upload !== undefined;
    attachments.admit(conversationId, item);
    if (wasSent && isReady && refused.length === 1) onSend(text);
    returnFocus();
  }

  function attachPasted(event: ClipboardEvent) {
    const pasted = pastedFiles(event.clipboardData);
    if (pasted.length > 0) event.preventDefault();
    attach(pasted);
  }

  function sendOnEnter(event: KeyboardEvent) {
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }

  const leftHint =
    placeLeft === undefined ? undefined : (
      <>
        {texts.leftElsewhere}{' '}
        <button
          type="button"
          className="link-button"
          onClick={() => {
            messages.bringFrom(conversationId, placeLeft);
            input.current?.focus();
          }}
        >
          {texts.bringHere}
        </button>
      </>
    );

  const refusedHint = refused.length > 0 && (
    <>
      {fileTexts.someRefused}{' '}
      <button type="button" className="link-button" onClick={() => remove(refused)}>
        {fileTexts.removeRefused}
      </button>
    </>
  );
  const filesHint = isDropping ? fileTexts.drop : refusedHint || (awaitsFiles && fileTexts.awaited);
  const readyFiles = files.filter(
    ({ status }) => status === (conversationId ? 'uploaded' : 'waiting'),
  );

  return (
    <div className="composer">
      {files.length > 0 && (
        <UnsentFiles items={files} onRetry={retry} onRemove={(item) => remove([item])} />
      )}
      <p className="sr-only" aria-live="polite">
        {awaitsFiles
          ? fileTexts.awaited
          : readyFiles.length > 0 && fileTexts.ready(readyFiles.length)}
      </p>
      <div className={isDropping ? 'composer-box dropping' : 'composer-box'}>
        {/* The wrapper mirrors the text, and so gives the field its height. */}
        <div className="composer-input" data-text={draft}>
          <textarea
            ref={input}
            rows={1}
            dir={draft ? 'auto' : undefined}
            aria-label={texts.label}
            aria-describedby={hintId}
            aria-invalid={excess > 0}
            placeholder={texts.placeholder}
            value={draft}
            onChange={(event) => messages.set(conversationId, event.target.value)}
            onKeyDown={sendOnEnter}
            onPaste={attachPasted}
          />
        </div>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach([...(currentTarget.files ?? [])]);
            // The same file can then be picked again.
            currentTarget.value = '';
          }}
        />
        <IconButton
          icon={Paperclip}
          label={fileTexts.attach}
          onClick={() => picker.current?.click()}
        />
        {onStop ? (
          <IconButton
            className="stop"
            icon={Square}
            label={texts.stop}
            onClick={onFirstClick(onStop)}
          />
        ) : (
          <IconButton
            className="send"
            icon={ArrowUp}
            label={texts.send}
            aria-disabled={!canSend}
            onClick={onFirstClick(send)}
          />
        )}
      </div>
      <p id={hintId} className={excess > 0 ? 'composer-hint invalid' : 'composer-hint'}>
        {excess > 0 ? texts.tooLong(excess) : filesHint || (hint ?? leftHint ?? texts.caution)}
      </p>
    </div>
  );
}
