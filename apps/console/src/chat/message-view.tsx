import type { Approval, Decision, Message, Part, Question } from 'nest-assistant/client';
import { memo } from 'react';
import { useTexts } from '../i18n/texts';
import { CopyButton } from '../ui/copy-button';
import { ApplicationMessage } from './application-message';
import { ApprovalCard } from './approval/approval-card';
import { proposedBy } from './approval/proposed';
import { SentFiles } from './files/sent-files';
import { Markdown } from './markdown';
import { MemoryCall } from './memory/memory-call';
import { memoryChangeOf } from './memory/memory-change';
import { MessageEnding } from './message-ending';
import { textOf } from './message-text';
import { QuestionCard } from './question-card';
import { WithSources } from './sources/sources';
import { ToolCall } from './tool-call';
import './message-view.css';

interface Props {
  conversationId: string;
  message: Message;
  onDecide: (approval: Approval, decision: Decision) => Promise<void>;
  onAnswer: (question: Question, choice: string) => Promise<void>;
  /** Given when the request can be made again. */
  onRetry?: () => void;
}

/** Memoized, and the reducer keeps other messages as they are, so a delta redraws only its own. */
export const MessageView = memo(function MessageView(props: Props) {
  const { conversationId, message, onRetry, ...actions } = props;
  const texts = useTexts();
  return (
    <article
      className={`message ${message.role}`}
      aria-label={texts.chat.authors[message.role]}
      aria-busy={message.status === 'running'}
    >
      <SentFiles conversationId={conversationId} message={message} />
      {message.role === 'user' && textOf(message) !== '' && <p>{textOf(message)}</p>}
      {message.role === 'application' && <ApplicationMessage message={message} />}
      {message.role === 'assistant' && (
        <>
          <WithSources message={message}>
            {message.parts.map((part, index) => (
              <PartView key={keyOf(part, index)} part={part} message={message} {...actions} />
            ))}
          </WithSources>
          <MessageEnding message={message} onRetry={onRetry} />
          {message.status === 'completed' && !message.errorCode && textOf(message) !== '' && (
            <div className="message-tools">
              <CopyButton label={texts.chat.copyAnswer} getText={() => textOf(message)} />
            </div>
          )}
        </>
      )}
    </article>
  );
});

/** An edit puts a part in the middle, which must not hand one call's state to the next. */
function keyOf(part: Part, index: number): string | number {
  return part.type === 'tool-call' ? part.invocationId : index;
}

function PartView({
  part,
  message,
  onDecide,
  onAnswer,
}: { part: Part } & Omit<Props, 'conversationId' | 'onRetry'>) {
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
