import { Info } from 'lucide-react';
import { useTexts } from '../i18n/texts';

export function NoticeBanner({ text }: { text: string }) {
  return (
    <aside className="notice-banner" aria-label={useTexts().shell.notice}>
      <Info />
      <p>{text}</p>
    </aside>
  );
}
