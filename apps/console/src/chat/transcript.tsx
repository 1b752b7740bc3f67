import { X } from 'lucide-react';
import type { Approval, Conversation, Decision, Question } from 'nest-assistant/client';
import { useCallback, useImperativeHandle, useMemo, type Ref } from 'react';
import { useTexts } from '../i18n/texts';
import { CalmNotice } from '../ui/calm-notice';
import { describeCode, ErrorNotice } from '../ui/error-notice';
import { IconButton } from '../ui/icon-button';
import { TOUCH_SCREEN } from '../ui/submit-keys';
import { useMediaQuery } from '../ui/use-media-query';
import type { Editing } from './editing/own-message';
import { useEdits } from './editing/use-edits';
import { MessageView } from './message-view';
import { useConversationActions } from './state/use-conversation-actions';
import { TranscriptFrame } from './transcript-frame';
import { rangeOf, useFoundMessage, type Found } from './use-found-message';
import { useTranscriptScroll } from './use-transcript-scroll';

export interface TranscriptHandle {
  scrollToEnd: () => void;
}

interface Props {
  ref: Ref<TranscriptHandle>;
  conversation: Conversation;
  maxMessageChars: number;
  found?: Found;
}

export function Transcript({ ref, conversation, maxMessageChars, found }: Props) {
  const texts = useTexts();
  const { id, messages, status } = conversation;
  const actions = useConversationActions(id);
  const scroll = useTranscriptScroll(messages[0]?.sequence);
  const { viewportRef, scrollToEnd, scrollToMessage } = scroll;
  useImperativeHandle(ref, () => ({ scrollToEnd }));
  const decide = useCallback(
    async (approval: Approval, decision: Decision) => {
      await actions.decide(approval, decision);
      scrollToEnd();
    },
    [actions, scrollToEnd],
  );
  const answer = useCallback(
    async (question: Question, choice: string) => {
      await actions.answer(question, choice);
      scrollToEnd();
    },
    [actions, scrollToEnd],
  );

  // The control that was used is about to go. On a touch screen the field would bring up a keyboard.
  const isTouchScreen = useMediaQuery(TOUCH_SCREEN);
  const followNewAnswer = useCallback(() => {
    const viewport = viewportRef.current;
    const field = viewport?.closest('.chat')?.querySelector<HTMLElement>('.composer textarea');
    (isTouchScreen ? viewport : field)?.focus({ preventScroll: true });
    scrollToEnd();
  }, [viewportRef, isTouchScreen, scrollToEnd]);
  const retry = useCallback(async () => {
    await actions.retry();
    followNewAnswer();
  }, [actions, followNewAnswer]);
  const { edits, setEdit } = useEdits(conversation);
  const editing = useMemo<Editing>(
    () => ({
      maxChars: maxMessageChars,
      setDraft: setEdit,
      async send(message, text) {
        await actions.edit(message, text);
        setEdit(message);
        followNewAnswer();
      },
    }),
    [actions, maxMessageChars, setEdit, followNewAnswer],
  );

  const showFound = useCallback(() => {
    const message = viewportRef.current?.querySelector<HTMLElement>('.message[aria-current]');
    if (!message) return;
    message.focus({ preventScroll: true });
    scrollToMessage(message, found?.word ? rangeOf(found.word, message) : undefined);
  }, [viewportRef, scrollToMessage, found]);
  const search = useFoundMessage(conversation, found, showFound);

  const last = messages.findLast(({ role }) => role !== 'application');
  return (
    <>
      <div className="chat-column chat-top">
        {search.isLoading && <CalmNotice>{texts.chat.finding}</CalmNotice>}
        {search.isGone && (
          <CalmNotice
            action={
              <IconButton
                className="small"
                icon={X}
                label={texts.common.close}
                onClick={search.giveUp}
              />
            }
          >
            {describeCode(texts, 'assistant-message-not-found')}
          </CalmNotice>
        )}
        <ErrorNotice error={search.error} onRetry={search.tryAgain} />
      </div>
      <TranscriptFrame conversation={conversation} scroll={scroll}>
        {messages.map((message) => (
          <MessageView
            key={message.id}
            conversationId={id}
            message={message}
            onDecide={decide}
            onAnswer={answer}
            onRetry={status === 'idle' && message === last ? retry : undefined}
            editing={editing}
            canEdit={status !== 'running' && message.role === 'user'}
            draft={edits[message.id]?.text}
            isFound={message.id === found?.messageId}
          />
        ))}
      </TranscriptFrame>
    </>
  );
}
