import { useMutation } from '@tanstack/react-query';
import { MessageSquareOff } from 'lucide-react';
import type { Conversation } from 'nest-assistant/client';
import { useRef, type ReactNode } from 'react';
import { endingCodeOf } from '../i18n/errors';
import { useTexts, type Texts } from '../i18n/texts';
import { useConversation } from '../react/use-conversation';
import { EmptyState } from '../ui/empty-state';
import { codeOf, describeCode, ErrorNotice, WayOn } from '../ui/error-notice';
import { Skeleton } from '../ui/skeleton';
import { Composer } from './composer';
import { filesOf, textOf } from './message-text';
import { useChatStore } from './state/chat-context';
import { Transcript, type TranscriptHandle } from './transcript';
import type { Found } from './use-found-message';
import './chat.css';

interface Props {
  conversationId: string;
  maxMessageChars: number;
  takesFocus?: boolean;
  found?: Found;
  renderHeading: (title: string, agentId: string) => ReactNode;
  onNewChat: () => void;
}

/** Give it the conversation's id as its `key`. */
export function ConversationView({ conversationId: id, ...props }: Props) {
  const texts = useTexts();
  const store = useChatStore();
  const transcript = useRef<TranscriptHandle>(null);
  const chat = useConversation(id);
  const { conversation, error, reload } = chat;
  const stop = useMutation({ mutationFn: chat.stop });
  const send = useMutation({
    mutationFn: (text: string) => chat.send(text, { isDraft: true }),
    onMutate: () => stop.reset(),
    onSuccess: (sentTo) => sentTo && transcript.current?.scrollToEnd(),
  });
  const startAnew = () => {
    store.moveDraft(id, undefined);
    props.onNewChat();
  };

  const isGone = codeOf(error) === 'assistant-conversation-not-found';
  if (isGone || (error && !conversation)) {
    return (
      <EmptyState
        icon={MessageSquareOff}
        title={texts.chat.failedTitle}
        text={describeCode(texts, codeOf(error))}
      >
        <WayOn error={error} onRetry={isGone ? undefined : reload} />
        <button type="button" className="button" onClick={startAnew}>
          {texts.chat.new}
        </button>
      </EmptyState>
    );
  }
  if (!conversation) {
    return (
      <div className="chat-column chat-loading">
        <Skeleton lines={5} />
      </div>
    );
  }

  const { status } = conversation;
  const isWaiting = status === 'waiting-for-approval' || status === 'waiting-for-answer';
  const actionError = stop.error ?? send.error;
  const stopTurn = () => stop.mutate();
  const waitingHint = isWaiting ? (
    <>
      {status === 'waiting-for-answer' ? texts.composer.answerFirst : texts.composer.decideFirst}{' '}
      <button type="button" className="link-button" onClick={stopTurn}>
        {texts.composer.withdraw}
      </button>
    </>
  ) : undefined;
  return (
    <div className="chat">
      {props.renderHeading(titleOf(conversation, texts), conversation.agentId)}
      <Transcript
        ref={transcript}
        conversation={conversation}
        maxMessageChars={props.maxMessageChars}
        found={props.found}
      />
      <p className="sr-only" role="status">
        {announcement(conversation, texts)}
      </p>
      <div className="chat-column chat-foot">
        <ErrorNotice error={actionError ?? error} onRetry={actionError ? undefined : reload} />
        <Composer
          conversationId={id}
          maxChars={props.maxMessageChars}
          isBusy={chat.isBusy}
          hint={waitingHint}
          takesFocus={props.takesFocus}
          onSend={(text) => send.mutate(text)}
          onStop={status === 'running' || status === 'waiting-for-page' ? stopTurn : undefined}
        />
      </div>
    </div>
  );
}

/** The server titles a chat after its first message, but the stream does not say so. */
function titleOf({ title, messages }: Conversation, texts: Texts): string {
  const first = messages.find((message) => message.role === 'user');
  const opening =
    first &&
    (textOf(first) ||
      filesOf(first)
        .map(({ name }) => name)
        .join(', '));
  return title ?? opening?.slice(0, 200) ?? texts.chat.new;
}

/** For screen readers, which would stutter if every delta were announced. */
function announcement({ messages }: Conversation, texts: Texts): string {
  const last = messages.findLast(({ role, isReplaced }) => role === 'assistant' && !isReplaced);
  const isNews = messages.at(-1)?.role === 'application';
  if (isNews && (!last || last.status === 'completed')) return texts.application.arrived;
  if (last?.errorCode) return describeCode(texts, endingCodeOf(last));
  if (last?.isThinking) return texts.chat.thinking;
  if (last?.status === 'running') return texts.chat.working;
  if (last?.status === 'waiting-for-approval') return texts.approval.status.pending;
  if (last?.status === 'waiting-for-answer') return texts.question.status.open;
  if (last?.status === 'waiting-for-page') return texts.chat.waitingForPage;
  if (last?.status === 'cancelled') return texts.chat.stopped;
  return last?.status === 'completed' ? texts.chat.answered : '';
}
