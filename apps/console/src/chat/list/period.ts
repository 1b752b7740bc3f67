export type Period = 'today' | 'yesterday' | 'week' | 'earlier';

export const PERIODS: Period[] = ['today', 'yesterday', 'week', 'earlier'];

/** By the calendar of this device, on which a day is not always 24 hours. */
export function periodOf(time: Date, now: Date): Period {
  const isSince = (daysAgo: number) =>
    time >= new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
  if (isSince(0)) return 'today';
  if (isSince(1)) return 'yesterday';
  return isSince(7) ? 'week' : 'earlier';
}
