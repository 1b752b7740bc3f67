import { useMutation } from '@tanstack/react-query';
import { ArrowDown } from 'lucide-react';
import type { Approval, Conversation, Decision, Question } from 'nest-assistant/client';
import { useCallback, useImperativeHandle, type Ref } from 'react';
import { useTexts } from '../i18n/texts';
import { ErrorNotice } from '../ui/error-notice';
import { IconButton } from '../ui/icon-button';
import { textOf } from './message-text';
import { MessageView } from './message-view';
import { useChatStore } from './state/chat-context';
import { useTranscriptScroll } from './use-transcript-scroll';

export interface TranscriptHandle {
  scrollToEnd: () => void;
}

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
  onAskAgain: (text: string) => void;
}

export function Transcript({ ref, conversation, onAskAgain }: Props) {
  const texts = useTexts().chat;
  const store = useChatStore();
  const { id, messages } = conversation;
  const { viewportRef, contentRef, isAtEnd, stopFollowing, scrollToEnd } = useTranscriptScroll(
    messages[0]?.sequence,
  );
  useImperativeHandle(ref, () => ({ scrollToEnd }));
  const older = useMutation({ mutationFn: () => store.loadOlder(conversation) });
  const decide = useCallback(
    async (approval: Approval, decision: Decision) => {
      await store.decide(id, approval, decision);
      scrollToEnd();
    },
    [store, id, scrollToEnd],
  );
  const answer = useCallback(
    async (question: Question, choice: string) => {
      await store.answer(id, question, choice);
      scrollToEnd();
    },
    [store, id, scrollToEnd],
  );

  const last = messages.findLast((message) => message.role === 'assistant');
  const request = messages.findLast((message) => message.role === 'user');
  const retry =
    request && last?.status === 'failed' ? () => onAskAgain(textOf(request)) : undefined;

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
          {messages.length === 0 && <p className="message-note older">{texts.empty}</p>}
          {messages.map((message) => (
            <MessageView
              key={message.id}
              message={message}
              onDecide={decide}
              onAnswer={answer}
              onRetry={message === last ? retry : undefined}
            />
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
