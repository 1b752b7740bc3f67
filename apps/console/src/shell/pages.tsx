import { Compass } from 'lucide-react';
import { lazy, useMemo } from 'react';
import { Link, Route, Routes, useLocation, useNavigate, useParams } from 'react-router';
import { ConversationView } from '../chat/conversation-view';
import { NewChat } from '../chat/new-chat';
import { useTexts } from '../i18n/texts';
import { EmptyState } from '../ui/empty-state';
import type { EnabledStatus } from './gate';
import { LazyArea } from './lazy-area';
import { CHAT_ROUTE, chatPath } from './paths';

const InboxPage = lazy(() => import('../inbox/inbox-page'));
const ThreadsArea = lazy(() => import('../threads/threads-area'));
const ConnectionsPage = lazy(() => import('../connections/connections-page'));
const AdminArea = lazy(() => import('../admin/admin-area'));

export function Pages({ status, suggestions }: { status: EnabledStatus; suggestions?: string[] }) {
  const texts = useTexts();
  const navigate = useNavigate();
  const { notFoundTitle, notFoundText } = texts.shell;

  return (
    <Routes>
      <Route
        index
        element={
          <NewChat
            agents={status.agents}
            maxMessageChars={status.limits.maxMessageChars}
            defaultSuggestions={suggestions}
            onStarted={(id) => void navigate(chatPath(id))}
          />
        }
      />
      <Route path={CHAT_ROUTE} element={<ChatPage status={status} />} />
      <Route
        path="inbox"
        element={
          <LazyArea key="inbox">
            <InboxPage />
          </LazyArea>
        }
      />
      <Route
        path="threads/*"
        element={
          <LazyArea key="threads">
            <ThreadsArea maxMessageChars={status.limits.maxMessageChars} />
          </LazyArea>
        }
      />
      <Route
        path="connections"
        element={
          <LazyArea key="connections">
            <ConnectionsPage />
          </LazyArea>
        }
      />
      {status.canAdminister && (
        <Route
          path="admin/*"
          element={
            <LazyArea key="admin">
              <AdminArea />
            </LazyArea>
          }
        />
      )}
      <Route
        path="*"
        element={
          <EmptyState icon={Compass} title={notFoundTitle} text={notFoundText}>
            <Link className="button" to="/">
              {texts.chat.new}
            </Link>
          </EmptyState>
        }
      />
    </Routes>
  );
}

function ChatPage({ status: { agents, limits } }: { status: EnabledStatus }) {
  const { conversationId = '' } = useParams();
  const navigate = useNavigate();
  const location = useLocation();
  const found = useMemo(() => {
    const messageId = new URLSearchParams(location.search).get('message');
    // The word is not in the address, which would put it in the browser's history and in logs.
    const word = typeof location.state === 'string' ? location.state : undefined;
    return messageId ? { messageId, word } : undefined;
  }, [location]);
  return (
    <ConversationView
      key={conversationId}
      conversationId={conversationId}
      maxMessageChars={limits.maxMessageChars}
      found={found}
      onNewChat={() => void navigate('/')}
      renderHeading={(title, agentId) => (
        <div className="page-heading">
          <h1 dir="auto">{title}</h1>
          {agents.length > 1 && (
            <span className="badge" dir="auto">
              {agents.find(({ id }) => id === agentId)?.displayName ?? agentId}
            </span>
          )}
        </div>
      )}
    />
  );
}
