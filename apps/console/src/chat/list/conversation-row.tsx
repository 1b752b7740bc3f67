import { Pencil, Trash2 } from 'lucide-react';
import type { ConversationSummary } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useTexts } from '../../i18n/texts';
import { IconButton } from '../../ui/icon-button';

export type RenderLink = (conversationId: string, content: ReactNode) => ReactNode;

interface Props {
  conversation: ConversationSummary;
  renderLink: RenderLink;
  onRename: () => void;
  onDelete: () => void;
}

export function ConversationRow({ conversation, renderLink, onRename, onDelete }: Props) {
  const texts = useTexts();
  const { id, status } = conversation;
  const title = conversation.title ?? texts.chat.new;
  const activity = {
    idle: undefined,
    running: texts.chat.working,
    'waiting-for-approval': texts.approval.status.pending,
    'waiting-for-answer': texts.question.status.open,
    'waiting-for-page': texts.chat.working,
  }[status];
  return (
    <li className="conversation-row">
      {renderLink(
        id,
        <>
          <span className="conversation-title">{title}</span>
          {activity && (
            <span
              className="activity"
              data-status={status}
              role="img"
              aria-label={activity}
              title={activity}
            />
          )}
        </>,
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
