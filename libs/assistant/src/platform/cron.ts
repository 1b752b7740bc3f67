import { CronExpressionParser } from 'cron-parser';
import type { CronFault } from '../wire.js';

const DAY_MS = 24 * 60 * 60_000;

const FIELDS = ['second', 'minute', 'hour', 'day-of-month', 'month', 'day-of-week'] as const;

/** What is wrong with a cron expression, worded to follow the name of its field. */
export function cronProblem(cron: string): string | undefined {
  const reason = whyInvalid(cron.trim());
  return reason && `"${cron}" is not a valid cron expression: ${reason}`;
}

/** Where the problem of an expression is, so that a form can tell it in the reader's language. */
export function cronFault(cron: string): CronFault | undefined {
  if (cronProblem(cron) === undefined) return undefined;
  const given = cron.trim().split(/\s+/);
  const values = given.length === FIELDS.length - 1 ? ['0', ...given] : given;
  if (values.length !== FIELDS.length) return 'field-count';
  const alone = (index: number): string =>
    values.map((value, at) => (at === index ? value : '*')).join(' ');
  return FIELDS.find((_field, index) => whyInvalid(alone(index))) ?? 'never';
}

/** How often a valid expression fires on a day on which it fires at all. */
export function timesPerDay(cron: string): number {
  const { second, minute, hour } = CronExpressionParser.parse(cron.trim()).fields;
  return [second, minute, hour].reduce((times, { values }) => times * new Set(values).size, 1);
}

function whyInvalid(cron: string): string | undefined {
  // The parser would take missing fields for stars, and so fire every minute.
  if (!cron.startsWith('@') && ![5, 6].includes(cron.split(/\s+/).length)) {
    return 'it needs five fields, or six with the seconds first';
  }
  if (/\bH\b/.test(cron)) return 'H would be another time on each node';
  try {
    CronExpressionParser.parse(cron, { tz: 'UTC' }).next();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/**
 * The first time after `after`. A time of day that daylight saving repeats counts the first time,
 * and one that it skips comes as much later as the clocks jumped. What fires in every hour goes on
 * doing so. The parser's own answer around a change depends on where it starts.
 */
export function nextOccurrence(cron: string, timeZone: string, after: Date): Date {
  const parse = (tz: string, from: number): ReturnType<typeof CronExpressionParser.parse> =>
    CronExpressionParser.parse(cron.trim(), { tz, currentDate: new Date(from) });
  const now = after.getTime();
  const offsetAt = offsetsIn(timeZone);
  const wallClock = parse('UTC', now + Math.min(offsetAt(now - DAY_MS), offsetAt(now)));
  if (wallClock.fields.hour.values.length === 24) return parse(timeZone, now).next().toDate();
  for (;;) {
    const shown = wallClock.next().getTime();
    const [earlier, later] = [offsetAt(shown - DAY_MS), offsetAt(shown + DAY_MS)];
    const offset = [earlier, later].find((each) => offsetAt(shown - each) === each) ?? earlier;
    if (shown - offset > now) return new Date(shown - offset);
  }
}

/** How many milliseconds the zone's clocks are ahead of UTC at an instant. */
function offsetsIn(timeZone: string): (instant: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (instant) => {
    const [, sign, hours = 0, minutes = 0] =
      /GMT(\D)(\d+):(\d+)/.exec(format.format(instant)) ?? [];
    return (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}
