import { keepPreviousData } from '@tanstack/react-query';
import type { SchedulePreview, ScheduleSettings } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { Notice } from '../../ui/error-notice';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { useSettled } from './use-settled';

/** More than one in each quarter of an hour is worth a word, even where no budget forbids it. */
const MANY_RUNS_PER_DAY = 96;

/** The server reads the expressions, so that the times are the scheduler's own. */
export function useSchedulePreviews(agentId: string, schedules: ScheduleSettings[]) {
  const draft = useSettled({
    schedules: schedules.map(({ cron, timeZone }) => ({ cron, timeZone })),
  });
  const { data, isError } = useAdminQuery(
    ['schedule-times', agentId, draft],
    ({ admin }, options) => admin.previewSchedules(agentId, draft, options),
    { placeholderData: keepPreviousData, refetchInterval: 60_000 },
  );
  // By content, so that a schedule never shows the times of what it said before.
  const previews = schedules.map(({ cron, timeZone }) =>
    data?.schedules.find((each) => each.cron.trim() === cron.trim() && each.timeZone === timeZone),
  );
  const runsPerDay = previews.reduce(
    (sum, preview) => sum + (preview?.runsPerDay ?? 0),
    data?.codeRunsPerDay ?? 0,
  );
  return { previews, runsPerDay, isError };
}

interface TimesProps {
  preview: SchedulePreview;
  runsFor: 'application' | 'subject' | 'division';
}

export function ScheduleTimes({ preview, runsFor }: TimesProps) {
  const texts = useAdminTexts().scheduleTimes;
  const { locale } = useTexts();
  const { fault, nextTimes, runsPerDay, timeZone } = preview;
  if (fault) return <Notice>{texts.faults[fault]}</Notice>;
  const format = new Intl.DateTimeFormat(locale, {
    timeZone,
    dateStyle: 'full',
    timeStyle: nextTimes.every((time) => time.endsWith(':00.000Z')) ? 'short' : 'medium',
  });
  return (
    <div>
      <p className="area-note">{texts.next(timeZone)}</p>
      {nextTimes.map((time) => (
        <p key={time}>
          <time dateTime={time}>{format.format(new Date(time))}</time>
        </p>
      ))}
      <p className="area-note">{texts.runsPerDay[runsFor](runsPerDay)}</p>
    </div>
  );
}

interface WarningProps {
  /** Of all the agent's schedules, with one subject for each. */
  runsPerDay: number;
  budget: number | undefined;
  hasManySubjects: boolean;
}

export function BudgetWarning({ runsPerDay, budget, hasManySubjects }: WarningProps) {
  const texts = useAdminTexts().scheduleTimes;
  if (budget === undefined)
    return runsPerDay > MANY_RUNS_PER_DAY && <Notice>{texts.noBudget(runsPerDay)}</Notice>;
  if (runsPerDay > budget) return <Notice>{texts.overBudget(runsPerDay, budget)}</Notice>;
  return hasManySubjects && <p className="area-note">{texts.sharedBudget(budget)}</p>;
}
