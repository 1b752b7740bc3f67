import { Bot, UserRound, Zap } from 'lucide-react';
import type { Message, Part } from 'nest-assistant/client';
import { Fragment, memo, useId } from 'react';
import { AnswerTools } from '../../chat/answer-tools';
import { ApplicationMessage } from '../../chat/application-message';
import { proposedBy } from '../../chat/approval/proposed';
import { CallDisplay } from '../../chat/display/call-display';
import { SentFiles } from '../../chat/files/sent-files';
import { Markdown } from '../../chat/markdown';
import { MessageEnding } from '../../chat/message-ending';
import { textOf } from '../../chat/message-text';
import { QuestionCard } from '../../chat/question-card';
import { ReplacedNote } from '../../chat/replaced-note';
import { WithSources } from '../../chat/sources/sources';
import { useChatStore } from '../../chat/state/chat-context';
import { ToolCall } from '../../chat/tool-call';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { TimeAgo } from '../../ui/time-ago';
import { useThreadTexts } from '../texts';
import { ProposedCall } from './proposed-call';

interface Props {
  threadId: string;
  agentName: string;
  message: Message;
  /** Its run waits for an agent that is paused. */
  isHeld: boolean;
  onSendAgain: ((message: Message) => void) | undefined;
}

/** Memoized, so that a delta redraws only its own message. */
export const ThreadMessage = memo(function ThreadMessage({
  threadId,
  agentName,
  message,
  isHeld,
  onSendAgain,
}: Props) {
  const texts = useTexts();
  const own = useThreadTexts().conversation;
  const authorId = useId();
  if (message.role === 'application') {
    return (
      <article className="message application" aria-label={texts.chat.authors.application}>
        <ApplicationMessage message={message} />
      </article>
    );
  }

  const isAgent = message.role === 'assistant';
  const isBareStart = message.authorKind === 'trigger' && message.authorName !== undefined;
  const input = isBareStart ? own.bareStart : textOf(message);
  const [Icon, author] = isAgent
    ? [Bot, agentName]
    : message.authorKind === 'trigger' && !isBareStart
      ? [Zap, own.trigger]
      : [UserRound, message.authorName ?? message.authorActorId ?? texts.chat.authors.user];
  return (
    <article
      className="message thread-message"
      aria-labelledby={authorId}
      aria-busy={message.status === 'running'}
    >
      <p className="area-facts">
        <strong id={authorId}>
          <Icon />
          <bdi>{author}</bdi>
        </strong>
        <TimeAgo at={message.createdAt} />
      </p>
      {message.isReplaced && <ReplacedNote />}
      <SentFiles conversationId={threadId} message={message} />
      {isAgent ? (
        <WithSources message={message}>
          {message.parts.map((part, index) => (
            <Fragment key={part.type === 'tool-call' ? part.invocationId : index}>
              <PartView threadId={threadId} message={message} part={part} />
              <CallDisplay part={part} />
            </Fragment>
          ))}
        </WithSources>
      ) : (
        input !== '' && (
          <p className={isBareStart ? 'message-note' : 'thread-input'} dir="auto">
            {input}
          </p>
        )
      )}
      {isHeld && <p className="message-note">{own.held}</p>}
      {!isHeld && !message.isReplaced && <MessageEnding message={message} />}
      {isAgent && !message.isReplaced && (
        <AnswerTools conversationId={threadId} message={message} />
      )}
      {message.isUnanswered && (
        <p className="thread-unanswered">
          <span className="badge" data-tone="attention">
            {own.unanswered}
          </span>
          {onSendAgain && (
            <ActionButton className="small" onPress={() => onSendAgain(message)}>
              {own.sendAgain}
            </ActionButton>
          )}
        </p>
      )}
    </article>
  );
});

function PartView({
  threadId,
  message,
  part,
}: Pick<Props, 'threadId' | 'message'> & { part: Part }) {
  const store = useChatStore();
  if (part.type === 'text') return <Markdown text={part.text} canCite />;
  if (part.type === 'question') {
    return (
      <QuestionCard
        question={part}
        message={message}
        onAnswer={(question, choice) => store.answer(threadId, question, choice)}
      />
    );
  }
  if (part.type !== 'tool-call') return null;
  const proposed = proposedBy(part, message.parts);
  if (proposed === 'in-plan') return null;
  return proposed ? <ProposedCall threadId={threadId} {...proposed} /> : <ToolCall call={part} />;
}
