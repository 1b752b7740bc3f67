import type { Approval, Conversation, Decision, Message, Question } from 'nest-assistant/client';
import { useCallback, useImperativeHandle, type Ref } from 'react';
import { MessageView } from './message-view';
import { useChatStore } from './state/chat-context';
import { TranscriptFrame } from './transcript-frame';
import { useTranscriptScroll } from './use-transcript-scroll';

export interface TranscriptHandle {
  scrollToEnd: () => void;
}

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
  onAskAgain: (request: Message) => void;
}

export function Transcript({ ref, conversation, onAskAgain }: Props) {
  const store = useChatStore();
  const { id, messages } = conversation;
  const scroll = useTranscriptScroll(messages[0]?.sequence);
  const { scrollToEnd } = scroll;
  useImperativeHandle(ref, () => ({ scrollToEnd }));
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
  const retry = request && last?.status === 'failed' ? () => onAskAgain(request) : undefined;

  return (
    <TranscriptFrame conversation={conversation} scroll={scroll}>
      {messages.map((message) => (
        <MessageView
          key={message.id}
          conversationId={id}
          message={message}
          onDecide={decide}
          onAnswer={answer}
          onRetry={message === last ? retry : undefined}
        />
      ))}
    </TranscriptFrame>
  );
}
