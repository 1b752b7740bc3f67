import { Clock } from 'lucide-react';
import { useTexts } from '../i18n/texts';
import { useNow } from '../ui/use-now';
import './card-note.css';

/** Only informs. This device's clock may be wrong, so the server says when it is too late. */
export function Expiry({ at }: { at: string }) {
  const texts = useTexts();
  const minutes = Math.ceil((Date.parse(at) - useNow(10_000)) / 60_000);
  return (
    <time className="card-note" dateTime={at} title={new Date(at).toLocaleString(texts.locale)}>
      <Clock />
      {minutes > 0
        ? texts.approval.expires(fromNow(minutes, texts.locale))
        : texts.approval.overdue}
    </time>
  );
}

function fromNow(minutes: number, locale: string): string {
  const format = new Intl.RelativeTimeFormat(locale);
  const hours = Math.round(minutes / 60);
  if (minutes < 90) return format.format(minutes, 'minute');
  return hours < 48 ? format.format(hours, 'hour') : format.format(Math.round(hours / 24), 'day');
}
