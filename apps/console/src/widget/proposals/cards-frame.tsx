import type { ReactNode } from 'react';
import { useTexts } from '../../i18n/texts';
import { TextsProvider } from '../../i18n/texts-provider';
import { leaveKeyToInputMethod } from '../../ui/input-method';
import './cards-frame.css';

interface Props {
  /** Holds the shadow root. */
  host: Element;
  lang: string | undefined;
  theme: string | undefined;
  children: ReactNode;
}

/** Gives cards that stand in a host's page, outside any chat, their language and their theme. */
export function CardsFrame({ host, lang, ...props }: Props) {
  const pageLang = host.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
  return (
    <TextsProvider lang={lang} pageLang={pageLang}>
      <Themed {...props} />
    </TextsProvider>
  );
}

function Themed({ theme, children }: Pick<Props, 'theme' | 'children'>) {
  const { language, direction } = useTexts();
  return (
    <div
      className="widget cards"
      lang={language}
      dir={direction}
      data-theme={theme}
      onKeyDownCapture={leaveKeyToInputMethod}
    >
      {children}
    </div>
  );
}
