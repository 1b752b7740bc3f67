import { Inbox, MessageCircle, Settings2, Workflow } from 'lucide-react';
import { Link, NavLink, useMatch } from 'react-router';
import { useTexts } from '../i18n/texts';
import { useInboxCount } from '../inbox/use-inbox-count';
import { CHAT_ROUTE } from './paths';

interface Props {
  canAdminister: boolean;
  onNavigate?: () => void;
}

export function Navigation({ canAdminister, onNavigate }: Props) {
  const texts = useTexts().navigation;
  const count = useInboxCount();
  const isInChat = [useMatch('/'), useMatch(CHAT_ROUTE)].some(Boolean);
  const item = { className: 'sidebar-item', onClick: onNavigate };

  return (
    <nav className="navigation" aria-label={texts.label}>
      <Link {...item} to="/" aria-current={isInChat || undefined}>
        <MessageCircle />
        {texts.chat}
      </Link>
      <NavLink {...item} to="/inbox">
        <Inbox />
        {texts.inbox}
        {count > 0 && <span className="count">{count}</span>}
      </NavLink>
      <NavLink {...item} to="/threads">
        <Workflow />
        {texts.threads}
      </NavLink>
      {canAdminister && (
        <NavLink {...item} to="/admin">
          <Settings2 />
          {texts.admin}
        </NavLink>
      )}
    </nav>
  );
}
