import { ArrowLeft, Plug, SlidersHorizontal, SquarePen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, NavLink, useMatch, useNavigate } from 'react-router';
import { ConversationList } from '../chat/list/conversation-list';
import { useConnections } from '../connections/use-connections';
import { useTexts } from '../i18n/texts';
import icon from './icon.svg';
import { Navigation } from './navigation';
import { CHAT_ROUTE, chatPath } from './paths';
import { PreferencesDialog } from './preferences-dialog';

interface Props {
  homeUrl: string | undefined;
  canAdminister: boolean;
  action?: ReactNode;
  onNavigate?: () => void;
}

export function Brand() {
  return (
    <span className="brand">
      <img src={icon} alt="" width={24} height={24} />
      {useTexts().shell.product}
    </span>
  );
}

export function Sidebar({ homeUrl, canAdminister, action, onNavigate }: Props) {
  const texts = useTexts();
  const navigate = useNavigate();
  const openId = useMatch(CHAT_ROUTE)?.params.conversationId;
  const hasConnections = Boolean(useConnections().data?.length);
  const [showsPreferences, setShowsPreferences] = useState(false);

  return (
    <div className="sidebar">
      <div className="sidebar-head">
        <Brand />
        {action}
      </div>
      <Navigation canAdminister={canAdminister} onNavigate={onNavigate} />
      <Link className="button new" to="/" onClick={onNavigate}>
        <SquarePen />
        {texts.chat.new}
      </Link>
      <ConversationList
        renderLink={(id, content, found) => (
          <NavLink to={chatPath(id, found?.messageId)} state={found?.word} onClick={onNavigate}>
            {content}
          </NavLink>
        )}
        onDeleted={(id) => {
          if (id === openId) void navigate('/', { replace: true });
        }}
      />
      <div className="sidebar-foot">
        {hasConnections && (
          <NavLink className="sidebar-item" to="/connections" onClick={onNavigate}>
            <Plug />
            {texts.navigation.connections}
          </NavLink>
        )}
        <button type="button" className="sidebar-item" onClick={() => setShowsPreferences(true)}>
          <SlidersHorizontal />
          {texts.preferences.title}
        </button>
        {homeUrl && (
          <a className="sidebar-item" href={homeUrl}>
            <ArrowLeft />
            {texts.shell.home}
          </a>
        )}
      </div>
      {showsPreferences && <PreferencesDialog onClose={() => setShowsPreferences(false)} />}
    </div>
  );
}
