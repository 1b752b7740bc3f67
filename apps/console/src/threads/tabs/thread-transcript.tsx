import { useMutation } from '@tanstack/react-query';
import { ArrowDown } from 'lucide-react';
import type { Conversation } from 'nest-assistant/client';
import { useImperativeHandle, type Ref } from 'react';
import { useChatStore } from '../../chat/state/chat-context';
import type { TranscriptHandle } from '../../chat/transcript';
import { useTranscriptScroll } from '../../chat/use-transcript-scroll';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { ErrorNotice } from '../../ui/error-notice';
import { IconButton } from '../../ui/icon-button';
import { ThreadMessage } from './thread-message';

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
}

export function ThreadTranscript({ ref, conversation }: Props) {
  const texts = useTexts().chat;
  const store = useChatStore();
  const { id, agentId, messages } = conversation;
  const { viewportRef, contentRef, isAtEnd, stopFollowing, scrollToEnd } = useTranscriptScroll(
    messages[0]?.sequence,
  );
  useImperativeHandle(ref, () => ({ scrollToEnd }));
  const older = useMutation({ mutationFn: () => store.loadOlder(conversation) });

  return (
    <div className="transcript">
      <section
        ref={viewportRef}
        aria-label={texts.messages}
        tabIndex={0}
        onClick={({ target }) => {
          if ((target as Element).closest('summary')) stopFollowing();
        }}
      >
        <div ref={contentRef} className="chat-column messages">
          {conversation.hasOlderMessages && (
            <ActionButton className="small older" isBusy={older.isPending} onPress={older.mutate}>
              {texts.older}
            </ActionButton>
          )}
          <ErrorNotice error={older.error} />
          {messages.length === 0 && <p className="message-note older">{texts.empty}</p>}
          {messages.map((message) => (
            <ThreadMessage key={message.id} threadId={id} agentId={agentId} message={message} />
          ))}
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
