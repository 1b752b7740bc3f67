import { Bookmark, History, SquarePen } from 'lucide-react';
import type { AgentSummary } from 'nest-assistant/client';
import { useEffect, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { ConversationView } from '../chat/conversation-view';
import { ConversationList } from '../chat/list/conversation-list';
import { MemoryButton } from '../chat/memory/memory-button';
import { useHasMemory } from '../chat/memory/use-memories';
import { NewChat } from '../chat/new-chat';
import type { Found } from '../chat/use-found-message';
import { useTexts } from '../i18n/texts';
import { IconButton } from '../ui/icon-button';
import { Skeleton } from '../ui/skeleton';
import type { Session } from './session';

interface Props {
  session: Session;
  agents: AgentSummary[];
  agentId: string | undefined;
  maxMessageChars: number;
  suggestions: string[] | undefined;
}

/** One chat, or the list to choose it from: a panel has no room for both. */
export function Panel({ session, agents, agentId, maxMessageChars, suggestions }: Props) {
  const texts = useTexts();
  const [chatId, setChatId] = useState(session.openChatId);
  const [found, setFound] = useState<Found>();
  const [showsList, setShowsList] = useState(false);
  // The focus is the page's, until the person goes somewhere in the panel.
  const [takesFocus, setTakesFocus] = useState(false);
  const hasMemory = useHasMemory(showsList);

  const { page, store } = session;
  useLayoutEffect(() => void page.look(), [page]);
  useEffect(() => page.watch(), [page]);
  // Text that was typed before this is known would belong nowhere.
  const isPlaced = useSyncExternalStore(store.drafts.subscribe, () => store.messages.place !== '');
  if (!isPlaced) {
    return (
      <div className="chat-column chat-loading">
        <Skeleton lines={5} />
      </div>
    );
  }

  function choose(id: string | undefined) {
    session.rememberOpenChat(id);
    setChatId(id);
  }

  function open(id: string | undefined, place?: Found) {
    choose(id);
    setFound(place);
    setShowsList(false);
    setTakesFocus(true);
  }

  const shared = { maxMessageChars, takesFocus };
  return (
    <>
      <div className="widget-bar">
        <strong>{showsList ? texts.list.label : texts.shell.product}</strong>
        {hasMemory && (
          <MemoryButton
            className="icon-button"
            aria-label={texts.memory.title}
            title={texts.memory.title}
          >
            <Bookmark />
          </MemoryButton>
        )}
        <IconButton
          icon={History}
          label={texts.list.label}
          aria-pressed={showsList}
          onClick={() => {
            setFound(undefined);
            setShowsList(!showsList);
          }}
        />
        <IconButton icon={SquarePen} label={texts.chat.new} onClick={() => open(undefined)} />
      </div>
      {showsList && (
        <ConversationList
          renderLink={(id, content, place) => (
            <button
              type="button"
              aria-current={id === chatId || undefined}
              onClick={() => open(id, place)}
            >
              {content}
            </button>
          )}
          onDeleted={(id) => {
            if (id === chatId) choose(undefined);
          }}
        />
      )}
      {!showsList && chatId && (
        <ConversationView
          {...shared}
          key={chatId}
          conversationId={chatId}
          found={found}
          renderHeading={() => null}
          onNewChat={() => open(undefined)}
        />
      )}
      {!showsList && !chatId && (
        <NewChat {...shared} {...{ agents, agentId, suggestions }} onStarted={open} />
      )}
    </>
  );
}
