import { useState } from 'react';
import { useAdminTexts } from '../texts';
import { SelectField } from './fields';

const DAY_MS = 24 * 60 * 60_000;
const SPANS = [7, 30, 90, 365];

/** The UTC date, as the server counts days. */
export function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
}

export function usePeriod() {
  const texts = useAdminTexts().common;
  const [days, setDays] = useState(30);
  const options = SPANS.map((span) => [String(span), texts.days(span)] as const);
  const field = (
    <SelectField
      label={texts.period}
      options={options}
      value={String(days)}
      onChange={(span) => setDays(Number(span))}
    />
  );
  return { days, from: daysAgo(days - 1), field };
}
