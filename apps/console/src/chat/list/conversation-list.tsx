import { Search } from 'lucide-react';
import type { ConversationSummary } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { ErrorNotice } from '../../ui/error-notice';
import { ShowMore } from '../../ui/show-more';
import { Skeleton } from '../../ui/skeleton';
import { useNow } from '../../ui/use-now';
import { useSearchField } from '../../ui/use-search-field';
import { useChatStore } from '../state/chat-context';
import { useConversationList } from '../state/queries';
import { ConversationRow, type RenderLink } from './conversation-row';
import { DeleteDialog } from './delete-dialog';
import { periodOf, PERIODS } from './period';
import { RenameDialog } from './rename-dialog';
import './conversation-list.css';

/** In the widget and on a phone the list gives way to a result, and the next one may be wanted. */
const searches = new WeakMap<object, string>();

interface Props {
  /** Renders an `<a>` or a `<button>`, with `aria-current` on that of the open chat. */
  renderLink: RenderLink;
  onDeleted: (conversationId: string) => void;
}

export function ConversationList({ renderLink, onDeleted }: Props) {
  const texts = useTexts().list;
  const store = useChatStore();
  const [typed, setTyped] = useState(searches.get(store) ?? '');
  const [renaming, setRenaming] = useState<ConversationSummary>();
  const [deleting, setDeleting] = useState<ConversationSummary>();
  const { search, problem } = useSearchField(typed);
  const list = useConversationList(search);
  const now = new Date(useNow(60_000));
  const groups = PERIODS.map((period) => ({
    period,
    items:
      list.data?.filter(({ updatedAt }) => periodOf(new Date(updatedAt), now) === period) ?? [],
  })).filter(({ items }) => items.length > 0);

  return (
    <div className="conversation-list">
      <label className="search">
        <Search />
        <input
          type="search"
          dir="auto"
          aria-label={texts.search}
          placeholder={texts.search}
          aria-invalid={problem !== undefined}
          value={typed}
          onChange={({ target }) => {
            searches.set(store, target.value);
            setTyped(target.value);
          }}
        />
      </label>
      <nav aria-label={texts.label}>
        {problem && (
          <p className="list-note" role="alert">
            {problem}
          </p>
        )}
        {list.isPending && <Skeleton lines={4} />}
        {list.data?.length === 0 && !list.isPlaceholderData && (
          <p className="list-note" role="status">
            {search ? texts.noMatch(search) : texts.empty}
          </p>
        )}
        {groups.map(({ period, items }) => (
          <div key={period}>
            <h2>{texts.periods[period]}</h2>
            <ul>
              {items.map((conversation) => (
                <ConversationRow
                  key={conversation.id}
                  conversation={conversation}
                  renderLink={renderLink}
                  onRename={() => setRenaming(conversation)}
                  onDelete={() => setDeleting(conversation)}
                />
              ))}
            </ul>
          </div>
        ))}
        {/* A failed refresh leaves a list that still works, and the chat itself says what is wrong. */}
        {!list.isRefetchError && (
          <ErrorNotice error={list.error} onRetry={() => void list.refetch()} />
        )}
        <ShowMore query={list} />
      </nav>
      {renaming && <RenameDialog conversation={renaming} onClose={() => setRenaming(undefined)} />}
      {deleting && (
        <DeleteDialog
          conversation={deleting}
          onDeleted={onDeleted}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </div>
  );
}
