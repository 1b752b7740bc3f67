import { Pencil, Trash2 } from 'lucide-react';
import type { ConversationSummary, SearchMatch } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useTexts } from '../../i18n/texts';
import { directionOf } from '../../ui/direction';
import { IconButton } from '../../ui/icon-button';
import type { Found } from '../use-found-message';

export type RenderLink = (
  conversationId: string,
  content: ReactNode,
  found: Found | undefined,
) => ReactNode;

interface Props {
  conversation: ConversationSummary;
  renderLink: RenderLink;
  onRename: () => void;
  onDelete: () => void;
}

export function ConversationRow({ conversation, renderLink, onRename, onDelete }: Props) {
  const texts = useTexts();
  const { id, status, match } = conversation;
  const title = conversation.title ?? texts.chat.new;
  const activity = {
    idle: undefined,
    running: texts.chat.working,
    'waiting-for-approval': texts.approval.status.pending,
    'waiting-for-answer': texts.question.status.open,
    'waiting-for-page': texts.chat.waitingForPage,
  }[status];
  return (
    <li className="conversation-row">
      {renderLink(
        id,
        <>
          <span className="conversation-title" dir="auto">
            {title}
          </span>
          {activity && (
            <span
              className="activity"
              data-status={status}
              role="img"
              aria-label={activity}
              title={activity}
            />
          )}
          {match && <Snippet {...match} />}
        </>,
        match && foundIn(match),
      )}
      <div className="conversation-actions">
        <IconButton
          className="small"
          icon={Pencil}
          label={texts.list.rename}
          aria-label={`${texts.list.rename}: ${title}`}
          onClick={onRename}
        />
        <IconButton
          className="small"
          icon={Trash2}
          label={texts.list.delete}
          aria-label={`${texts.list.delete}: ${title}`}
          onClick={onDelete}
        />
      </div>
    </li>
  );
}

/** The longest of the words is the least likely to be elsewhere in the message too. */
function foundIn({ messageId, snippet, highlights }: SearchMatch): Found {
  const words = highlights.map(({ start, end }) => snippet.slice(start, end));
  return { messageId, word: words.sort((one, other) => other.length - one.length)[0] };
}

function Snippet({ snippet, highlights }: SearchMatch) {
  return (
    <span className="conversation-snippet" dir={directionOf(snippet)}>
      {highlights.flatMap(({ start, end }, index) => [
        snippet.slice(highlights[index - 1]?.end, start),
        <mark key={start}>{snippet.slice(start, end)}</mark>,
      ])}
      {snippet.slice(highlights.at(-1)?.end)}
    </span>
  );
}
