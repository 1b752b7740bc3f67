import { useMutation } from '@tanstack/react-query';
import type { Message } from 'nest-assistant/client';
import { useRef } from 'react';
import { Composer } from '../../chat/composer';
import { repeatOf } from '../../chat/message-text';
import { useChatStore } from '../../chat/state/chat-context';
import type { Outgoing } from '../../chat/state/chat-store';
import { useConversationQuery } from '../../chat/state/queries';
import type { TranscriptHandle } from '../../chat/transcript';
import { useAttachments, useMessageDraft } from '../../chat/state/use-draft';
import { useTexts } from '../../i18n/texts';
import { isDenied } from '../../react/loading';
import { ErrorNotice } from '../../ui/error-notice';
import { LoadState } from '../../ui/load-state';
import { useThreadTexts } from '../texts';
import { useThread } from '../thread-context';
import { ThreadTranscript } from './thread-transcript';

/** Unlike a chat, a thread has several writers, people who only read, and takes messages while busy. */
export function ConversationTab() {
  const texts = useThreadTexts();
  const { composer } = useTexts();
  const store = useChatStore();
  const { id, role, canStart, maxMessageChars, halt, confirmQueued } = useThread();
  const query = useConversationQuery(id);
  const conversation = query.data;
  const isIdle = conversation?.status === 'idle';
  // Stop takes the place of Send, which has to come back for a message to a busy agent.
  const hasFiles = useAttachments(id).length > 0;
  const hasDraft = useMessageDraft(id).trim() !== '' || hasFiles;
  const transcript = useRef<TranscriptHandle>(null);
  const stop = useMutation({ mutationFn: () => store.stop(id) });
  const send = useMutation({
    mutationFn: async (message: Outgoing) => {
      const sentTo = await store.send({ id }, message);
      if (sentTo && !isIdle) confirmQueued();
    },
    onMutate: () => stop.reset(),
    onSuccess: () => transcript.current?.scrollToEnd(),
  });

  if (!conversation || isDenied(query.error)) {
    return (
      <div className="area-column">
        <LoadState query={query} />
      </div>
    );
  }
  const onStop = isIdle || role === 'reader' ? undefined : () => stop.mutate();
  const actionError = stop.error ?? send.error;
  const paused = isIdle ? texts.conversation.pausedIdle : texts.conversation.paused;
  const active = isIdle ? texts.conversation.shared : texts.conversation.busy;
  const sendAgain = (message: Message) => {
    if (!send.isPending) send.mutate(repeatOf(message));
  };
  return (
    <div className="chat">
      <ThreadTranscript
        ref={transcript}
        conversation={conversation}
        onSendAgain={canStart ? sendAgain : undefined}
      />
      <div className="chat-column chat-foot">
        {actionError ? <ErrorNotice error={actionError} /> : <LoadState query={query} />}
        {canStart ? (
          <Composer
            conversationId={id}
            maxChars={maxMessageChars}
            isBusy={send.isPending}
            hint={halt === 'paused' ? paused : active}
            onSend={(text) => send.mutate({ text, isDraft: true })}
            onStop={hasDraft ? undefined : onStop}
          />
        ) : (
          <div className="thread-read-only">
            <p className="area-note">
              {halt ? texts.halts.notes[halt] : texts.conversation.readOnly}
            </p>
            {onStop && (
              <button type="button" className="button small" onClick={onStop}>
                {composer.stop}
              </button>
            )}
          </div>
        )}
      </div>
    </div>
  );
}
