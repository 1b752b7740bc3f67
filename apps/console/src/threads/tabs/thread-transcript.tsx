import type { Conversation } from 'nest-assistant/client';
import { useImperativeHandle, type Ref } from 'react';
import type { TranscriptHandle } from '../../chat/transcript';
import { TranscriptFrame } from '../../chat/transcript-frame';
import { useTranscriptScroll } from '../../chat/use-transcript-scroll';
import { ThreadMessage } from './thread-message';

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
}

export function ThreadTranscript({ ref, conversation }: Props) {
  const { id, agentId, messages } = conversation;
  const scroll = useTranscriptScroll(messages[0]?.sequence);
  const { scrollToEnd } = scroll;
  useImperativeHandle(ref, () => ({ scrollToEnd }));

  return (
    <TranscriptFrame conversation={conversation} scroll={scroll}>
      {messages.map((message) => (
        <ThreadMessage key={message.id} threadId={id} agentId={agentId} message={message} />
      ))}
    </TranscriptFrame>
  );
}
