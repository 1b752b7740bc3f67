import { useMutation } from '@tanstack/react-query';
import { ArrowDown } from 'lucide-react';
import type { Conversation } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useConversationActions } from './state/use-conversation-actions';
import type { useTranscriptScroll } from './use-transcript-scroll';
import { useTexts } from '../i18n/texts';
import { ErrorNotice } from '../ui/error-notice';
import { IconButton } from '../ui/icon-button';

interface Props {
  conversation: Conversation;
  scroll: ReturnType<typeof useTranscriptScroll>;
  /** The messages. */
  children: ReactNode;
}

export function TranscriptFrame({ conversation, scroll, children }: Props) {
  const texts = useTexts().chat;
  const { loadOlder } = useConversationActions(conversation.id);
  const { viewportRef, contentRef, isAtEnd, stopFollowing, scrollToEnd } = scroll;
  const older = useMutation({ mutationFn: () => loadOlder() });

  return (
    <div className="transcript">
      <section
        ref={viewportRef}
        aria-label={texts.messages}
        tabIndex={0}
        onClick={({ target }) => {
          if ((target as Element).closest('summary, [data-unfolds]')) stopFollowing();
        }}
      >
        <div ref={contentRef} className="chat-column messages">
          {conversation.hasOlderMessages && (
            <button
              type="button"
              className="button small older"
              aria-disabled={older.isPending}
              onClick={() => {
                if (!older.isPending) older.mutate();
              }}
            >
              {texts.older}
            </button>
          )}
          <ErrorNotice error={older.error} />
          {conversation.messages.length === 0 && (
            <p className="message-note older">{texts.empty}</p>
          )}
          {children}
        </div>
      </section>
      {!isAtEnd && (
        <IconButton
          className="to-latest"
          icon={ArrowDown}
          label={texts.latest}
          onClick={scrollToEnd}
        />
      )}
    </div>
  );
}
