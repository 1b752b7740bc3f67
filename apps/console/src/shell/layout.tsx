import { Menu, SquarePen, X } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { useTexts } from '../i18n/texts';
import { IconButton } from '../ui/icon-button';
import { Modal } from '../ui/modal';
import { useMediaQuery } from '../ui/use-media-query';
import { Brand, Sidebar } from './sidebar';

export function Layout({ homeUrl, children }: { homeUrl?: string; children: ReactNode }) {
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
          <Sidebar homeUrl={homeUrl} />
        </aside>
      ) : (
        <header className="top-bar">
          <IconButton icon={Menu} label={texts.shell.menu} onClick={() => setMenuOpen(true)} />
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
            homeUrl={homeUrl}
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
