import { Menu, SquarePen, X } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { useTexts } from '../i18n/texts';
import { useInboxCount } from '../inbox/use-inbox-count';
import { IconButton } from '../ui/icon-button';
import { Modal } from '../ui/modal';
import { useMediaQuery } from '../ui/use-media-query';
import { Brand, Sidebar } from './sidebar';

interface Props {
  homeUrl: string | undefined;
  canAdminister: boolean;
  children: ReactNode;
}

export function Layout({ children, ...sidebar }: Props) {
  const texts = useTexts();
  const main = useRef<HTMLElement>(null);
  const isWide = useMediaQuery('(min-width: 52rem)');
  const [isMenuOpen, setMenuOpen] = useState(false);
  const closeMenu = () => setMenuOpen(false);

  return (
    <div className={isWide ? 'layout wide' : 'layout'}>
      {isWide ? (
        <aside className="side" aria-label={texts.shell.menu}>
          <button type="button" className="button skip" onClick={() => main.current?.focus()}>
            {texts.shell.skip}
          </button>
          <Sidebar {...sidebar} />
        </aside>
      ) : (
        <header className="top-bar">
          <MenuButton onClick={() => setMenuOpen(true)} />
          <Brand />
          <Link className="icon-button" to="/" aria-label={texts.chat.new}>
            <SquarePen />
          </Link>
        </header>
      )}
      {!isWide && isMenuOpen && (
        <Modal
          className="drawer"
          aria-label={texts.shell.menu}
          onClose={closeMenu}
          onClick={({ target, currentTarget }) => {
            if (target === currentTarget) closeMenu();
          }}
        >
          <Sidebar
            {...sidebar}
            onNavigate={closeMenu}
            action={<IconButton icon={X} label={texts.common.close} onClick={closeMenu} />}
          />
        </Modal>
      )}
      <main ref={main} className="page" tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}

/** A phone hides the navigation, so this is where it shows that something waits in the inbox. */
function MenuButton({ onClick }: { onClick: () => void }) {
  const texts = useTexts();
  const count = useInboxCount();
  return (
    <IconButton
      className={count > 0 ? 'has-news' : ''}
      icon={Menu}
      label={texts.shell.menu}
      aria-description={count > 0 ? texts.navigation.waiting(count) : undefined}
      onClick={onClick}
    />
  );
}
