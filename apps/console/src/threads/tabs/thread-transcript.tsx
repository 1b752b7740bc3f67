import type { Conversation, Message } from 'nest-assistant/client';
import { useImperativeHandle, type Ref } from 'react';
import { filesOf, textOf } from '../../chat/message-text';
import { useChatStore } from '../../chat/state/chat-context';
import type { TranscriptHandle } from '../../chat/transcript';
import { TranscriptFrame } from '../../chat/transcript-frame';
import { useTranscriptScroll } from '../../chat/use-transcript-scroll';
import { useThread } from '../thread-context';
import { ThreadMessage } from './thread-message';

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
  /** Given when the person may write. */
  onSendAgain: ((message: Message) => void) | undefined;
}

export function ThreadTranscript({ ref, conversation, onSendAgain }: Props) {
  const { id, messages } = conversation;
  const scroll = useTranscriptScroll(messages[0]?.sequence);
  const { scrollToEnd } = scroll;
  useImperativeHandle(ref, () => ({ scrollToEnd }));
  const { actorId } = useChatStore();
  const { agentName, halt } = useThread();
  const maySendAgain = (message: Message) =>
    message.isUnanswered && message.authorActorId === actorId && !wasRepeated(message, messages);

  return (
    <TranscriptFrame conversation={conversation} scroll={scroll}>
      {messages.map((message) => (
        <ThreadMessage
          key={message.id}
          threadId={id}
          agentName={agentName}
          message={message}
          isHeld={halt === 'paused' && message.status === 'queued'}
          onSendAgain={maySendAgain(message) ? onSendAgain : undefined}
        />
      ))}
    </TranscriptFrame>
  );
}

/** A message that this page has just sent has no author until it is fetched. */
function wasRepeated(message: Message, messages: Message[]): boolean {
  return messages.some(
    (later) =>
      later.sequence > message.sequence &&
      later.role === 'user' &&
      (later.authorActorId ?? message.authorActorId) === message.authorActorId &&
      textOf(later) === textOf(message) &&
      fileIdsOf(later) === fileIdsOf(message),
  );
}

function fileIdsOf(message: Message): string {
  return filesOf(message)
    .map(({ id }) => id)
    .join();
}
