import { useTexts } from '../i18n/texts';
import { useNow } from './use-now';

const MINUTES_PER_DAY = 24 * 60;

export function TimeAgo({ at }: { at: string }) {
  const { locale } = useTexts();
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString(locale)}>
      {describe(date, useNow(30_000), locale)}
    </time>
  );
}

function describe(date: Date, now: number, locale: string): string {
  const minutes = Math.floor((now - date.getTime()) / 60_000);
  const format = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  if (minutes < 1) return format.format(0, 'second');
  if (minutes < 60) return format.format(-minutes, 'minute');
  if (minutes < MINUTES_PER_DAY) return format.format(-Math.floor(minutes / 60), 'hour');
  return date.toLocaleDateString(locale, { dateStyle: 'medium' });
}
