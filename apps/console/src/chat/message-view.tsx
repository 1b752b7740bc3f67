import { useMutation } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import type { Approval, Decision, Message, Part, Question } from 'nest-assistant/client';
import { Fragment, memo } from 'react';
import { useTexts } from '../i18n/texts';
import { ErrorNotice } from '../ui/error-notice';
import { onFirstClick } from '../ui/first-click';
import { IconButton } from '../ui/icon-button';
import { AnswerTools } from './answer-tools';
import { ApplicationMessage } from './application-message';
import { ApprovalCard } from './approval/approval-card';
import { proposedBy } from './approval/proposed';
import { CallDisplay } from './display/call-display';
import { OwnMessage, type Editing } from './editing/own-message';
import { SentFiles } from './files/sent-files';
import { Markdown } from './markdown';
import { MemoryCall } from './memory/memory-call';
import { memoryChangeOf } from './memory/memory-change';
import { MessageEnding, offersRetry } from './message-ending';
import { QuestionCard } from './question-card';
import { ReplacedNote } from './replaced-note';
import { WithSources } from './sources/sources';
import { ToolCall } from './tool-call';
import './message-view.css';

interface Props {
  conversationId: string;
  message: Message;
  onDecide: (approval: Approval, decision: Decision) => Promise<void>;
  onAnswer: (question: Question, choice: string) => Promise<void>;
  /** Given to the last answer. */
  onRetry?: () => Promise<void>;
  editing: Editing;
  canEdit: boolean;
  /** Present while the message is being edited. */
  draft: string | undefined;
  /** A search has led here. */
  isFound: boolean;
}

/** Memoized, and the reducer keeps other messages as they are, so a delta redraws only its own. */
export const MessageView = memo(function MessageView(props: Props) {
  const { conversationId, message, isFound } = props;
  const texts = useTexts().chat;
  return (
    <article
      className={`message ${message.role}`}
      aria-label={texts.authors[message.role]}
      aria-busy={message.status === 'running'}
      aria-current={isFound || undefined}
      aria-description={isFound ? texts.found : undefined}
      tabIndex={isFound ? -1 : undefined}
    >
      <SentFiles conversationId={conversationId} message={message} />
      {message.role === 'user' && <OwnMessage {...props} />}
      {message.role === 'application' && <ApplicationMessage message={message} />}
      {message.role === 'assistant' && <Answer {...props} />}
    </article>
  );
});

function Answer({ conversationId, message, onRetry, onDecide, onAnswer }: Props) {
  const texts = useTexts().chat;
  const { mutate, isPending, error } = useMutation({ mutationFn: async () => onRetry?.() });
  const retry = () => {
    if (!isPending) mutate();
  };
  return (
    <>
      {message.isReplaced && <ReplacedNote />}
      <WithSources message={message}>
        {message.parts.map((part, index) => (
          <Fragment key={keyOf(part, index)}>
            <PartView {...{ part, message, onDecide, onAnswer }} />
            <CallDisplay part={part} />
          </Fragment>
        ))}
      </WithSources>
      {!message.isReplaced && (
        <>
          <MessageEnding message={message} onRetry={onRetry && retry} />
          <AnswerTools conversationId={conversationId} message={message}>
            {onRetry && !offersRetry(message) && (
              <IconButton
                className="small"
                icon={RotateCw}
                label={texts.retry}
                aria-disabled={isPending}
                onClick={onFirstClick(retry)}
              />
            )}
          </AnswerTools>
          <ErrorNotice error={error} />
        </>
      )}
    </>
  );
}

/** An edit puts a part in the middle, which must not hand one call's state to the next. */
function keyOf(part: Part, index: number): string | number {
  return part.type === 'tool-call' ? part.invocationId : index;
}

function PartView({
  part,
  message,
  onDecide,
  onAnswer,
}: { part: Part } & Pick<Props, 'message' | 'onDecide' | 'onAnswer'>) {
  if (part.type === 'text') return <Markdown text={part.text} canCite />;
  if (part.type === 'question')
    return <QuestionCard question={part} message={message} onAnswer={onAnswer} />;
  if (part.type !== 'tool-call') return null;

  const proposed = proposedBy(part, message.parts);
  if (proposed === 'in-plan') return null;
  if (proposed) return <ApprovalCard {...proposed} onDecide={onDecide} />;
  const change = memoryChangeOf(part);
  return change ? <MemoryCall call={part} change={change} /> : <ToolCall call={part} />;
}
